// Reads a new file for a fitted model in batches of rows, with bounded memory.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "system/files.hpp"
#include "table/data_table.hpp"
#include "text/yaml.hpp"

namespace melon::core {

struct RowBatch {
  size_t first_row_number = 1;  // 1-based, among the file's data rows
  DataTable features;
  std::vector<std::vector<std::string>> kept_columns;  // the original text of each column
};

// Columns are matched by name (by position if there is no header) and parsed as in training. The
// target may be absent, and no data row is dropped. All methods throw an InputError on failure.
class BatchReader {
 public:
  // `features` is the model's schema; a category that is not in it becomes a missing value, with a
  // notice. `overrides` is a mapping of dataset keys. `kept_names` defaults to the training file's
  // id columns.
  BatchReader(const fs::path& path, const std::string& read_options, SchemaPtr features,
              const YamlNode& overrides, const std::optional<std::vector<std::string>>& kept_names);
  ~BatchReader();

  const std::vector<std::string>& get_kept_names() const;
  // Returns nullopt at the end of the file.
  std::optional<RowBatch> read_next();
  // The list is complete only after the whole file has been read.
  std::vector<std::string> get_notices() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace melon::core
