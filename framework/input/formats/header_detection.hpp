// Distinguishes a delimited file's header from its data rows.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "input/formats/file_layout.hpp"

namespace melon::core {

struct SampleRow {
  size_t begin = 0;  // file offset
  size_t end = 0;
  bool has_valid_quotes = true;
  std::vector<std::string_view> cells;

  // Returns the cell count without trailing empty cells.
  size_t get_trimmed_width() const;
};

using SampleRows = std::span<const SampleRow>;

enum class RowKind { data, header, likely_header, ambiguous };

// True if `cell` is not a number, a date or a missing value.
bool is_text_cell(std::string_view cell);

// Uses only the cells of `row` and the columns of `body` below them.
RowKind classify_row(const SampleRow& row, SampleRows body, const FileOptions& options);
// Like classify_row for rows[0], but also uses the `header` option and `training_schema`.
RowKind classify_first_row(SampleRows rows, const FileOptions& options,
                           const TrainingFileSchema* training_schema);

}  // namespace melon::core
