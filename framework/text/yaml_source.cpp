#include "text/yaml_source.hpp"

#include <algorithm>

#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

bool is_control_character(char c) { return c >= 0 && c < ' ' && c != '\t' && c != '\n'; }

}  // namespace

YamlSource::YamlSource(std::string_view bytes, std::string file) : file_(std::move(file)) {
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  uint32_t column = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (bytes.compare(i, 2, "\r\n") == 0) continue;
    text_ += bytes[i] == '\r' ? '\n' : bytes[i];
    if ((static_cast<uint8_t>(bytes[i]) & 0xC0U) != 0x80U || column == 0) ++column;
    columns_.push_back(column);
    if (text_.back() != '\n') continue;
    line_starts_.push_back(text_.size());
    column = 0;
  }
  columns_.push_back(column + 1);

  if (const size_t invalid_offset = find_invalid_utf8(text_); invalid_offset != std::string::npos) {
    // A stray continuation byte was not counted as a character.
    if (invalid_offset > 0 && text_[invalid_offset - 1] != '\n')
      columns_[invalid_offset] = columns_[invalid_offset - 1] + 1;
    throw InputError(get_location(invalid_offset), "invalid-encoding"_code,
                     "this is not UTF-8 text; save the file as UTF-8");
  }
  if (const auto found = std::ranges::find_if(text_, is_control_character); found != text_.end()) {
    throw InputError(
        get_location(found - text_.begin()), "control-character"_code,
        format_text("unexpected control character U+{:04X}; delete it", static_cast<int>(*found)));
  }
}

SourceLocation YamlSource::get_location(size_t offset) const {
  offset = std::min(offset, text_.size());
  const auto next_line = std::ranges::upper_bound(line_starts_, offset);
  return {file_, static_cast<size_t>(next_line - line_starts_.begin()), columns_[offset]};
}

std::string_view YamlSource::get_line(size_t index) const {
  const std::string_view remaining_text = std::string_view(text_).substr(line_starts_[index]);
  return remaining_text.substr(0, remaining_text.find('\n'));
}

std::vector<Diagnostic> YamlSource::find_syntax_hints(size_t offset) const {
  // A line without a colon is joined to the next one, so the parser reports the error on a later
  // line. Check the last 3 non-empty lines.
  const size_t error_line_index = get_location(offset).line - 1;
  DiagnosticList hints;
  size_t checked_line_count = 0;
  for (size_t index = error_line_index + 1; index-- > 0 && checked_line_count < 3;) {
    const std::string_view code = get_line(index).substr(0, get_line(index).find('#'));
    const size_t start = code.find_first_not_of(" \t-");
    if (start == std::string_view::npos) continue;
    ++checked_line_count;
    const auto get_column_location = [&](size_t column) {
      return get_location(line_starts_[index] + column);
    };
    if (const size_t tab_offset = code.find('\t'); tab_offset < std::min(start, code.find('-'))) {
      hints.add(get_column_location(tab_offset), "tab-indentation"_code,
                "YAML cannot be indented with tabs; use spaces");
    } else if (code.substr(start).starts_with("```")) {
      hints.add(get_column_location(start), "markdown-fence"_code,
                "this is a Markdown fence, copied with the YAML; delete the line");
    } else if (const std::optional<ConfusableCharacter> found = find_confusable_character(code)) {
      hints.add(get_column_location(found->offset), "confusable-character"_code, found->hint);
    } else if (is_missing_space_after_colon(code.substr(start))) {
      hints.add(get_column_location(code.find(':')), "missing-space"_code,
                "put a space after this colon");
    }
  }
  return {hints.get_diagnostics().rbegin(), hints.get_diagnostics().rend()};
}

bool is_missing_space_after_colon(std::string_view text) {
  const size_t end =
      to_ascii_lower(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_");
  return end > 0 && end < text.size() - 1 && text[end] == ':' && text[end + 1] != ' ' &&
         text[end + 1] != '\t';
}

}  // namespace melon::core
