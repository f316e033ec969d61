// The synthetic datasets of `melon plugin check`, and helpers that fit and evaluate a model on
// them.
#pragma once

#include <string>
#include <vector>

#include "estimator/model.hpp"

namespace melon::core {

// An estimator under test, with one of its task types.
struct CheckConfiguration {
  EstimatorPtr estimator;
  const PluginRegistry* registry = nullptr;
  uint32_t task_type = MELON_CLASSIFICATION;
  size_t class_count = 0;
  std::string label;  // "with 3 classes"

  CallContext make_call_context() const { return {registry, 1}; }
};

// Returns one configuration per supported task type, and two (binary and multiclass) for
// classification.
std::vector<CheckConfiguration> list_check_configurations(const EstimatorPtr& estimator,
                                                          const PluginRegistry& registry);

struct CheckDataset {
  DataTable table;
  std::vector<double> targets;
  std::vector<double> weights = {};

  Rows get_rows() const { return {table.get_view(), targets, weights}; }
  CheckDataset select_subset(std::span<const RowIndex> row_indices) const;
  CheckDataset select_columns(const std::vector<size_t>& column_indices) const;
};

inline constexpr size_t numeric_column_count = 4;

// For classification, row i has class k = i % class_count, and column k is shifted so that one
// threshold separates the class. For regression, the target is linear in the first two columns.
// Numeric columns come first. A categorical column and missing values are added if the estimator
// supports them.
CheckDataset make_synthetic_dataset(const CheckConfiguration& configuration, size_t row_count,
                                    uint64_t seed);

// A column-major matrix: the output of a step, or a model's predictions followed by its scores.
struct ModelOutput {
  size_t row_count = 0;
  std::vector<double> cells;

  size_t get_column_count() const { return cells.size() / row_count; }
  double operator()(size_t i, size_t j) const { return cells[j * row_count + i]; }
};

Model fit_on_dataset(const CheckConfiguration& configuration, const CheckDataset& dataset,
                     const CallContext& call, const CheckDataset* validation = nullptr);
// Throws an Error if a cell is left unwritten or has a value that is invalid for its column.
ModelOutput compute_model_output(const Model& model, const DataTable& table,
                                 const CallContext& call);

// The default training and test datasets, a model fitted on the former, and its output on the
// latter.
inline constexpr size_t default_row_count = 120;
CheckDataset make_training_dataset(const CheckConfiguration& configuration);
CheckDataset make_test_dataset(const CheckConfiguration& configuration);
Model fit_default_model(const CheckConfiguration& configuration);
ModelOutput compute_test_output(const CheckConfiguration& configuration, const Model& model);

bool are_bitwise_equal(std::span<const double> a, std::span<const double> b);
// Compares with a tolerance for rounding errors. Two NaN values are equal.
bool are_nearly_equal(double a, double b);

}  // namespace melon::core
