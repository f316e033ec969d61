// The inner problem of the method of multipliers (augmented Lagrangian method).
//
// A row with margin violation u = 1 − y z·v has hinge loss max α u over α in [0, 1]. Subtracting
// the proximal term h (α − a)² / 2, with proximal center a, smooths the hinge over a width h. The
// maximizing multiplier is then
//
//   α = clamp(a + u / h, 0, 1).
//
// The smoothed problem is piecewise quadratic, and only the free rows (0 < α < 1) contribute to its
// Hessian, so Newton's method solves it in a few cheap steps.
#pragma once

#include "hinge_kernels.hpp"
#include "newton_sums.hpp"

namespace melon::linear_svm {

class SmoothedHinge {
 public:
  SmoothedHinge(Context context, const DesignMatrix& design, std::span<const double> coefficients,
                std::vector<double> proximal_centers, double smoothing_width);

  const DesignMatrix& get_design() const { return design_; }
  std::span<const double> get_coefficients() const { return v_; }
  std::span<const double> get_direction() const { return direction_; }
  std::span<const double> get_margin_violations() const { return margin_violations_; }
  const std::vector<double>& get_alphas() const { return alphas_; }
  double get_smoothing_width() const { return smoothing_width_; }
  // The unsmoothed SVM objective, and its duality gap Σ sample_weight × (max(0, u) − α u).
  double get_loss() const { return hinge_loss_ + compute_penalty_product(v_, v_); }
  double get_duality_gap() const { return duality_gap_; }

  // Computes the Newton direction. Returns the squared Newton decrement, which is twice the
  // predicted decrease of the smoothed loss.
  double compute_newton_direction();
  // Minimizes the smoothed loss along the direction by line search.
  void take_step(double squared_decrement);
  void restart(std::span<const double> coefficients, std::vector<double> proximal_centers,
               double smoothing_width);

 private:
  struct Derivatives {
    double slope, curvature;
  };

  double compute_penalty_product(std::span<const double> a, std::span<const double> b) const;
  HingeBlock get_hinge_block(Block block);
  void compute_margin_slopes();
  void apply_step(double step_length);
  Derivatives compute_line_derivatives(double step_length, double squared_decrement);
  double find_step_length(double squared_decrement);

  Context context_;
  const DesignMatrix& design_;
  std::vector<double> v_, direction_;
  std::vector<double> margin_violations_, proximal_centers_, alphas_;
  // y z·direction: the rate at which each margin violation decreases.
  std::vector<double> margin_slopes_;
  NewtonSums sums_;
  double smoothing_width_ = 0;
  double hinge_loss_ = 0;
  double duality_gap_ = 0;
};

}  // namespace melon::linear_svm
