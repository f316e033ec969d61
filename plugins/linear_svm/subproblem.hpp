// Subproblems on subsets of the rows, which temporarily replace the full problem.
#pragma once

#include "common/linear/design_matrix.hpp"

namespace melon::linear_svm {

using namespace common;

struct RowSubset {
  std::vector<size_t> row_indices;
  std::vector<double> sample_weights;
};

// Selects every n-th row of each class and adds the sample weights of the skipped rows to it. A
// rare class keeps all its rows.
RowSubset select_stratified_sample(const DesignMatrix& design);

// Selects the rows with α > 0 and the rows less than `max_margin_distance` outside the margin.
RowSubset select_rows_near_margin(const DesignMatrix& design,
                                  std::span<const double> margin_violations,
                                  std::span<const double> alphas, double max_margin_distance);

// A copy of a subset of the rows of a design matrix, with the same coefficient space and penalty.
class Subproblem {
 public:
  static bool is_cost_effective(const DesignMatrix& full_design, const RowSubset& subset);

  Subproblem(const DesignMatrix& full_design, const RowSubset& subset);
  Subproblem(const Subproblem&) = delete;
  Subproblem& operator=(const Subproblem&) = delete;

  const DesignMatrix& get_design() const { return design_; }

 private:
  Matrix x_;
  std::vector<double> labels_, sample_weights_;
  DesignMatrix design_;
};

}  // namespace melon::linear_svm
