#include "common/linear/row_space.hpp"

#include "common/linalg/cholesky.hpp"
#include "common/linalg/matrix_products.hpp"

namespace melon::common {
namespace {

// In X Xᵀ, small columns would be lost in the rounding error of large ones. Columns are therefore
// reduced in bands whose standard deviations differ by at most this factor.
constexpr double max_band_deviation_ratio = 1024;
constexpr double relative_pivot_threshold = 1e-13;  // Relative to the largest squared row norm.

struct ScaleBand {
  double max_deviation = 0;  // the band's columns are divided by this during the reduction
  std::vector<size_t> column_indices = {};
  std::optional<Cholesky> basis = {};  // nullopt if the band has too few columns to reduce

  size_t get_width() const { return basis ? basis->get_rank() : column_indices.size(); }
};

class RowSpace {
 public:
  RowSpace(Context context, const Examples& examples, std::span<const double> column_scales)
      : context_(context), x_(examples.x), moments_(compute_column_moments(context, examples)) {
    column_scales_.assign_range(column_scales);
    column_scales_.resize(x_.column_count, 1);
    build_bands();
    for (ScaleBand& band : bands_) {
      if (band.column_indices.size() > x_.row_count) band.basis = compute_basis(band);
    }
  }

  Matrix compute_coordinates() const {
    size_t total_width = 0;
    for (const ScaleBand& band : bands_) total_width += band.get_width();
    Matrix reduced(x_.row_count, total_width);
    size_t offset = 0;
    for (const ScaleBand& band : bands_) {
      const MatrixView band_block = reduced.get_view().slice_columns(offset, band.get_width());
      offset += band.get_width();
      if (!band.basis) {
        load_centered_columns(band.column_indices, 1, band_block);
        continue;
      }
      band.basis->write_factor(band_block);
      for (size_t j = 0; j < band_block.column_count; ++j) {
        scale_in_place(band.max_deviation, band_block.get_column(j));
      }
    }
    return reduced;
  }

  LinearModel expand_model(const LinearModel& reduced) const {
    LinearModel model = LinearModel::make_zero(x_.column_count, reduced.get_output_count());
    for (size_t j = 0; j < x_.column_count; ++j) model.center[j] = moments_[j].mean;
    for (size_t k = 0; k < model.get_output_count(); ++k) {
      model.intercepts[k] = reduced.get_weight_vector(k).intercept.value_or(0);
    }
    size_t offset = 0;
    for (const ScaleBand& band : bands_) {
      const ConstMatrixView band_block =
          reduced.weights.get_view().slice_rows(offset, band.get_width());
      offset += band.get_width();
      if (band.basis) {
        expand_band_weights(band, *band.basis, band_block, model.weights);
      } else {
        scatter_weights(band_block, band.column_indices, model.weights);
      }
    }
    return model;
  }

 private:
  // Constant columns belong to no band and get weight 0.
  void build_bands() {
    const auto get_scaled_deviation = [&](size_t j) {
      return moments_[j].standard_deviation * column_scales_[j];
    };
    std::vector<size_t> unassigned_columns;
    for (size_t j = 0; j < x_.column_count; ++j) {
      if (get_scaled_deviation(j) > 0) unassigned_columns.push_back(j);
    }
    while (!unassigned_columns.empty()) {
      ScaleBand& band = bands_.emplace_back();
      for (const size_t j : unassigned_columns)
        band.max_deviation = std::max(band.max_deviation, get_scaled_deviation(j));
      const auto is_in_band = [&](size_t j) {
        return get_scaled_deviation(j) * max_band_deviation_ratio >= band.max_deviation;
      };
      std::ranges::copy_if(unassigned_columns, std::back_inserter(band.column_indices), is_in_band);
      std::erase_if(unassigned_columns, is_in_band);
    }
  }

  MatrixView load_centered_columns(std::span<const size_t> column_indices, double deviation,
                                   MatrixView output) const {
    for (size_t c = 0; c < column_indices.size(); ++c) {
      const size_t j = column_indices[c];
      center_and_scale(x_.get_column(j), moments_[j].mean, column_scales_[j] / deviation,
                       output.get_column(c));
    }
    return output;
  }

  MatrixView load_centered_columns(const ScaleBand& band, Block block) const {
    return load_centered_columns(
        block.get_slice(band.column_indices), band.max_deviation,
        block.scratch.features.get_scratch_view(x_.row_count, block.count));
  }

  Cholesky compute_basis(const ScaleBand& band) const {
    const size_t row_count = x_.row_count;
    context_.check_memory(16.0 * row_count * row_count, "the Gram matrix of the rows");
    Matrix gram_matrix =
        sum_over_blocks(context_, band.column_indices.size(), row_count * row_count / 2, row_count,
                        row_count, [&](Block block, MatrixView sums) {
                          const MatrixView z = load_centered_columns(band, block);
                          add_outer_product_lower(context_, z, z, sums);
                        });
    double max_squared_norm = 0;
    for (size_t i = 0; i < row_count; ++i)
      max_squared_norm = std::max(max_squared_norm, gram_matrix(i, i));
    return {context_, std::move(gram_matrix),
            std::vector(row_count, relative_pivot_threshold * max_squared_norm)};
  }

  // w = Xᵀ α, where Lᵀ α = v.
  void expand_band_weights(const ScaleBand& band, const Cholesky& basis, ConstMatrixView v,
                           MatrixView weights) const {
    Matrix alpha(x_.row_count, v.column_count);
    for (size_t k = 0; k < v.column_count; ++k)
      basis.solve_transposed(v.get_column(k), alpha.get_column(k));
    for_each_block(context_, band.column_indices.size(), x_.row_count * (v.column_count + 8),
                   [&](Block block) {
                     Matrix band_block(block.count, v.column_count);
                     add_inner_product(context_, load_centered_columns(band, block), {}, alpha,
                                       band_block);
                     scatter_weights(band_block, block.get_slice(band.column_indices), weights);
                   });
  }

  void scatter_weights(ConstMatrixView band_block, std::span<const size_t> column_indices,
                       MatrixView weights) const {
    for (size_t k = 0; k < band_block.column_count; ++k) {
      for (size_t c = 0; c < column_indices.size(); ++c) {
        weights(column_indices[c], k) = column_scales_[column_indices[c]] * band_block(c, k);
      }
    }
  }

  Context context_;
  ConstMatrixView x_;
  std::vector<Moments> moments_;
  std::vector<double> column_scales_;
  std::vector<ScaleBand> bands_;
};

}  // namespace

LinearModel solve_in_row_space(Context context, const Examples& examples, const LinearSolver& solve,
                               std::span<const double> column_scales) {
  if (!is_wide(examples)) return solve(examples);
  const RowSpace row_space(context, examples, column_scales);
  const Matrix coordinates = row_space.compute_coordinates();
  return row_space.expand_model(solve({coordinates, examples.targets, examples.sample_weights}));
}

}  // namespace melon::common
