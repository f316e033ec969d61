// The two sums over the rows that a Newton step needs. Few multipliers change between steps, so the
// sums are updated incrementally from the changed rows.
#pragma once

#include "common/linear/design_matrix.hpp"

namespace melon::linear_svm {

using namespace common;

class NewtonSums {
 public:
  // The initial sums correspond to α = 0 for every row.
  NewtonSums(Context context, const DesignMatrix& design);

  void update(std::span<const double> alphas);

  // Σ sample_weight × α y z.
  const std::vector<double>& get_weighted_row_sum() const { return weighted_row_sum_; }
  // The lower triangle of Σ sample_weight × z zᵀ over the free rows (0 < α < 1).
  const Matrix& get_free_gram() const { return free_gram_; }

 private:
  bool should_recompute_gram(std::span<const double> alphas);
  template <class Predicate>
  std::span<const size_t> find_rows(const Predicate& is_selected);
  void update_rows(std::span<const size_t> row_indices, std::span<const double> alphas,
                   bool update_gram);

  Context context_;
  const DesignMatrix& design_;
  std::vector<double> alphas_;  // the multipliers that the sums correspond to
  std::vector<double> weighted_row_sum_;
  Matrix free_gram_;
  // Rows that entered or left the free set since free_gram_ was last recomputed.
  double free_set_change_count_ = 0;
  std::vector<size_t> selected_rows_;
};

}  // namespace melon::linear_svm
