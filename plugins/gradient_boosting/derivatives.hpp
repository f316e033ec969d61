// The loss gradient g and Hessian h, quantized to integers. Their sums are exact: they do not
// depend on row order or thread count, and a child's histogram is exactly its parent's minus its
// sibling's.
#pragma once

#include <cstdint>
#include <melon/table.hpp>
#include <vector>

namespace melon::boosting {

// Σ g, Σ h and the row count in 16 bytes, so that one instruction adds a row to a bin.
struct alignas(16) GradientSums {
  int64_t gradient;
  int64_t packed;  // (Σ h << count_bits) + row count

  GradientSums& operator+=(GradientSums other) { return *this = *this + other; }
  friend GradientSums operator+(GradientSums a, GradientSums b) {
    return {a.gradient + b.gradient, a.packed + b.packed};
  }
  friend GradientSums operator-(GradientSums a, GradientSums b) {
    return {a.gradient - b.gradient, a.packed - b.packed};
  }
};

// The fixed-point scales and minimum leaf size of one fit. Hessians here are in quantized units.
struct Quantization {
  int count_bits = 0;
  double gradient_scale = 0;
  double hessian_scale = 0;
  double lambda = 0;
  double min_hessian = 0;
  int64_t min_count = 0;
  double noise_gain = 0;  // mean gain of a split on pure noise; recomputed for each tree

  int64_t get_count(GradientSums sums) const {
    return sums.packed & ((int64_t{1} << count_bits) - 1);
  }
  double get_hessian(GradientSums sums) const {
    return static_cast<double>(sums.packed >> count_bits);
  }
  bool is_valid_leaf(GradientSums sums) const {
    return get_count(sums) >= min_count && get_hessian(sums) >= min_hessian;
  }

  // Returns G² / (H + λ), which is proportional to the loss reduction of the Newton step.
  double compute_score(GradientSums sums) const {
    const auto gradient = static_cast<double>(sums.gradient);
    return gradient * gradient / (get_hessian(sums) + lambda);
  }
  // Returns -G / (H + λ).
  double compute_newton_step(GradientSums sums) const;
};

// Defines each row's GradientSums from its residual r: g = r, and h = 1 for regression or p(1 - p)
// for classification.
struct Derivatives {
  Derivatives(const Rows& rows, bool has_class_targets, double lambda, size_t min_samples_leaf);

  // Returns Quantization::noise_gain for a tree fitted to `residuals`.
  double compute_noise_gain(std::span<const float> residuals) const;

  bool is_classification;
  Quantization quantization;
  // A row is quantized at unit_weight and then multiplied, so that weight 2 is exactly equivalent
  // to a duplicated row.
  double unit_weight;
  std::vector<double> weight_multipliers;  // empty means all 1
  std::vector<int32_t> counts;             // empty means all 1
};

}  // namespace melon::boosting
