// SIMD kernels that the method of multipliers runs on a block of rows.
#pragma once

#include <span>

namespace melon::linear_svm {

// See smoothed_hinge.hpp for the definitions of these quantities.
struct HingeBlock {
  std::span<const double> sample_weights, proximal_centers, margin_slopes;
  std::span<double> margin_violations, alphas;
  double smoothing_width = 0;
};

// Updates the margin violations and the multipliers for a step of `step_length`. Adds the hinge
// loss to sums[0] and the duality gap to sums[1].
void apply_step_to_block(const HingeBlock& rows, double step_length, std::span<double> sums);

// Adds to sums[0] the increase in the directional derivative of the smoothed loss between 0 and
// `step_length`, and to sums[1] the second derivative at `step_length`.
void add_line_derivatives(const HingeBlock& rows, double step_length, std::span<double> sums);

// Adds to sums[0] the count of free multipliers (0 < α < 1), and to sums[1] the count that entered
// or left the free set since `old_alphas`.
void count_free_multipliers(std::span<const double> alphas, std::span<const double> old_alphas,
                            std::span<double> sums);

}  // namespace melon::linear_svm
