#include "smoothed_hinge.hpp"

#include <cmath>
#include <melon/parameters.hpp>

#include "common/linalg/cholesky.hpp"

namespace melon::linear_svm {

SmoothedHinge::SmoothedHinge(Context context, const DesignMatrix& design,
                             std::span<const double> coefficients,
                             std::vector<double> proximal_centers, double smoothing_width)
    : context_(context),
      design_(design),
      v_(design.get_column_count()),
      margin_violations_(design.get_row_count(), 1),
      alphas_(design.get_row_count()),
      margin_slopes_(design.get_row_count()),
      sums_(context, design) {
  restart(coefficients, std::move(proximal_centers), smoothing_width);
}

void SmoothedHinge::restart(std::span<const double> coefficients,
                            std::vector<double> proximal_centers, double smoothing_width) {
  proximal_centers_ = std::move(proximal_centers);
  smoothing_width_ = smoothing_width;
  direction_.assign_range(coefficients);
  add_scaled(-1, v_, direction_);
  const bool has_moved = dot(direction_, direction_) > 0;
  if (has_moved) compute_margin_slopes();
  apply_step(has_moved ? 1 : 0);
}

double SmoothedHinge::compute_newton_direction() {
  constexpr double damping = 1e-15;  // keeps the Hessian invertible
  std::vector<double> negative_gradient = sums_.get_weighted_row_sum();
  Matrix hessian = sums_.get_free_gram();
  scale_in_place(1 / smoothing_width_, hessian.get_elements());
  for (size_t j = 0; j < v_.size(); ++j) {
    negative_gradient[j] -= 2 * design_.get_penalties()[j] * v_[j];
    hessian(j, j) += 2 * design_.get_penalties()[j] + damping * (hessian(j, j) + 1);
  }
  direction_ = negative_gradient;
  Cholesky(context_, std::move(hessian), 0.0).solve(direction_);
  return dot(negative_gradient, direction_);
}

void SmoothedHinge::take_step(double squared_decrement) {
  compute_margin_slopes();
  apply_step(find_step_length(squared_decrement));
}

double SmoothedHinge::compute_penalty_product(std::span<const double> a,
                                              std::span<const double> b) const {
  double sum = 0;
  for (size_t j = 0; j < a.size(); ++j) sum += design_.get_penalties()[j] * a[j] * b[j];
  return sum;
}

HingeBlock SmoothedHinge::get_hinge_block(Block block) {
  return {block.get_slice(design_.get_examples().sample_weights),
          block.get_slice(proximal_centers_),
          block.get_slice(margin_slopes_),
          block.get_slice(margin_violations_),
          block.get_slice(alphas_),
          smoothing_width_};
}

void SmoothedHinge::compute_margin_slopes() {
  for_each_block(
      context_, design_.get_row_count(), design_.estimate_row_cost(1, 0), [&](Block block) {
        const std::span<double> margin_slopes = block.get_slice(margin_slopes_);
        const std::span<const double> labels = block.get_slice(design_.get_examples().targets);
        std::ranges::fill(margin_slopes, 0);
        DesignBlock(context_, design_, block)
            .add_scores(to_row_view(direction_), to_column_view(margin_slopes));
        for (size_t i = 0; i < block.count; ++i) margin_slopes[i] *= labels[i];
      });
}

// Adds step_length × direction_ to v_ and updates all derived state.
void SmoothedHinge::apply_step(double step_length) {
  add_scaled(step_length, direction_, v_);
  const Matrix sum = sum_over_blocks(
      context_, design_.get_row_count(), 40, 2, 1, [&](Block block, MatrixView sums) {
        apply_step_to_block(get_hinge_block(block), step_length, sums.get_column(0));
      });
  hinge_loss_ = sum(0, 0);
  duality_gap_ = sum(1, 0);
  sums_.update(alphas_);
}

// The derivatives of the smoothed loss at `step_length` along the direction. The slope at 0 is
// −squared_decrement.
SmoothedHinge::Derivatives SmoothedHinge::compute_line_derivatives(double step_length,
                                                                   double squared_decrement) {
  const Matrix sum = sum_over_blocks(
      context_, design_.get_row_count(), 40, 2, 1, [&](Block block, MatrixView sums) {
        add_line_derivatives(get_hinge_block(block), step_length, sums.get_column(0));
      });
  const double penalty = 2 * compute_penalty_product(direction_, direction_);
  return {sum(0, 0) + step_length * penalty - squared_decrement, sum(1, 0) + penalty};
}

// The slope is an increasing piecewise linear function of the step length. Its root is found by
// Newton's method, safeguarded by the bracket [low, high].
double SmoothedHinge::find_step_length(double squared_decrement) {
  constexpr int max_trial_count = 60;
  double low = 0;
  double high = unbounded;
  double step_length = 1;
  for (int trial = 0; trial < max_trial_count; ++trial) {
    const auto [slope, curvature] = compute_line_derivatives(step_length, squared_decrement);
    if (std::abs(slope) <= 0.01 * squared_decrement) return step_length;
    (slope < 0 ? low : high) = step_length;
    const double newton_length = step_length - slope / curvature;
    const double fallback_length = low > 0 ? std::min(std::sqrt(low * high), 4 * low) : high / 8;
    step_length = newton_length > low && newton_length < high ? newton_length : fallback_length;
  }
  return low;
}

}  // namespace melon::linear_svm
