#include "text/truncation.hpp"

#include "text/escaping.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

bool is_continuation_byte(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

// For these two functions, `text` must be valid UTF-8 and not empty.
std::string_view get_first_character(std::string_view text) {
  size_t end = 1;
  while (end < text.size() && is_continuation_byte(text[end])) ++end;
  return text.substr(0, end);
}

std::string_view get_last_character(std::string_view text) {
  size_t begin = text.size() - 1;
  while (is_continuation_byte(text[begin])) --begin;
  return text.substr(begin);
}

}  // namespace

std::string truncate_to_size(std::string_view text, double max_size, EllipsisPosition position,
                             const std::function<double(std::string_view)>& measure_text) {
  std::string line = to_single_line(text);
  if (measure_text(line) <= max_size) return line;

  const bool keeps_tail = position == EllipsisPosition::middle;
  const std::string_view ellipsis = keeps_tail ? "…" : "...";
  double used_size = keeps_tail ? measure_text(ellipsis) : 0;
  // Bytes [begin, end) are removed. The range shrinks by one character at a time.
  size_t begin = 0;
  size_t end = line.size();
  while (begin < end) {
    const bool extends_head = !keeps_tail || 2 * begin <= line.size() - end;
    const std::string_view character =
        extends_head ? get_first_character(std::string_view(line).substr(begin))
                     : get_last_character(std::string_view(line).substr(0, end));
    used_size += measure_text(character);
    if (used_size > max_size) break;
    if (extends_head) {
      begin += character.size();
    } else {
      end -= character.size();
    }
  }
  return line.replace(begin, end - begin, ellipsis);
}

std::string truncate_text(std::string_view text, size_t max_bytes) {
  return truncate_to_size(text, static_cast<double>(max_bytes), EllipsisPosition::end,
                          [](std::string_view part) { return part.size(); });
}

std::string elide_middle(std::string_view text, size_t max_display_width) {
  return truncate_to_size(text, static_cast<double>(max_display_width), EllipsisPosition::middle,
                          compute_display_width);
}

}  // namespace melon::core
