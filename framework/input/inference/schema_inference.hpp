// Reads the training file and infers the task type and the columns to exclude.
#pragma once

#include <melon/abi.h>

#include <string>
#include <vector>

#include "input/inference/column_reader.hpp"
#include "input/inference/column_roles.hpp"

namespace melon::core {

struct InferredSchema {
  TablePlan plan;  // its features omit the excluded columns
  // Indexed by file column, followed by the ARFF weight column. A column that was not read has no
  // cells.
  std::vector<ParsedColumn> columns;
  std::vector<bool> is_date;  // per column; date features have been converted to days
  uint32_t task_type = MELON_CLASSIFICATION;
  std::vector<Diagnostic> errors;  // problems that prevent any experiment on this file
  std::vector<std::string> notices;
};

// column_buffers[j] receives the cells of column j, or is null to skip that column. Throws an
// InputError.
InferredSchema infer_schema(DataSource& source, const DatasetSpec& spec, TablePlan plan,
                            const std::vector<double*>& column_buffers, bool prefer_classification);

}  // namespace melon::core
