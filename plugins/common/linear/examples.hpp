// Training rows in the form that the numeric solvers take.
#pragma once

#include <melon/context.hpp>

#include "common/linalg/matrix.hpp"
#include "common/linalg/vector_operations.hpp"
#include "common/statistics/moments.hpp"

namespace melon::common {

struct Examples {
  ConstMatrixView x;
  std::span<const double> targets;
  std::span<const double> sample_weights;  // positive; they sum to 1
};

// The rows with positive weight. The table is copied only if some rows have weight 0.
class WeightedRows {
 public:
  WeightedRows(Context context, const Rows& rows);

  // Replaces each target with the index of its class code in `class_codes`.
  void renumber_classes(std::span<const size_t> class_codes);

  Examples get_examples() const {
    return {filtered_copy_.get_row_count() > 0 ? filtered_copy_ : table_, targets_,
            sample_weights_};
  }
  bool is_whole_table() const { return filtered_copy_.get_row_count() == 0; }
  double get_total_weight() const { return total_weight_; }

 private:
  ConstMatrixView table_;
  Matrix filtered_copy_;
  std::vector<double> targets_;
  std::vector<double> sample_weights_;
  double total_weight_ = 0;
};

std::vector<Moments> compute_column_moments(Context context, const Examples& examples);

// The total sample weight of each class. The targets must be class indices in [0, class_count).
std::vector<double> compute_class_priors(const Examples& examples, size_t class_count);

// Copies row row_indices[i] of `source` to row i of `destination`.
void gather_rows(ConstMatrixView source, std::span<const size_t> row_indices,
                 MatrixView destination);

}  // namespace melon::common
