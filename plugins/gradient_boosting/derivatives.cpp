#include "gradient_boosting/derivatives.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/statistics/sum.hpp"

namespace melon::boosting {

double Quantization::compute_newton_step(GradientSums sums) const {
  const double curvature = std::max(get_hessian(sums) + lambda, min_hessian) / hessian_scale;
  return -static_cast<double>(sums.gradient) / gradient_scale / curvature;
}

Derivatives::Derivatives(const Rows& rows, bool has_class_targets, double lambda,
                         size_t min_samples_leaf)
    : is_classification(has_class_targets) {
  // A row's count is its rounded weight, at least 1. A count above min_samples_leaf has no effect.
  const auto max_row_count = static_cast<double>(std::min<size_t>(min_samples_leaf, 1024));
  double total_weight = 0;
  double weighted_row_count = 0;
  uint64_t total_count = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const double weight = rows.weight(i);
    const auto row_count =
        static_cast<int32_t>(weight > 0 ? std::clamp(weight + 0.5, 1.0, max_row_count) : 0);
    if (!rows.weights.empty()) counts.push_back(row_count);
    total_count += row_count;
    total_weight += weight;
    weighted_row_count += weight > 0 ? 1 : 0;
  }
  unit_weight = std::max(1.0, total_weight / weighted_row_count / 16);
  for (const double weight : rows.weights) weight_multipliers.push_back(weight / unit_weight);

  // Σ |g| is at most the total weight: for classification |r| ≤ 1, and for regression the mean of
  // r² starts at 1 and only decreases. Each row's g and h stay below 2^51, where doubles round
  // exactly.
  const double max_hessian_sum = is_classification ? total_weight / 4 : total_weight;
  quantization.count_bits = std::max(12, std::bit_width(total_count));
  quantization.gradient_scale = 0x1p50 / total_weight;
  quantization.hessian_scale = std::ldexp(1, 62 - quantization.count_bits) / max_hessian_sum;
  quantization.lambda = lambda * quantization.hessian_scale;
  quantization.min_hessian = std::max(
      1.0, 1e-3 * std::min(1.0, total_weight / weighted_row_count) * quantization.hessian_scale);
  quantization.min_count = static_cast<int64_t>(std::min<uint64_t>(min_samples_leaf, total_count));
}

// Σ w r² / Σ w h is the residual variance for regression, and near 1 for a calibrated classifier.
double Derivatives::compute_noise_gain(std::span<const float> residuals) const {
  const double* weights = weight_multipliers.empty() ? nullptr : weight_multipliers.data();
  auto compute_weighted_sum = [&](const auto& compute_term) {
    return common::compute_sum(residuals.size(), [&](size_t i) {
      return (weights != nullptr ? weights[i] : 1) * compute_term(std::abs(double{residuals[i]}));
    });
  };
  const double square_sum = compute_weighted_sum([](double r) { return r * r; });
  const double hessian_sum =
      compute_weighted_sum([&](double r) { return is_classification ? r * (1 - r) : 1; });
  if (hessian_sum == 0) return 0;
  return square_sum / hessian_sum * quantization.gradient_scale *
         (quantization.gradient_scale / quantization.hessian_scale);
}

}  // namespace melon::boosting
