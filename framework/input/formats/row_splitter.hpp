// Base classes for splitting a record into cells. Each format's module defines a subclass.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "input/formats/record_scanner.hpp"

namespace melon::core {

// Splits the records of one block into the cells that the layout defines.
class RowSplitter {
 public:
  RowSplitter(TextBlock& block, const FileLayout& layout) : block_(block), layout_(layout) {}
  RowSplitter(const RowSplitter&) = delete;
  RowSplitter& operator=(const RowSplitter&) = delete;
  virtual ~RowSplitter() = default;

  // `cells` must have capacity for the row's cells plus scan_padding_bytes + 1. Throws an
  // InputError.
  virtual void split(Record record, TextSpan* cells) = 0;

 protected:
  // Splits a plain or simply quoted record at a one-byte separator. Returns false for any other
  // record, and if the cell count is wrong.
  bool try_split_fast(Record record, TextSpan* cells) const;
  [[noreturn]] void throw_cell_count_error(uint32_t offset, size_t cell_count) const;

  TextBlock& block_;
  const FileLayout& layout_;
  std::vector<TextSpan> tokens_;
};

// For formats whose rows can be lists of index-value pairs.
class SparseRowSplitter : public RowSplitter {
 public:
  // `pair_separator` is the character between an index and its value.
  SparseRowSplitter(TextBlock& block, const FileLayout& layout, char pair_separator);

 protected:
  // Splits `line` into tokens_ and returns the token count.
  size_t split_into_tokens(TextSpan line, char separator);
  // Stores the values of `pairs` in `cells`, stopping at the first pair that is malformed or whose
  // index is below `min_index` or out of range. Returns the number of pairs stored, and advances
  // `min_index`.
  size_t assign_sparse_pairs(std::span<const TextSpan> pairs, size_t& min_index,
                             TextSpan* cells) const;

  std::vector<TextSpan> default_cells_;  // the cells of a row that has no pairs

 private:
  char pair_separator_;
};

inline bool RowSplitter::try_split_fast(Record record, TextSpan* cells) const {
  if (!record.is_plain && !record.is_simply_quoted) return false;
  TextSpan line = record.span;
  const size_t column_count = layout_.columns.size();
  if (layout_.separator.size() != 1) return false;
  const char separator = layout_.separator[0];
  if (layout_.has_trailing_separator && block_.get_text()[--line.end] != separator) return false;
  const auto split_cells = record.is_simply_quoted ? split_simply_quoted_line : split_line;
  if (split_cells(block_.get_text(), line, separator, cells, column_count) != column_count)
    return false;
  return separator != ' ' ||
         std::none_of(cells, cells + column_count, [](TextSpan cell) { return cell.size() == 0; });
}

}  // namespace melon::core
