#include "common/linear/float_design_matrix.hpp"

#include <cmath>

#include "common/linalg/matrix_products.hpp"

namespace melon::common {
namespace {

constexpr size_t floats_per_cache_line = 16;
constexpr size_t max_chunk_element_count = 1 << 16;

}  // namespace

FloatDesignMatrix::FloatDesignMatrix(Context context, const DesignMatrix& design,
                                     std::span<const double> column_factors)
    : context_(context),
      sample_weights_(design.get_examples().sample_weights),
      column_count_(design.get_column_count()),
      squared_norms_(design.get_row_count()) {
  context.check_memory(4.0 * design.get_row_count() * column_count_,
                       "a single-precision copy of the table");
  rows_ = FloatMatrix::make_uninitialized(
      (column_count_ + floats_per_cache_line - 1) / floats_per_cache_line * floats_per_cache_line,
      design.get_row_count());
  const ConstMatrixView x = design.get_examples().x;
  std::vector<double> scales(x.column_count);
  for (size_t j = 0; j < x.column_count; ++j)
    scales[j] = design.get_scales()[j] * column_factors[j];
  for_each_block(context, x.row_count, 30 * get_padded_width(), [&](Block block) {
    const FloatMatrixView rows = rows_.get_view().slice_columns(block.first, block.count);
    center_and_scale_transposed(x.slice_rows(block.first, block.count), design.get_centers(),
                                scales, block.scratch.features, rows);
    for (size_t i = 0; i < block.count; ++i) {
      std::fill(rows.get_column(i).begin() + x.column_count, rows.get_column(i).end(), 0);
      rows(x.column_count, i) = static_cast<float>(column_factors.back());
      squared_norms_[block.first + i] = dot(rows.get_column(i), rows.get_column(i));
    }
  });
}

void FloatDesignMatrix::add_gradient(
    Block block, ConstFloatMatrixView coefficients,
    const std::function<void(size_t, MatrixView)>& convert_to_gradients, MatrixView sums) const {
  constexpr double min_score_gradient = 1e-25;  // denormals are slow
  const size_t output_count = sums.row_count;
  const size_t chunk_row_count =
      std::max<size_t>(max_chunk_element_count / get_padded_width() / floats_per_cache_line, 1) *
      floats_per_cache_line;
  FloatMatrix gradient(get_padded_width(), output_count);
  FloatMatrix scratch;
  for (size_t first_row = block.first, end_row = first_row + block.count; first_row < end_row;
       first_row += chunk_row_count) {
    const ConstFloatMatrixView rows =
        rows_.get_view().slice_columns(first_row, std::min(chunk_row_count, end_row - first_row));
    const FloatMatrixView float_scores =
        scratch.get_zeroed_scratch_view(rows.column_count, output_count);
    add_inner_product(context_, rows, coefficients, float_scores);
    const MatrixView scores =
        block.scratch.scores.get_scratch_view(float_scores.row_count, output_count);
    copy_elements(float_scores, scores);
    convert_to_gradients(first_row, scores);
    for (size_t k = 0; k < output_count; ++k) {
      for (size_t i = 0; i < float_scores.row_count; ++i) {
        const double score_gradient = sample_weights_[first_row + i] * scores(i, k);
        float_scores(i, k) =
            std::abs(score_gradient) > min_score_gradient ? static_cast<float>(score_gradient) : 0;
      }
    }
    add_product(context_, rows, float_scores, gradient);
  }
  add_transposed(gradient.get_view(), sums);
}

// Systematic sampling in proportion to each row's contribution to the trace, sample weight × weight
// × ‖z‖². A row that contributes at least `sampling_interval` is always included. Smaller
// contributions accumulate, and the row that completes an interval is scaled to represent all of
// it.
Matrix FloatDesignMatrix::estimate_gram_matrix(std::span<const double> weights,
                                               size_t max_sample_size) const {
  const auto get_trace_contribution = [&](size_t i) {
    return sample_weights_[i] * weights[i] * squared_norms_[i];
  };
  double total_trace = 0;
  for (size_t i = 0; i < weights.size(); ++i) total_trace += get_trace_contribution(i);
  const double sampling_interval = total_trace / static_cast<double>(max_sample_size);

  FloatMatrix sums(get_padded_width(), get_padded_width());
  FloatMatrix sampled_rows(get_padded_width(), block_size);
  size_t sampled_row_count = 0;
  const auto flush_sampled_rows = [&] {
    const ConstFloatMatrixView z =
        sampled_rows.get_view().slice_columns(0, std::exchange(sampled_row_count, 0));
    add_outer_product_lower(context_, z, z, sums);
  };
  double accumulated_trace = 0;
  for (size_t i = 0; i < weights.size(); ++i) {
    if (get_trace_contribution(i) < sampling_interval) {
      accumulated_trace += get_trace_contribution(i);
      if (accumulated_trace < sampling_interval) continue;
      accumulated_trace -= sampling_interval;
    }
    const auto factor = static_cast<float>(
        std::sqrt(std::max(get_trace_contribution(i), sampling_interval) / squared_norms_[i]));
    std::ranges::transform(get_row(i), &sampled_rows(0, sampled_row_count),
                           [=](float z) { return factor * z; });
    if (++sampled_row_count == block_size) flush_sampled_rows();
  }
  flush_sampled_rows();
  return Matrix::make_copy(
      sums.get_view().slice_rows(0, column_count_).slice_columns(0, column_count_));
}

}  // namespace melon::common
