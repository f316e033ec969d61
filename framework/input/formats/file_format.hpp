// The table of supported file formats. Code outside a format's own module tests the properties
// below, never the format's name.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/core/dataset_spec.hpp"
#include "input/core/simd_scan.hpp"
#include "input/core/text_file.hpp"

namespace melon::core {

struct FileLayout;
struct Record;
class RowSplitter;
struct RowStatistics;
class TextBlock;
struct TrainingFileSchema;

// All functions throw an InputError for invalid input. `training_schema` is null for a training
// file.
struct FileFormat {
  std::string name;  // the value of `format` in resolved experiments and in `describe --json`
  // Lowercase, without the dot. `format` accepts them too. Detection does not use them.
  std::vector<std::string> extensions;
  // The dataset keys that apply only to some formats, including this one.
  std::vector<std::string> option_keys = {};

  // True if the text that starts at `offset` is in this format. Null for the default format.
  bool (*detect_format)(TextFile& file, size_t offset,
                        const TrainingFileSchema* training_schema) = nullptr;
  // Sets layout.columns, and advances layout.data_offset to the first data row.
  void (*read_layout)(TextFile& file, const FileOptions& options,
                      const TrainingFileSchema* training_schema, FileLayout& layout);
  // Optional. Called for each record during the scan, on several threads.
  void (*update_row_statistics)(const TextBlock& block, const Record& record,
                                RowStatistics& statistics) = nullptr;
  std::unique_ptr<RowSplitter> (*make_row_splitter)(TextBlock& block, const FileLayout& layout);

  // Record syntax, for RecordScanner.
  StopCharacters stop_characters;      // a record without any of these is plain
  char comment_prefix = '\0';          // starts a comment line; '\0' if there are no comments
  bool has_multiline_records = false;  // a cell in double quotes can contain line endings

  // The only default missing-value token. If empty, those of is_missing_token apply.
  std::string missing_token = {};
  // Each row has an extra last cell, for its weight.
  bool has_weight_cell = false;
  // The columns are a label and then one feature per index, so they are known only after the scan.
  bool has_indexed_columns = false;
  // The decimal mark depends on the writer's locale, so it is detected. Otherwise it is a point.
  bool has_localized_numbers = false;
  // Rows may be a spreadsheet's totals, or headers repeated by concatenating files.
  bool can_have_non_data_rows = false;

  bool supports_option(std::string_view key) const;
};

// Returns all formats in detection order. The first one is the default format.
std::span<const FileFormat> get_file_formats();
// Finds a format by name or extension, ignoring case. Returns null if there is none.
const FileFormat* find_file_format(std::string_view name);

// Returns the format that `options` selects, or else the one detected from the text at `offset`.
// Throws an InputError if it is ambiguous, or if it does not support one of `options`.
const FileFormat& resolve_file_format(TextFile& file, size_t offset, const FileOptions& options,
                                      const TrainingFileSchema* training_schema);

// Throws an InputError if `prefix`, the first few thousand bytes of `file`, identifies a file type
// that melon does not read.
void reject_unsupported_file_type(const TextFile& file, std::string_view prefix);

}  // namespace melon::core
