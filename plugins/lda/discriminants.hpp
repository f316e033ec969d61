// The class means μ_k, the pooled within-class scatter S, and the LDA models derived from them.
#pragma once

#include "common/linear/design_matrix.hpp"

namespace melon::lda {

using namespace common;

struct Shrinkage {
  double amount = 0;  // S becomes (1 − amount) S + amount × (trace S / column_count) I
  size_t column_count = 0;
  // True if the examples are standardized columns expressed in a row space basis.
  bool is_standardized = false;
};

class Discriminants {
 public:
  // The targets must be class indices in [0, class_count), and every class must have rows.
  Discriminants(Context context, const Examples& examples, size_t class_count,
                const Shrinkage& shrinkage);

  // score_k = xᵀ S⁻¹ μ_k − ½ μ_kᵀ S⁻¹ μ_k + ln prior_k, the log posterior of Gaussian classes with
  // common covariance S. Two classes get the single score score_1 − score_0.
  LinearModel make_classifier() const;

  // The directions w that maximize the between-class scatter subject to wᵀ S w = 1.
  LinearModel make_projection(size_t direction_count) const;

 private:
  size_t get_label(size_t i) const {
    return static_cast<size_t>(design_.get_examples().targets[i]);
  }
  size_t get_column_count() const { return design_.get_column_count() - 1; }
  Matrix compute_class_means() const;
  Matrix compute_within_class_scatter() const;
  void apply_shrinkage(Matrix& scatter, const Shrinkage& shrinkage) const;

  Context context_;
  DesignMatrix design_;  // all computations use its standardized columns
  std::vector<double> priors_;
  Matrix means_;                     // one column per class
  Matrix precision_weighted_means_;  // S⁻¹ μ_k
};

}  // namespace melon::lda
