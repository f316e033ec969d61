#include "input/formats/delimited.hpp"

#include <algorithm>

#include "input/core/cell_parsing.hpp"
#include "input/formats/row_splitter.hpp"

namespace melon::core {
namespace {

TextSpan unescape_quotes(char* text, TextSpan cell) {
  uint32_t write_offset = std::find(text + cell.begin, text + cell.end, '"') - text;
  for (uint32_t read_offset = write_offset; read_offset < cell.end;
       read_offset += text[read_offset] == '"' ? 2 : 1) {
    text[write_offset++] = text[read_offset];
  }
  return {cell.begin, write_offset};
}

struct CellCursor {
  char* text;
  uint32_t offset;
  uint32_t end;
  std::string_view separator;
  bool is_whitespace_separated = separator == " ";

  bool is_at_separator() const {
    if (is_whitespace_separated) return is_blank(text[offset]);
    return text[offset] == separator[0] &&
           std::string_view(text + offset, end - offset).starts_with(separator);
  }

  void skip_padding() {
    while (offset < end && is_blank(text[offset]) &&
           (is_whitespace_separated || !is_at_separator()))
      ++offset;
  }

  // Advances to the separator after the cell. Returns false if the cell's quoting is invalid.
  bool read_cell(TextSpan& cell) {
    const uint32_t begin = offset;
    if (offset == end || text[offset] != '"') {
      while (offset < end && !is_at_separator()) ++offset;
      cell = {begin, offset};
      return true;
    }
    offset = find_closing_quote(text, offset, end);
    if (offset == end) return false;
    cell = unescape_quotes(text, {begin + 1, offset++});
    if (!is_whitespace_separated) skip_padding();
    return offset == end || is_at_separator();
  }
};

class DelimitedSplitter final : public RowSplitter {
 public:
  using RowSplitter::RowSplitter;

  void split(Record record, TextSpan* cells) override {
    if (!try_split_fast(record, cells)) split_general(record, cells);
  }

 private:
  void split_general(Record record, TextSpan* cells);
};

void DelimitedSplitter::split_general(Record record, TextSpan* cells) {
  const size_t column_count = layout_.columns.size();
  if (!split_delimited(block_, record, layout_.separator, tokens_)) {
    block_.throw_parse_error(record.span.begin, "invalid-quoting"_code,
                             "unexpected text after a closing quote; escape a quote inside a "
                             "quoted cell by doubling it, as in \"5\"\" nail\"");
  }
  // Remove trailing empty cells first. Otherwise the trailing separator would hide that a row has
  // one cell too few.
  const auto is_last_cell_empty = [&] { return trim_spaces(block_[tokens_.back()]).empty(); };
  if (layout_.has_trailing_separator && is_last_cell_empty()) tokens_.pop_back();
  while (layout_.has_trailing_separator && tokens_.size() > column_count && is_last_cell_empty())
    tokens_.pop_back();
  if (tokens_.size() != column_count) throw_cell_count_error(record.span.begin, tokens_.size());
  std::ranges::copy(tokens_, cells);
}

}  // namespace

bool split_delimited(TextBlock& block, Record record, std::string_view separator,
                     std::vector<TextSpan>& cells) {
  CellCursor cursor{block.get_text(), record.span.begin, record.span.end, separator};
  cells.clear();
  for (;; cursor.offset += cursor.is_whitespace_separated ? 0 : separator.size()) {
    cursor.skip_padding();
    if (cursor.is_whitespace_separated && cursor.offset == cursor.end) return true;
    if (!cursor.read_cell(cells.emplace_back(TextSpan{cursor.offset, cursor.offset}))) return false;
    if (cursor.offset == cursor.end || cells.size() > 2 * max_column_count) return true;
  }
}

std::unique_ptr<RowSplitter> make_delimited_splitter(TextBlock& block, const FileLayout& layout) {
  return std::make_unique<DelimitedSplitter>(block, layout);
}

}  // namespace melon::core
