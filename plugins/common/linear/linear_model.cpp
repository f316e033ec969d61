#include "common/linear/linear_model.hpp"

#include <cmath>

#include "common/linalg/losses.hpp"
#include "common/linalg/matrix_products.hpp"
#include "common/linalg/vector_operations.hpp"
#include "common/statistics/classes.hpp"

namespace melon::common {
namespace {

size_t estimate_row_cost(const LinearModel& model) {
  return model.center.size() * (model.get_output_count() + 8);
}

}  // namespace

void fill_with_intercepts(MatrixView scores, std::span<const double> intercepts) {
  for (size_t k = 0; k < scores.column_count; ++k)
    std::fill_n(&scores(0, k), scores.row_count, intercepts[k]);
}

void LinearModel::compute_scores(Context context, ConstMatrixView x, Matrix& scratch,
                                 MatrixView scores) const {
  fill_with_intercepts(scores, intercepts);
  for (size_t first_column = 0; first_column < x.column_count; first_column += block_size) {
    const MatrixView centered =
        scratch.get_scratch_view(x.row_count, std::min(block_size, x.column_count - first_column));
    center_and_scale(x.slice_columns(first_column, centered.column_count),
                     std::span(center).subspan(first_column), {}, centered);
    add_product(context, centered,
                weights.get_view().slice_rows(first_column, centered.column_count), scores);
  }
}

void LinearModel::compute_table_scores(Context context, Table table,
                                       std::span<double> output) const {
  const MatrixView scores{output.data(), table.rows(), get_output_count()};
  for_each_block(context, table.rows(), estimate_row_cost(*this), [&](Block block) {
    compute_scores(context, to_matrix_view(table).slice_rows(block.first, block.count),
                   block.scratch.features, scores.slice_rows(block.first, block.count));
  });
}

WeightVector LinearModel::get_weight_vector(size_t k) const {
  return {.intercept = intercepts[k] - dot(center, weights.get_column(k)),
          .values = weights.get_column(k)};
}

void LinearModel::check_loaded(size_t column_count, size_t expected_output_count) const {
  require_intact(center.size() == column_count && weights.get_row_count() == column_count &&
                 get_output_count() == expected_output_count &&
                 weights.get_column_count() == expected_output_count);
}

void normalize_signs(LinearModel& model) {
  // The earlier column wins a near tie, so that rounding errors cannot choose the sign.
  constexpr double tie_tolerance = 1e-9;
  for (size_t k = 0; k < model.get_output_count(); ++k) {
    const std::span<double> weights = model.weights.get_column(k);
    double dominant_weight = 0;
    for (const double weight : weights) {
      if (std::abs(weight) > std::abs(dominant_weight) * (1 + tie_tolerance))
        dominant_weight = weight;
    }
    if (dominant_weight >= 0) continue;
    scale_in_place(-1, weights);
    model.intercepts[k] = -model.intercepts[k];
  }
}

std::vector<Column> make_numbered_columns(const std::string& prefix, size_t column_count) {
  std::vector<Column> columns(column_count);
  for (size_t k = 0; k < column_count; ++k) columns[k].name = prefix + std::to_string(k + 1);
  return columns;
}

ClassScoreMapping::ClassScoreMapping(const Training& training)
    : class_codes_(find_present_classes(training)) {
  if (training.problem.classes == 2 && training.problem.positive == 0) class_codes_ = {1, 0};
}

void ClassScoreMapping::predict(Context context, size_t cost_per_row,
                                const std::function<void(Block, MatrixView)>& compute_block_scores,
                                Prediction prediction) const {
  const size_t class_count = class_codes_.size();
  std::ranges::fill(prediction.scores, 0);
  for_each_block(
      context, prediction.values.size(), cost_per_row + 40 * class_count, [&](Block block) {
        Matrix scores(block.count, class_count);
        compute_block_scores(block, scores.get_view().slice_columns(
                                        class_count - get_output_count(), get_output_count()));
        apply_softmax(scores.get_elements(), block.count);
        for (size_t k = 0; k < class_count && !prediction.scores.empty(); ++k) {
          std::copy_n(&scores(0, k), block.count, &prediction.score(block.first, class_codes_[k]));
        }
        // Ties go to the lower class code, so two reversed classes are swapped back into code
        // order.
        const bool is_reversed = class_codes_[0] > class_codes_[1];
        if (is_reversed) std::swap_ranges(&scores(0, 0), &scores(0, 1), &scores(0, 1));
        compute_argmax_classes(scores.get_elements(), block.get_slice(prediction.values));
        if (is_reversed) return;
        for (double& value : block.get_slice(prediction.values)) {
          value = static_cast<double>(class_codes_[static_cast<size_t>(value)]);
        }
      });
}

void ClassScoreMapping::predict(Context context, const LinearModel& model, Table table,
                                Prediction prediction) const {
  const auto compute_block_scores = [&](Block block, MatrixView scores) {
    model.compute_scores(context, to_matrix_view(table).slice_rows(block.first, block.count),
                         block.scratch.features, scores);
  };
  predict(context, estimate_row_cost(model), compute_block_scores, prediction);
}

void ClassScoreMapping::describe(const LinearModel& model, Description& description) const {
  for (size_t k = 0; k < get_output_count(); ++k) {
    WeightVector weights = model.get_weight_vector(k);
    weights.of_class = class_codes_[class_codes_.size() - get_output_count() + k];
    description.weights(weights);
  }
}

void ClassScoreMapping::check_loaded(const Problem& problem) const {
  require_intact(class_codes_.size() >= 2);
  for (const size_t code : class_codes_) require_intact(code < problem.classes);
}

}  // namespace melon::common
