// A summary of how a file is read, for `melon describe` and `melon init`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/core/dataset_spec.hpp"

namespace melon::core {

struct ColumnSummary {
  std::string name;
  std::string kind;  // numeric, categorical or date
  std::string role;  // feature, target, weight or ignored
  size_t missing_count = 0;
  std::string exclusion_reason = {};  // set only if the column was excluded automatically
  // Set only if the column has numeric values.
  std::optional<double> mean = {};
  double minimum = 0;
  double maximum = 0;
  // The categories, and the row count of each.
  std::vector<std::string> categories = {};
  std::vector<size_t> category_counts = {};
};

struct FileSummary {
  DatasetSpec resolved_spec;
  bool has_header = false;
  size_t row_count = 0;  // includes rows with a missing target
  std::vector<ColumnSummary> columns;
  size_t target = 0;
  uint32_t task_type = 0;
  std::vector<std::string> notices;
  std::vector<Diagnostic> errors;  // problems that prevent any experiment on this file
};

// Reads every column of spec.path. Throws an InputError.
FileSummary describe_file(const DatasetSpec& spec);

}  // namespace melon::core
