#include "common/linear/design_matrix.hpp"

#include <cmath>

#include "common/linalg/matrix_products.hpp"

namespace melon::common {
namespace {

// Calls visit(first_output, accumulators) for groups of outputs small enough to fit in registers.
template <class Visit>
void for_each_output_group(size_t output_count, const Visit& visit) {
  size_t k = 0;
  for (; k + 8 <= output_count; k += 8) visit(k, std::array<double, 8>{});
  for (; k + 2 <= output_count; k += 2) visit(k, std::array<double, 2>{});
  if (k < output_count) visit(k, std::array<double, 1>{});
}

}  // namespace

DesignMatrix::DesignMatrix(Context context, const Examples& examples, double lambda)
    : examples_(examples), lambda_(lambda) {
  for (const Moments& moments : compute_column_moments(context, examples))
    add_column(moments.mean, moments);
  penalties_.push_back(0);
}

DesignMatrix::DesignMatrix(const SparseColumns& sparse_columns, const Examples& examples,
                           double lambda)
    : examples_(examples), lambda_(lambda) {
  for (size_t j = 0; j < sparse_columns.get_column_count(); ++j)
    add_column(sparse_columns.get_base_value(j),
               sparse_columns.compute_moments(j, examples.sample_weights));
  penalties_.push_back(0);
  sparse_.emplace(sparse_columns, get_row_count(), scales_);
}

// The scale includes λ, so a column's variance and penalty sum to 1 and neither can overflow.
void DesignMatrix::add_column(double center, const Moments& moments) {
  const double sqrt_lambda = std::sqrt(lambda_);
  const double scale =
      moments.standard_deviation > 0 ? 1 / std::hypot(moments.standard_deviation, sqrt_lambda) : 0;
  centers_.push_back(center);
  scales_.push_back(scale);
  means_.push_back((moments.mean - center) * scale);
  penalties_.push_back((sqrt_lambda * scale) * (sqrt_lambda * scale));
}

MatrixView DesignMatrix::load_block(Block block, std::span<const size_t> row_indices) const {
  const MatrixView z = block.scratch.features.get_scratch_view(block.count, get_column_count());
  ConstMatrixView x = z.slice_columns(0, get_column_count() - 1);
  if (row_indices.empty()) {
    x = examples_.x.slice_rows(block.first, block.count);
  } else {
    gather_rows(examples_.x, block.get_slice(row_indices), z);
  }
  center_and_scale(x, centers_, scales_, z);
  std::fill_n(&z(0, x.column_count), z.row_count, 1);
  return z;
}

bool DesignMatrix::is_suitable_for_first_order() const {
  constexpr size_t min_column_count = 64;
  constexpr double min_penalty = 1e-9;
  for (size_t j = 0; j + 1 < get_column_count(); ++j) {
    if (scales_[j] > 0 && penalties_[j] < min_penalty) return false;
  }
  return get_column_count() >= min_column_count;
}

size_t DesignMatrix::estimate_row_cost(size_t output_count, size_t gram_count) const {
  if (!sparse_)
    return get_column_count() * (8 + 2 * output_count + gram_count * (get_column_count() / 2 + 6));
  const size_t entry_count = sparse_->get_mean_entries_per_row() + 1;
  return entry_count * (40 + 8 * output_count + 20 * gram_count * (entry_count / 2 + 2));
}

LinearModel DesignMatrix::to_linear_model(ConstMatrixView coefficients) const {
  const size_t feature_count = get_column_count() - 1;
  LinearModel result = LinearModel::make_zero(feature_count, coefficients.column_count);
  result.center = centers_;
  for (size_t k = 0; k < coefficients.column_count; ++k) {
    for (size_t j = 0; j < feature_count; ++j)
      result.weights(j, k) = scales_[j] * coefficients(j, k);
    result.intercepts[k] = coefficients(feature_count, k);
  }
  return result;
}

DesignBlock::DesignBlock(Context context, const DesignMatrix& design, Block block,
                         std::span<const size_t> row_indices)
    : context_(context) {
  const std::optional<SparseRows>& sparse = design.get_sparse_rows();
  if (!sparse) {
    dense_ = design.load_block(block, row_indices);
    return;
  }
  sparse_.reserve(block.count);
  for (size_t i = block.first; i < block.first + block.count; ++i) {
    sparse_.push_back(sparse->get_row(row_indices.empty() ? i : row_indices[i]));
  }
}

void DesignBlock::add_scores(ConstMatrixView coefficients, MatrixView scores) const {
  if (sparse_.empty()) {
    add_outer_product(context_, dense_, coefficients, scores);
    return;
  }
  for_each_output_group(scores.column_count, [&](size_t first_output, auto accumulators) {
    for (size_t i = 0; i < sparse_.size(); ++i) {
      accumulators = {};
      for (const auto& [j, value] : sparse_[i]) {
        for (size_t k = 0; k < accumulators.size(); ++k)
          accumulators[k] += value * coefficients(first_output + k, j);
      }
      for (size_t k = 0; k < accumulators.size(); ++k)
        scores(i, first_output + k) += accumulators[k];
    }
  });
}

void DesignBlock::add_weighted_row_sums(std::span<const double> weights, ConstMatrixView factors,
                                        MatrixView sums) const {
  if (sparse_.empty()) {
    Matrix transposed_sums(sums.column_count, sums.row_count);
    add_inner_product(context_, dense_, weights, factors, transposed_sums);
    add_transposed(transposed_sums.get_view(), sums);
    return;
  }
  for_each_output_group(factors.column_count, [&](size_t first_output, auto accumulators) {
    for (size_t i = 0; i < sparse_.size(); ++i) {
      for (size_t k = 0; k < accumulators.size(); ++k)
        accumulators[k] = weights[i] * factors(i, first_output + k);
      for (const auto [j, value] : sparse_[i]) {
        for (size_t k = 0; k < accumulators.size(); ++k)
          sums(first_output + k, j) += value * accumulators[k];
      }
    }
  });
}

void DesignBlock::add_weighted_gram(std::span<const double> weights, MatrixView sums) const {
  if (sparse_.empty()) {
    add_gram_matrix(context_, dense_, weights, sums);
    return;
  }
  for (size_t i = 0; i < sparse_.size(); ++i) {
    for (auto remaining = sparse_[i]; !remaining.empty(); remaining = remaining.subspan(1)) {
      add_scaled(weights[i] * remaining[0].value, remaining, sums.get_column(remaining[0].index));
    }
  }
}

}  // namespace melon::common
