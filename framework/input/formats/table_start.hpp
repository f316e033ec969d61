// Finds the start of the table in a delimited file, below any title or comment lines.
#pragma once

#include "input/formats/header_detection.hpp"

namespace melon::core {

struct TableStart {
  size_t row_index = 0;  // of the header, or of the first data row if there is no header
  bool has_header = false;
  bool is_header_uncertain = false;  // the header could also be a data row
};

// A header may have column_count - 1 names, as R writes it. Throws an InputError.
TableStart find_table_start(const TextFile& file, std::vector<SampleRow>& rows, size_t column_count,
                            const FileOptions& options, const TrainingFileSchema* training_schema);

}  // namespace melon::core
