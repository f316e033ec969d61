#include "text/strings.hpp"

#include <fast_float/fast_float.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "text/format.hpp"

namespace melon::core {
namespace {

// Returns the byte length of the first code point, or less than 1 if it is invalid UTF-8.
utf8proc_ssize_t decode_code_point(std::string_view text, utf8proc_int32_t& character) {
  return utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                          static_cast<utf8proc_ssize_t>(text.size()), &character);
}

// Optimal string alignment distance: Levenshtein distance with adjacent transposition as one edit.
size_t compute_edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> second_previous_row(b.size() + 1);
  std::vector<size_t> previous_row(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::ranges::iota(previous_row, 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t substitution_cost = previous_row[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({previous_row[j] + 1, row[j - 1] + 1, substitution_cost});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], second_previous_row[j - 2] + 1);
      }
    }
    second_previous_row.swap(previous_row);
    previous_row.swap(row);
  }
  return previous_row[b.size()];
}

std::string format_closest_match(std::string_view name,
                                 const std::vector<std::string>& known_names) {
  constexpr size_t max_compared_bytes = 100;
  if (name.empty() || name.size() > max_compared_bytes) return "";
  const std::string lower = to_ascii_lower(name);
  const std::string* closest = nullptr;
  size_t best_distance = std::max<size_t>(1, name.size() / 3) + 1;
  for (const std::string& candidate : known_names) {
    if (candidate.size() > max_compared_bytes) continue;
    size_t distance = compute_edit_distance(lower, to_ascii_lower(candidate));
    if (distance >= std::max(name.size(), candidate.size())) continue;
    // A substring match, such as "logistic" in "logistic_regression", gets the maximum accepted
    // distance.
    if (closest == nullptr && name.size() > 3 && candidate.contains(lower)) {
      distance = std::min(distance, best_distance - 1);
    }
    if (distance < best_distance) {
      best_distance = distance;
      closest = &candidate;
    }
  }
  return closest != nullptr ? format_text("; did you mean '{}'?", *closest) : "";
}

}  // namespace

std::vector<std::string> split_string(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string join_strings(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += separator;
    text += parts[i];
  }
  return text;
}

std::string to_ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

size_t find_invalid_utf8(std::string_view text) {
  for (size_t offset = 0; offset < text.size();) {
    utf8proc_int32_t character = static_cast<unsigned char>(text[offset]);
    const auto size = character < 0x80 ? 1 : decode_code_point(text.substr(offset), character);
    if (size < 1 || character == 0) return offset;
    offset += size;
  }
  return std::string_view::npos;
}

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const auto [end, error] =
      fast_float::from_chars_advanced(text.data(), text.data() + text.size(), number, options);
  // Underflow gives 0, which newer versions of fast_float report as result_out_of_range.
  const bool is_parsed = error == std::errc() || error == std::errc::result_out_of_range;
  if (!is_parsed || end != text.data() + text.size() || !std::isfinite(number)) return {};
  return number;
}

std::string format_byte_size(double bytes) {
  for (const char* unit : {"bytes", "kB", "MB", "GB", "TB"}) {
    if (bytes < 999.5) return format_text("{:.3g} {}", bytes, unit);
    bytes /= 1000;
  }
  return format_text("{:.3g} PB", bytes);
}

std::optional<ConfusableCharacter> find_confusable_character(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, const char*>, 17> confusables{{
      {"：", "'：' is a full-width colon: type ':' and a space"},
      {"，", "'，' is a full-width comma: type ','"},
      {"、", "'、' is an ideographic comma: type ','"},
      {"【", "'【' is a lenticular bracket: type '[' and ']'"},
      {"［", "'［' is a full-width bracket: type '[' and ']'"},
      {"｛", "'｛' is a full-width brace: type '{' and '}'"},
      {"】", "'】' is a lenticular bracket: type ']'"},
      {"。", "'。' is an ideographic full stop: type '.'"},
      {"“", "'“' is a curly quote: type an ASCII quote or remove it"},
      {"”", "'”' is a curly quote: type an ASCII quote or remove it"},
      {"‘", "‘ is a curly quote: type an ASCII quote or remove it"},
      {"–", "'–' is an en dash: type '-'"},
      {"−", "'−' is a Unicode minus sign: type '-'"},
      {"\u3000", "found a full-width space (U+3000): type an ASCII space"},
      {"\u00A0", "found a no-break space (U+00A0): type an ASCII space"},
      {"\u200B", "found a zero-width space (U+200B): delete it"},
      {"\uFEFF", "found an invisible byte order mark (U+FEFF): delete it"},
  }};
  std::optional<ConfusableCharacter> first_match;
  for (const auto& [character, hint] : confusables) {
    const size_t offset = text.find(character);
    if (offset < (first_match ? first_match->offset : text.size()))
      first_match = ConfusableCharacter{offset, hint};
  }
  if (first_match) return first_match;
  // The remaining full-width forms of ASCII, U+FF01 to U+FF5E.
  const size_t offset = std::min(text.find("\xEF\xBC"), text.find("\xEF\xBD"));
  if (offset == std::string_view::npos || text.substr(offset, 3) > "～") return {};
  return ConfusableCharacter{
      offset, format_text("'{}' is full-width: type the ASCII (half-width) character",
                          text.substr(offset, 3))};
}

std::string format_spelling_hint(std::string_view name,
                                 const std::vector<std::string>& known_names) {
  const std::optional<ConfusableCharacter> confusable = find_confusable_character(name);
  return (confusable ? "; " + confusable->hint : "") + format_closest_match(name, known_names);
}

std::string format_suggestion(std::string_view name, const std::vector<std::string>& known_names) {
  constexpr size_t max_listed_count = 30;
  if (std::string hint = format_spelling_hint(name, known_names);
      !hint.empty() || known_names.empty())
    return hint;
  if (known_names.size() <= max_listed_count) return "; choose from " + join_strings(known_names);
  return "; choose from " +
         join_strings({known_names.begin(), known_names.begin() + max_listed_count}) + ", ...";
}

size_t compute_display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const auto length = decode_code_point(text, character);
    width += length > 0 ? utf8proc_charwidth(character) : 1;
    text.remove_prefix(length > 0 ? length : 1);
  }
  return width;
}

std::string replace_control_characters(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return line;
}

std::string format_aligned_table(const std::vector<std::vector<std::string>>& rows,
                                 size_t left_aligned_count) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t j = 0; j < row.size(); ++j) {
      widths[j] = std::max(widths[j], compute_display_width(replace_control_characters(row[j])));
    }
  }
  std::string table;
  for (const auto& row : rows) {
    std::string line;
    for (size_t j = 0; j < row.size(); ++j) {
      const std::string cell = replace_control_characters(row[j]);
      const std::string padding(widths[j] - compute_display_width(cell), ' ');
      line += j < left_aligned_count ? cell + padding : padding + cell;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    table += line + '\n';
  }
  return table;
}

}  // namespace melon::core
