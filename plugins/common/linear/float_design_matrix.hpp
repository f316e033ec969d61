// A row-major single-precision copy of the design matrix. A pass over it reads half as many bytes,
// sequentially, so solvers use it to approach the optimum before they finish in double precision.
#pragma once

#include "common/linear/design_matrix.hpp"

namespace melon::common {

class FloatDesignMatrix {
 public:
  // Column j of Z is multiplied by column_factors[j].
  FloatDesignMatrix(Context context, const DesignMatrix& design,
                    std::span<const double> column_factors);

  // The column count of the design matrix, padded with zeros to whole cache lines.
  size_t get_padded_width() const { return rows_.get_row_count(); }
  std::span<const float> get_row(size_t i) const { return rows_.get_column(i); }
  double get_squared_norm(size_t i) const { return squared_norms_[i]; }

  // Processes `block` in chunks of rows: computes their scores, calls
  // convert_to_gradients(first_row, scores) to replace them with the loss derivatives G, and adds
  // Gᵀ diag(sample_weights) Z to `sums` while the rows are still in the cache.
  void add_gradient(Block block, ConstFloatMatrixView coefficients,
                    const std::function<void(size_t, MatrixView)>& convert_to_gradients,
                    MatrixView sums) const;

  // The lower triangle of Zᵀ diag(sample_weights × weights) Z, estimated from at most
  // `max_sample_size` rows.
  Matrix estimate_gram_matrix(std::span<const double> weights, size_t max_sample_size) const;

 private:
  Context context_;
  std::span<const double> sample_weights_;
  size_t column_count_;
  FloatMatrix rows_;  // transposed: column i holds row i of Z
  std::vector<double> squared_norms_;
};

}  // namespace melon::common
