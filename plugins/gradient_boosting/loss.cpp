#include "gradient_boosting/loss.hpp"

#include <algorithm>
#include <melon/archive.hpp>
#include <numeric>

#include "common/linalg/losses.hpp"
#include "common/statistics/classes.hpp"
#include "common/statistics/moments.hpp"
#include "common/statistics/sum.hpp"

namespace melon::boosting {
namespace {

constexpr size_t scores_per_block = 4096;

// Replaces each score with its residual / target_scale, and returns the weighted mean square.
double compute_squared_error(std::span<double> scores, std::span<const double> targets,
                             std::span<const double> weight_fractions, double target_scale) {
  for (size_t i = 0; i < scores.size(); ++i) {
    const double residual = (scores[i] - targets[i]) / target_scale;
    scores[i] = weight_fractions[i] > 0 ? residual : 0;
  }
  return common::compute_sum(scores.size(),
                             [&](size_t i) { return weight_fractions[i] * scores[i] * scores[i]; });
}

// Appends `block_row_count` rows of each column of `scores`, starting at `first_row`, to `block`.
void copy_rows(std::span<const double> scores, size_t row_count, size_t first_row,
               size_t block_row_count, std::vector<double>& block) {
  block.reserve(block.size() + scores.size() / row_count * block_row_count);
  for (size_t offset = first_row; offset < scores.size(); offset += row_count) {
    block.insert(block.end(), &scores[offset], &scores[offset] + block_row_count);
  }
}

}  // namespace

Loss::Loss(const Training& training) {
  if (training.problem.job == MELON_REGRESSION) {
    const common::Moments target_moments =
        common::compute_weighted_moments(training.targets, training.weights);
    initial_scores_ = {target_moments.mean};
    if (target_moments.standard_deviation > 0) target_scale_ = target_moments.standard_deviation;
    return;
  }
  classes_ = common::find_present_classes(training);
  const std::vector<double> class_weights = training.class_weights();
  for (const size_t k : classes_)
    initial_scores_.push_back(std::log(class_weights[k]) - std::log(class_weights[classes_[0]]));
  if (classes_.size() == 2) initial_scores_ = {initial_scores_[1]};
}

std::vector<double> Loss::make_initial_scores(size_t row_count) const {
  std::vector<double> scores;
  scores.reserve(row_count * get_output_count());
  for (const double initial_score : initial_scores_)
    scores.insert(scores.end(), row_count, initial_score);
  return scores;
}

// The result is column-major, with one column per entry of classes_. With two classes, the first
// has score 0.
std::vector<double> Loss::compute_probabilities(std::span<const double> scores, size_t first_row,
                                                size_t row_count) const {
  std::vector<double> block((classes_.size() - get_output_count()) * row_count);
  copy_rows(scores, scores.size() / get_output_count(), first_row, row_count, block);
  common::apply_softmax(block, row_count);
  return block;
}

LossTargets Loss::make_targets(const Rows& rows) const {
  LossTargets loss_targets{{rows.targets.begin(), rows.targets.end()},
                           std::vector<double>(rows.size())};
  std::vector<double> class_indices(is_classification() ? classes_.back() + 1 : 0, -1);
  for (size_t c = 0; c < classes_.size(); ++c) class_indices[classes_[c]] = static_cast<double>(c);
  double total_weight = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (is_classification()) {
      const double class_index =
          rows.label(i) < class_indices.size() ? class_indices[rows.label(i)] : -1;
      loss_targets.targets[i] = std::max(class_index, 0.0);
      if (class_index < 0) continue;
    }
    total_weight += loss_targets.weight_fractions[i] = rows.weight(i);
  }
  for (double& fraction : loss_targets.weight_fractions)
    fraction /= total_weight > 0 ? total_weight : 1;
  return loss_targets;
}

double Loss::compute_loss(Context context, const LossTargets& loss_targets,
                          std::span<const double> scores, std::span<float> residuals) const {
  const size_t row_count = loss_targets.targets.size();
  const size_t block_size = std::max<size_t>(128, scores_per_block / get_output_count() / 8 * 8);
  std::vector<double> losses(1 + row_count / block_size);
  context.parallel_blocks(row_count, block_size, [&](size_t first_row, size_t end_row) {
    const size_t block_row_count = end_row - first_row;
    std::vector<double> block;
    copy_rows(scores, row_count, first_row, block_row_count, block);
    const std::span targets(&loss_targets.targets[first_row], block_row_count);
    const std::span weight_fractions(&loss_targets.weight_fractions[first_row], block_row_count);
    losses[first_row / block_size] =
        is_classification()
            ? common::compute_log_loss({block.data(), block_row_count, get_output_count()}, targets,
                                       weight_fractions)
            : compute_squared_error(block, targets, weight_fractions, target_scale_);
    for (size_t output = 0; output < get_output_count() && !residuals.empty(); ++output) {
      std::copy_n(&block[output * block_row_count], block_row_count,
                  &residuals[output * row_count + first_row]);
    }
  });
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

void Loss::predict(Context context, std::span<const double> scores, Prediction prediction) const {
  if (!is_classification()) {
    std::ranges::copy(scores, prediction.values.begin());
    return;
  }
  std::ranges::fill(prediction.scores, 0);
  context.parallel_blocks(prediction.values.size(), 1024, [&](size_t first_row, size_t end_row) {
    const std::span<double> values = prediction.values.subspan(first_row, end_row - first_row);
    const std::vector<double> p = compute_probabilities(scores, first_row, values.size());
    common::compute_argmax_classes(p, values);
    for (double& value : values) value = static_cast<double>(classes_[static_cast<size_t>(value)]);
    for (size_t c = 0; c < classes_.size() && !prediction.scores.empty(); ++c) {
      std::copy_n(&p[c * values.size()], values.size(), &prediction.score(first_row, classes_[c]));
    }
  });
}

void Loss::check_loaded(const Problem& problem) const {
  require_intact(is_classification() == (problem.classes > 0) && classes_.size() != 1 &&
                 get_output_count() == (classes_.size() > 2 ? classes_.size() : 1));
  for (const size_t k : classes_) require_intact(k < problem.classes);
}

}  // namespace melon::boosting
