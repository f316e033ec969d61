// A dataset loaded from its files: features, targets, and the settings that were inferred.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/core/dataset_spec.hpp"
#include "system/hash.hpp"
#include "table/data_table.hpp"

namespace melon::core {

struct SourceFile {
  fs::path path;  // absolute
  Hash hash;
};

// Rows are ordered by file (`path`, `validation`, `test`) and then by position in the file. Rows
// with a missing target or a weight of 0 are dropped.
struct Dataset {
  DataTable features;
  std::vector<double> targets;          // class codes or numbers
  std::vector<double> weights;          // empty if all weights are 1
  std::vector<uint32_t> row_numbers;    // 1-based, among the data rows of the row's file
  std::vector<RowIndex> training_rows;  // rows of `path` not used for validation
  std::vector<RowIndex> validation_rows;
  std::vector<RowIndex> test_rows;
  // Empty unless requested in ProtocolColumns. Group codes start at 0, in ascending order for
  // numeric groups and otherwise in order of first appearance. Both are 0 for rows of the
  // validation and test files, which need not have these columns.
  std::vector<uint32_t> groups;
  std::vector<double> order;

  uint32_t task_type = MELON_CLASSIFICATION;  // or MELON_REGRESSION
  std::string target_name;
  std::vector<std::string> classes;  // as written in the file
  size_t positive_class = 0;         // used only with two classes

  std::vector<SourceFile> files;
  Hash hash;                         // of the files' contents and read options, not their names
  std::vector<std::string> notices;  // one message per automatic decision
  std::string stored_read_options;   // serialized, for BatchReader
  DatasetSpec resolved_spec;         // with all inferred settings filled in
};

// Throws an InputError. `prefer_classification` makes classification the default task type; it is
// set when sign_labels is in use.
Dataset load_dataset(const DatasetSpec& spec, const ProtocolColumns& columns = {},
                     bool prefer_classification = false);

// Returns the resolved spec as a YAML flow mapping that loads the same dataset from a file in
// `directory`. It does not use the cells of `dataset.features`.
std::string format_resolved_yaml(const DatasetSpec& spec, const Dataset& dataset,
                                 const fs::path& directory);

}  // namespace melon::core
