// A node's target statistics: its prediction, its impurity, and the per-row terms that the split
// search sums.
#pragma once

#include <span>
#include <vector>

#include "common/tree_training/node_rows.hpp"
#include "common/tree_training/tree_parameters.hpp"

namespace melon::common {

// The contiguous rows of one class.
struct ClassRun {
  uint32_t label;
  uint32_t end;     // node-local index one past the last row
  double fraction;  // of the node's weight
};

// Let y be the regression target, or with two classes 1 for the minority class and 0 for the other.
// A split's gain then depends on two sums over one side: of `fraction` (weight / node weight) and
// of `term` = fraction × (y - node mean). With more classes, `term` is the row's label.
struct SplitTerms {
  double fraction;  // positive
  double term;
};

class NodeTargets {
 public:
  // Valid after summarize_rows.
  size_t size = 0;
  double weight = 0;
  double mean = 0;                   // of y
  std::vector<ClassRun> class_runs;  // the classes present; empty for regression
  bool is_pure = false;

  // Valid after compute_split_terms. Impurity and gains are in units of `gain_scale`, so they
  // cannot overflow at any target scale.
  const SplitTerms* split_terms = nullptr;  // by node-local index
  bool uses_entropy = false;
  double impurity = 0;
  double gain_scale = 1;

  void summarize_rows(const NodeRows& node, bool is_classification);
  // Requires !is_pure.
  void compute_split_terms(const NodeRows& node, Criterion criterion);

  bool has_scalar_target() const { return class_runs.size() <= 2; }
  size_t get_label_bound() const { return class_runs.back().label + 1; }
  // Returns the largest difference from `gain` that counts as rounding error.
  double compute_tolerance(double gain) const { return 1e-10 * gain + 1e-13 * impurity * impurity; }

 private:
  void summarize_classification(const Observation* observations);
  void summarize_regression(const Observation* observations);
  void compute_classification_terms(const Observation* observations, SplitTerms* output);
  void compute_regression_terms(const Observation* observations, SplitTerms* output);

  double mean_offset_ = 0;    // mean - first target; accurate even for targets far from 0
  double max_deviation_ = 0;  // max |target - first target|
  ScratchBuffer<SplitTerms> split_terms_buffer_;
};

// Returns x ln x, or 0 for x = 0.
inline double x_log_x(double x) { return x > 0 ? x * std::log(x) : 0; }

}  // namespace melon::common
