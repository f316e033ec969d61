// The design matrix Z of the exact solvers: the table's columns, centered and scaled, followed by a
// column of ones for the intercept. A dense Z is materialized one block at a time.
//
// Coefficients v of Z correspond to weights w = scale × v, and λ‖w‖² becomes Σ penalty × v². The
// problem is equivalent, but column offsets and scales no longer affect numerical accuracy.
#pragma once

#include "common/linear/examples.hpp"
#include "common/linear/linear_model.hpp"
#include "common/linear/sparse_matrix.hpp"

namespace melon::common {

class DesignMatrix {
 public:
  DesignMatrix(Context context, const Examples& examples, double lambda);
  // Stores Z as sparse rows. Columns are centered on their base values instead of their means, and
  // the intercept absorbs the difference.
  DesignMatrix(const SparseColumns& sparse_columns, const Examples& examples, double lambda);

  // A copy with the same centers, scales and penalties but other rows. For dense designs only.
  DesignMatrix copy_with_examples(const Examples& examples) const {
    DesignMatrix copy = *this;
    copy.examples_ = examples;
    return copy;
  }

  const Examples& get_examples() const { return examples_; }
  double get_lambda() const { return lambda_; }
  const std::optional<SparseRows>& get_sparse_rows() const { return sparse_; }
  size_t get_row_count() const { return examples_.x.row_count; }
  size_t get_column_count() const { return examples_.x.column_count + 1; }
  std::span<const double> get_centers() const { return centers_; }
  std::span<const double> get_scales() const { return scales_; }        // 0 for a constant column
  std::span<const double> get_penalties() const { return penalties_; }  // 0 for the intercept

  // Returns the block's rows of Z, stored in block.scratch. If `row_indices` is not empty, `block`
  // is a range of that list.
  MatrixView load_block(Block block, std::span<const size_t> row_indices = {}) const;
  // The means of the columns of Z, excluding the intercept column. All 0 for a dense design.
  std::span<const double> get_means() const { return means_; }

  // True if there are enough columns to make Hessians expensive, and every penalty is large enough
  // for first-order or single-precision steps to approach the optimum.
  bool is_suitable_for_first_order() const;

  // The approximate multiplications per row to compute Z B and Zᵀ S with `output_count` columns,
  // plus `gram_count` products ZᵀZ.
  size_t estimate_row_cost(size_t output_count, size_t gram_count) const;

  // Converts coefficients of Z (one column per score) to a model of the original columns.
  LinearModel to_linear_model(ConstMatrixView coefficients) const;

 private:
  void add_column(double center, const Moments& moments);

  Examples examples_;
  double lambda_;
  std::vector<double> centers_, scales_, penalties_, means_;
  std::optional<SparseRows> sparse_;
};

// A block of rows of Z, dense or sparse, and its matrix products. Here `coefficients` and `sums`
// have one row per output, so that the values for one sparse entry are contiguous.
class DesignBlock {
 public:
  DesignBlock(Context context, const DesignMatrix& design, Block block,
              std::span<const size_t> row_indices = {});

  // scores += Z coefficientsᵀ.
  void add_scores(ConstMatrixView coefficients, MatrixView scores) const;
  // sums += factorsᵀ diag(weights) Z.
  void add_weighted_row_sums(std::span<const double> weights, ConstMatrixView factors,
                             MatrixView sums) const;
  // The lower triangle of sums += Zᵀ diag(weights) Z.
  void add_weighted_gram(std::span<const double> weights, MatrixView sums) const;

 private:
  Context context_;
  MatrixView dense_;
  std::vector<SparseVector> sparse_;
};

}  // namespace melon::common
