#include "hinge_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linear_svm/hinge_kernels.cpp"
#include <hwy/foreach_target.h>

#include "common/linalg/simd_loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace melon::linear_svm::HWY_NAMESPACE {
namespace {

using namespace common::HWY_NAMESPACE;

template <class Tag>
HWY_INLINE auto compute_margin_violation(Tag tag, const HingeBlock& rows, size_t i,
                                         double step_length) {
  return hn::NegMulAdd(hn::Set(tag, step_length), hn::LoadU(tag, &rows.margin_slopes[i]),
                       hn::LoadU(tag, &rows.margin_violations[i]));
}

// The multiplier at `step_length` along the direction, before clamping to [0, 1].
template <class Tag>
HWY_INLINE auto compute_unclamped_alpha(Tag tag, const HingeBlock& rows, size_t i,
                                        double step_length) {
  return hn::MulAdd(compute_margin_violation(tag, rows, i, step_length),
                    hn::Set(tag, 1 / rows.smoothing_width),
                    hn::LoadU(tag, &rows.proximal_centers[i]));
}

template <class Tag>
HWY_INLINE auto clamp_alpha(Tag tag, hn::Vec<Tag> unclamped_alpha) {
  return hn::Clamp(unclamped_alpha, hn::Zero(tag), hn::Set(tag, 1));
}

template <class Tag>
HWY_INLINE auto is_free(Tag tag, const double* alphas) {
  const auto alpha = hn::LoadU(tag, alphas);
  return hn::And(hn::Gt(alpha, hn::Zero(tag)), hn::Lt(alpha, hn::Set(tag, 1)));
}

void apply_step_to_block(HingeBlock rows, double step_length, std::span<double> sums) {
  const size_t row_count = rows.sample_weights.size();
  for_each_vector(row_count, [=](auto tag, size_t i) HWY_ATTR {
    hn::StoreU(clamp_alpha(tag, compute_unclamped_alpha(tag, rows, i, step_length)), tag,
               &rows.alphas[i]);
    hn::StoreU(compute_margin_violation(tag, rows, i, step_length), tag,
               &rows.margin_violations[i]);
  });
  sums[0] += sum_over_vectors(row_count, [=](auto tag, size_t i) HWY_ATTR {
    const auto hinge = hn::Max(hn::LoadU(tag, &rows.margin_violations[i]), hn::Zero(tag));
    return hn::Mul(hn::LoadU(tag, &rows.sample_weights[i]), hinge);
  });
  sums[1] += sum_over_vectors(row_count, [=](auto tag, size_t i) HWY_ATTR {
    const auto u = hn::LoadU(tag, &rows.margin_violations[i]);
    const auto duality_gap =
        hn::NegMulAdd(hn::LoadU(tag, &rows.alphas[i]), u, hn::Max(u, hn::Zero(tag)));
    return hn::Mul(hn::LoadU(tag, &rows.sample_weights[i]), duality_gap);
  });
}

void add_line_derivatives(HingeBlock rows, double step_length, std::span<double> sums) {
  const size_t row_count = rows.sample_weights.size();
  sums[0] += sum_over_vectors(row_count, [=](auto tag, size_t i) HWY_ATTR {
    const auto alpha = clamp_alpha(tag, compute_unclamped_alpha(tag, rows, i, step_length));
    const auto weighted_slope =
        hn::Mul(hn::LoadU(tag, &rows.sample_weights[i]), hn::LoadU(tag, &rows.margin_slopes[i]));
    return hn::Mul(weighted_slope, hn::Sub(hn::LoadU(tag, &rows.alphas[i]), alpha));
  });
  const double squared_slope_sum = sum_over_vectors(row_count, [=](auto tag, size_t i) HWY_ATTR {
    const auto unclamped_alpha = compute_unclamped_alpha(tag, rows, i, step_length);
    const auto margin_slope = hn::LoadU(tag, &rows.margin_slopes[i]);
    return hn::IfThenElseZero(
        hn::Eq(clamp_alpha(tag, unclamped_alpha), unclamped_alpha),
        hn::Mul(hn::Mul(hn::LoadU(tag, &rows.sample_weights[i]), margin_slope), margin_slope));
  });
  sums[1] += squared_slope_sum / rows.smoothing_width;
}

void count_free_multipliers(std::span<const double> alphas, std::span<const double> old_alphas,
                            std::span<double> sums) {
  sums[0] += sum_over_vectors(alphas.size(), [=](auto tag, size_t i) HWY_ATTR {
    return hn::IfThenElseZero(is_free(tag, &alphas[i]), hn::Set(tag, 1));
  });
  sums[1] += sum_over_vectors(alphas.size(), [=](auto tag, size_t i) HWY_ATTR {
    const auto has_changed = hn::Xor(is_free(tag, &alphas[i]), is_free(tag, &old_alphas[i]));
    return hn::IfThenElseZero(has_changed, hn::Set(tag, 1));
  });
}

}  // namespace
}  // namespace melon::linear_svm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::linear_svm {

HWY_EXPORT(apply_step_to_block);
void apply_step_to_block(const HingeBlock& rows, double step_length, std::span<double> sums) {
  HWY_DYNAMIC_DISPATCH(apply_step_to_block)(rows, step_length, sums);
}

HWY_EXPORT(add_line_derivatives);
void add_line_derivatives(const HingeBlock& rows, double step_length, std::span<double> sums) {
  HWY_DYNAMIC_DISPATCH(add_line_derivatives)(rows, step_length, sums);
}

HWY_EXPORT(count_free_multipliers);
void count_free_multipliers(std::span<const double> alphas, std::span<const double> old_alphas,
                            std::span<double> sums) {
  HWY_DYNAMIC_DISPATCH(count_free_multipliers)(alphas, old_alphas, sums);
}

}  // namespace melon::linear_svm
#endif
