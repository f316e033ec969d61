// Expands one step or model into an estimator per point of its `tune` and `sweep` grid.
#pragma once

#include <string>
#include <vector>

#include "experiment/experiment.hpp"

namespace melon::core {

struct EstimatorVariant {
  EstimatorPtr estimator;
  // Both exclude parameters that `estimator` does not use.
  ParameterValues swept_values;
  ParameterValues tuned_values;
};

// Reads all the steps and models of one file, which share the limit on the combination count.
class VariantReader {
 public:
  VariantReader(const PluginRegistry& registry, bool regressors_classify,
                DiagnosticList& diagnostics)
      : registry_(registry), regressors_classify_(regressors_classify), diagnostics_(diagnostics) {}

  // These convert the ranges in `node` to lists, and return an empty vector on error. A step's
  // parameters are named NAME.PARAMETER.
  std::vector<EstimatorVariant> read_model_variants(YamlNode& node);
  std::vector<EstimatorVariant> read_step_variants(YamlNode& node, const std::string& name);

  // Adds `combination_count` and `byte_count` (the memory needed to expand them) to the file's
  // totals. Returns false once a limit is exceeded, and reports that once.
  bool reserve_grid_budget(double combination_count, double byte_count,
                           const SourceLocation& location);

 private:
  std::vector<EstimatorVariant> read_variants(YamlNode& node, const std::string& prefix);

  const PluginRegistry& registry_;
  bool regressors_classify_;
  DiagnosticList& diagnostics_;
  double combination_count_ = 0;
  double byte_count_ = 0;
  bool is_budget_exceeded_ = false;
};

}  // namespace melon::core
