// An open data file, partitioned into chunks of whole rows that threads can read in parallel.
//
// A file is read twice. The scan counts each chunk's rows, so that the table is allocated once and
// each chunk has a known first row. Then read_cells converts the cells.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "input/formats/record_scanner.hpp"
#include "system/hash.hpp"

namespace melon::core {

// Information about a file's columns that comes from its rows and not from its header.
struct RowStatistics {
  // Only with FileFormat::has_indexed_columns.
  size_t index_0_row_count = 0;
  size_t first_index_0_offset = SIZE_MAX;  // file offset of the first such row
  size_t last_index = 0;
  // Only with FileFormat::has_weight_cell.
  bool has_weights = false;

  size_t get_index_base() const { return index_0_row_count > 0 ? 0 : 1; }
  void merge(const RowStatistics& other) {
    index_0_row_count += other.index_0_row_count;
    first_index_0_offset = std::min(first_index_0_offset, other.first_index_0_offset);
    last_index = std::max(last_index, other.last_index);
    has_weights = has_weights || other.has_weights;
  }
};

struct FileChunk {
  size_t begin = 0;
  size_t end = 0;
  size_t first_row = 0;
  size_t row_count = 0;
  std::optional<Hash> hash = {};  // of the bytes that read_cells converted
};

// All methods throw an InputError on failure.
struct DataSource {
  DataSource(const fs::path& path, FileOptions file_options,
             const TrainingFileSchema* training_schema);

  // Adds chunks that cover about `bytes` more of the file. Returns false if it was already at the
  // end.
  bool scan_chunks(size_t bytes);
  // Scans the whole file. Throws early if `stored_column_count` columns would not fit in memory.
  void scan_file(size_t stored_column_count);
  // Discards the chunks, so that the next scan numbers its rows from 0.
  void discard_chunks();

  // For error messages. `row` and `column` are 0-based. The location's column is the 1-based cell
  // number, not a character position.
  SourceLocation get_cell_location(size_t row, size_t column) const;
  // Returns the hash of the text. Call it after read_cells.
  Hash compute_hash() const;

  FileOptions options;
  TextFile file;
  FileLayout layout;
  std::vector<FileChunk> chunks;
  size_t row_count = 0;
  size_t scanned_offset = 0;  // end of the last chunk
  // Equals scanned_offset, or is greater while a quoted cell is still open.
  size_t partitioned_offset = 0;
  RowStatistics row_statistics;
};

// The first or last few rows of a source, from one chunk, split into cells.
class RowSample {
 public:
  enum class End { first, last };
  RowSample(const DataSource& source, End end, size_t max_row_count);

  size_t get_row_count() const { return row_count_; }
  std::string_view get_cell(size_t row, size_t column) const;  // trimmed

 private:
  TextBlock block_;
  std::vector<TextSpan> cells_;
  size_t cells_per_row_;
  size_t row_count_ = 0;
};

// Per-thread buffers for reading a chunk. They are reused so that they stay in the CPU cache.
struct ParseBuffers {
  TextBlock block;
  std::vector<TextSpan> cells;
};

// Runs body(i, buffers) in parallel for each i in [0, count).
void parallel_for_with_buffers(size_t count,
                               const std::function<void(size_t, ParseBuffers&)>& body);

}  // namespace melon::core
