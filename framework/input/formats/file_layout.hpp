// The layout of a data file: its format, its columns and the offset of its first data row.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/formats/file_format.hpp"

namespace melon::core {

inline constexpr size_t max_column_count = 1'000'000;
inline constexpr size_t max_line_bytes = size_t{64} << 20U;

struct FileColumn {
  enum class DeclaredType { none, number, nominal, text, date };

  std::string name;
  bool has_generated_name = false;  // the file gives the column no name
  DeclaredType declared_type = DeclaredType::none;
  std::vector<std::string> nominal_values = {};
};

struct FileLayout {
  const FileFormat* format = &get_file_formats().front();  // never null
  std::string separator = ",";
  bool has_header = false;
  size_t skipped_line_count = 0;
  bool has_trailing_separator = false;  // lines end with a separator
  size_t first_index = 1;  // LIBSVM only: the index of the first column after the label
  size_t data_offset = 0;
  size_t row_bytes = 0;  // size of a typical row
  std::vector<FileColumn> columns;
  std::vector<std::string> notices;

  size_t get_cells_per_row() const { return columns.size() + (format->has_weight_cell ? 1 : 0); }
  bool has_column_names() const { return has_header || format->has_indexed_columns; }
  const FileColumn& get_column(size_t j) const;
  // Estimates the bytes of text that hold `cell_count` cells. It is small if the rows are sparse.
  size_t estimate_text_bytes(size_t cell_count) const {
    return 1 + row_bytes * cell_count / get_cells_per_row();
  }
};

// The training file's columns, used to read other files consistently with it.
struct TrainingFileSchema {
  bool has_names = false;  // the names come from a header or from LIBSVM indices
  std::vector<std::string> names;
};

TrainingFileSchema make_training_schema(const FileLayout& layout);

// Throws an InputError. A LIBSVM layout has only the label column until set_libsvm_columns is
// called.
FileLayout read_layout(TextFile& file, const FileOptions& options,
                       const TrainingFileSchema* training_schema);

// Returns the offset just past the line that contains `offset`. Throws an InputError if the line
// exceeds max_line_bytes.
size_t find_line_end(TextFile& file, size_t offset);
// Throws an InputError if `text`, which starts at `offset` in `file`, is not valid UTF-8.
void validate_utf8(const TextFile& file, size_t offset, std::string_view text);
[[noreturn]] void throw_invalid_utf8_error(const SourceLocation& location);

// Reads the lines that format detection examines: the first 10,000 from `offset`, trimmed, except
// for blank lines and comments that start with % or #.
class DetectionLineReader {
 public:
  DetectionLineReader(TextFile& file, size_t offset) : file_(file), next_offset_(offset) {}

  std::optional<std::string> read_next();
  // Returns the file offset of the line that read_next returned last.
  size_t get_line_offset() const { return line_offset_; }

 private:
  TextFile& file_;
  size_t next_offset_;
  size_t line_offset_ = 0;
  size_t line_count_ = 0;
};

}  // namespace melon::core
