// The rows x used by coordinate ascent, dense or sparse: the rows of the design matrix, with column
// j multiplied by column_factors[j].
#pragma once

#include "common/linear/float_design_matrix.hpp"

namespace melon::linear_svm {

using namespace common;

class DenseFeatureRows : public FloatDesignMatrix {
 public:
  using Scalar = float;
  using FloatDesignMatrix::FloatDesignMatrix;

  size_t estimate_update_cost() const { return 6 * get_padded_width() + 1000; }
};

class SparseFeatureRows {
 public:
  using Scalar = double;

  SparseFeatureRows(SparseRows rows, std::span<const double> column_factors)
      : rows_(std::move(rows)), width_(column_factors.size()) {
    rows_.scale_columns(column_factors);
  }

  size_t get_padded_width() const { return width_; }
  SparseVector get_row(size_t i) const { return rows_.get_row(i); }
  size_t estimate_update_cost() const { return 60 * rows_.get_mean_entries_per_row() + 1000; }

  double get_squared_norm(size_t i) const {
    double sum = 0;
    for (const SparseEntry& entry : get_row(i)) sum += entry.value * entry.value;
    return sum;
  }

 private:
  SparseRows rows_;
  size_t width_;
};

}  // namespace melon::linear_svm
