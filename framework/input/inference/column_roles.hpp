// Assigns a role to each column of the training file, from the spec or else from the column's name.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/core/dataset_spec.hpp"
#include "input/formats/file_layout.hpp"

namespace melon::core {

enum class ColumnRole { feature, target, weight, protocol, ignored };

struct ColumnPlan {
  ColumnRole role = ColumnRole::feature;
  bool is_explicitly_selected = false;  // listed in `keep` or `features`, so never excluded
  bool is_categorical = false;          // listed in `categorical`
  bool is_identifier = false;           // an ignored column that identifies the rows
  std::string exclusion_reason = {};    // set only if the column was excluded automatically
};

struct TablePlan {
  std::vector<ColumnPlan> columns;
  std::vector<size_t> features;  // in the column order of the feature table
  size_t target = 0;
  std::optional<size_t> weight;
  std::optional<size_t> group;
  std::optional<size_t> order;
};

// Throws an InputError that lists every column that is unknown or has two roles.
TablePlan plan_columns(const FileLayout& layout, const DatasetSpec& spec,
                       const ProtocolColumns& protocol);

}  // namespace melon::core
