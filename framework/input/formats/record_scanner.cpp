#include "input/formats/record_scanner.hpp"

#include <cctype>
#include <utility>

#include "input/core/cell_parsing.hpp"

namespace melon::core {
namespace {

StopCharacters get_stop_characters(const FileLayout& layout) {
  StopCharacters stops = layout.format->stop_characters;
  // The space separator also matches tabs, which the fast path does not split at.
  if (layout.separator == " ") stops.back() = '\t';
  return stops;
}

}  // namespace

void TextBlock::load(const TextFile& file, size_t begin_offset, size_t end_offset) {
  file_ = &file;
  file_offset_ = begin_offset;
  end_ = begin + (end_offset - begin_offset);
  if (bytes_.size() <= end_ + scan_padding_bytes)
    bytes_.assign(end_ + end_ / 8 + 2 * scan_padding_bytes, 0);
  bytes_[zero_cell.begin] = '0';
  bytes_[one_cell.begin] = '1';
  omitted_value_marker.copy(&bytes_[omitted_cell.begin], omitted_cell.size());
  file.copy_range(begin_offset, end_offset, &bytes_[begin]);
  bytes_[end_] = '\n';
}

SourceLocation TextBlock::get_location(uint32_t offset) const {
  return file_->get_location(to_file_offset(offset));
}

void TextBlock::throw_parse_error(uint32_t offset, DiagnosticCode code,
                                  const std::string& message) const {
  throw InputError(get_location(offset), code, message);
}

RecordScanner::RecordScanner(TextBlock& block, const FileLayout& layout)
    : block_(block), layout_(layout), stops_(get_stop_characters(layout)) {}

bool RecordScanner::find_next_record(Record& record) {
  for (;;) {
    while (position_ < block_.end() && is_line_end(block_.get_text()[position_])) ++position_;
    if (position_ == block_.end() || !consume_line(record)) return false;
    if (!should_skip_line(record.span)) return true;
  }
}

bool RecordScanner::consume_line(Record& record) {
  const char* text = block_.get_text();
  uint32_t stop = find_stop_character(text, position_, stops_);
  const bool is_plain = is_line_end(text[stop]);
  if (!is_plain && !layout_.format->has_multiline_records) {
    stop = find_stop_character(text, stop, {'\n', '\n', '\n', '\n'});
  } else if (!is_plain && layout_.separator.size() == 1 && layout_.separator[0] != ' ') {
    if (const uint32_t end = find_simply_quoted_line_end(text, position_, layout_.separator[0]);
        end != 0) {
      record = {{std::exchange(position_, end), end}, false, true};
      return true;
    }
  }
  while (!is_line_end(text[stop])) {
    if (text[stop] == '"' && is_opening_quote(position_, stop)) {
      stop = find_closing_quote(text, stop, block_.end());
      if (stop == block_.end()) return false;
    }
    stop = find_stop_character(text, stop + 1, stops_);
  }
  record = {{std::exchange(position_, stop), stop}, is_plain};
  return true;
}

// A quote in the middle of a cell, as in 5" nail, is literal text.
bool RecordScanner::is_opening_quote(uint32_t line_begin, uint32_t quote_offset) const {
  std::string_view prefix = block_[{line_begin, quote_offset}];
  if (layout_.separator == " ") return prefix.empty() || is_blank(prefix.back());
  while (!prefix.empty() && !prefix.ends_with(layout_.separator)) {
    if (!is_blank(prefix.back())) return false;
    prefix.remove_suffix(1);
  }
  return true;
}

bool RecordScanner::should_skip_line(TextSpan line) const {
  constexpr std::string_view dos_end_of_file = "\x1A";
  std::string_view rest = block_[line];
  if (std::isalnum(static_cast<unsigned char>(rest[0])) != 0) return false;
  rest = trim_spaces(rest);
  if (rest.empty() || rest == dos_end_of_file) return true;
  if (const char prefix = layout_.format->comment_prefix; prefix != '\0') return rest[0] == prefix;
  // In a file with one column, "" is a missing value and not an empty line.
  const bool should_skip_empty_quotes = layout_.columns.size() != 1;
  while (!rest.empty()) {
    if (rest.starts_with(layout_.separator)) {
      rest.remove_prefix(layout_.separator.size());
    } else if (should_skip_empty_quotes && rest.starts_with("\"\"")) {
      rest.remove_prefix(2);
    } else if (is_blank(rest[0])) {
      rest.remove_prefix(1);
    } else {
      return false;
    }
  }
  return true;
}

uint32_t find_closing_quote(const char* text, uint32_t open_offset, uint32_t end) {
  for (uint32_t offset = open_offset + 1; offset < end; ++offset) {
    if (text[offset] != '"') continue;
    if (text[offset + 1] != '"') return offset;
    ++offset;
  }
  return end;
}

void skip_blanks(const TextBlock& block, TextSpan& rest) {
  while (rest.begin < rest.end && is_blank(block[rest][0])) ++rest.begin;
}

}  // namespace melon::core
