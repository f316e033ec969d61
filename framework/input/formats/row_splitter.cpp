#include "input/formats/row_splitter.hpp"

#include <algorithm>

#include "input/core/cell_parsing.hpp"
#include "text/format.hpp"
#include "text/phrases.hpp"

namespace melon::core {

SparseRowSplitter::SparseRowSplitter(TextBlock& block, const FileLayout& layout,
                                     char pair_separator)
    : RowSplitter(block, layout), pair_separator_(pair_separator) {
  for (const FileColumn& column : layout.columns) {
    const bool is_numeric = column.declared_type == FileColumn::DeclaredType::number;
    default_cells_.push_back(is_numeric ? TextBlock::zero_cell : TextBlock::omitted_cell);
  }
}

size_t SparseRowSplitter::split_into_tokens(TextSpan line, char separator) {
  tokens_.resize(std::max<size_t>(tokens_.size(), line.size() + scan_padding_bytes + 2));
  return split_line(block_.get_text(), line, separator, tokens_.data(), line.size() + 1);
}

size_t SparseRowSplitter::assign_sparse_pairs(std::span<const TextSpan> pairs, size_t& min_index,
                                              TextSpan* cells) const {
  const char pair_separator = pair_separator_;
  const size_t index_shift = 1 - layout_.first_index;
  const size_t index_limit = default_cells_.size() - index_shift;
  const char* text = block_.get_text();
  size_t next_min_index = min_index;
  size_t assigned_count = 0;
  for (const TextSpan pair : pairs) {
    uint32_t offset = pair.begin;
    if (pair_separator == ' ' && text[offset] == ' ') ++offset;
    if (!is_digit(text[offset])) break;
    size_t index = text[offset++] - '0';
    while (is_digit(text[offset]) && index < index_limit)
      index = index * 10 + (text[offset++] - '0');
    if (text[offset] != pair_separator || offset + 1 >= pair.end || index < next_min_index ||
        index >= index_limit)
      break;
    cells[index + index_shift] = {offset + 1, pair.end};
    next_min_index = index + 1;
    ++assigned_count;
  }
  min_index = next_min_index;
  return assigned_count;
}

void RowSplitter::throw_cell_count_error(uint32_t offset, size_t cell_count) const {
  const size_t column_count = layout_.columns.size();
  const char* hint = cell_count > column_count
                         ? "quote each cell that contains the separator"
                         : "write ? for each missing value, or delete the line";
  block_.throw_parse_error(
      offset, "wrong-cell-count"_code,
      format_text("this row has {}, but the table has {} (separator '{}'); {}",
                  format_count(cell_count, "cell"), format_count(column_count, "column"),
                  get_separator_name(layout_.separator), hint));
}

}  // namespace melon::core
