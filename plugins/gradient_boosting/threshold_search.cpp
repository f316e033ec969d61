#include "gradient_boosting/threshold_search.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gradient_boosting/threshold_search.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "common/tree/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace melon::boosting::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace simd = common::HWY_NAMESPACE;
using simd::Mask, simd::DoubleVector, simd::IntegerVector;
using simd::splat_double, simd::double_tag, simd::splat_integer, simd::integer_tag;

// The best threshold so far in each SIMD lane.
struct BestSplitsPerLane {
  DoubleVector score;
  IntegerVector bin, gradient, packed;

  HWY_INLINE BestSplitsPerLane()
      : score(splat_double(0)), bin(splat_integer(0)), gradient(bin), packed(bin) {}

  HWY_INLINE void update_best(DoubleVector new_score, int64_t new_bin, IntegerVector new_gradient,
                              IntegerVector new_packed) {
    const Mask is_better = hn::RebindMask(integer_tag, new_score > score);
    score = hn::Max(new_score, score);
    bin = hn::IfThenElse(is_better, splat_integer(new_bin), bin);
    gradient = hn::IfThenElse(is_better, new_gradient, gradient);
    packed = hn::IfThenElse(is_better, new_packed, packed);
  }

  HWY_INLINE void store(size_t lane, LaneThresholds& thresholds) const {
    const LaneMask found_lanes =
        simd::to_bitmask(hn::RebindMask(integer_tag, score > splat_double(0)));
    if (found_lanes == 0) return;
    thresholds.found_lanes |= found_lanes << lane;
    hn::StoreU(score, double_tag, &thresholds.score[lane]);
    hn::StoreU(bin, integer_tag, &thresholds.bin[lane]);
    hn::StoreInterleaved2(gradient, packed, integer_tag, &thresholds.left[lane].gradient);
  }
};

// Vectorized Quantization::is_valid_leaf and compute_score for both sides of a threshold. Most
// thresholds score far below the best so far and are rejected without a division.
LaneThresholds find_best_thresholds(const GradientSums* bins, const ThresholdRange& range,
                                    GradientSums total, const Quantization& quantization,
                                    double min_score) {
  const IntegerVector count_mask = splat_integer((int64_t{1} << quantization.count_bits) - 1);
  const IntegerVector count_bits = splat_integer(quantization.count_bits);
  const IntegerVector lower_count_bound = splat_integer(quantization.min_count - 1);
  const DoubleVector lambda = splat_double(quantization.lambda);
  const DoubleVector total_g = splat_double(static_cast<double>(total.gradient));
  const DoubleVector total_h = splat_double(quantization.get_hessian(total));
  // Lowers the score bound, so that rounding error cannot exclude a tie.
  const DoubleVector tolerance_factor = splat_double(1 - 1e-9);
  DoubleVector score_bound = splat_double(min_score) * tolerance_factor;

  LaneThresholds thresholds;
  for (size_t lane = 0; lane < columns_per_group; lane += simd::lane_count) {
    const Mask is_active =
        hn::TestBit(splat_integer(range.active_lanes), splat_integer(1) << simd::make_iota(lane));
    const IntegerVector upper_count_bound = hn::IfThenElseZero(
        is_active, splat_integer(quantization.get_count(total)) - lower_count_bound);
    IntegerVector gradient = splat_integer(0);
    IntegerVector packed = splat_integer(0);
    BestSplitsPerLane best_splits;
    for (size_t bin = range.first; bin < range.end; ++bin) {
      IntegerVector bin_gradient;
      IntegerVector bin_packed;
      hn::LoadInterleaved2(integer_tag, &bins[bin * columns_per_group + lane].gradient,
                           bin_gradient, bin_packed);
      gradient = gradient + bin_gradient;
      packed = packed + bin_packed;
      const IntegerVector count = packed & count_mask;
      if (hn::AllFalse(integer_tag, count < upper_count_bound)) break;
      const auto has_min_count =
          hn::RebindMask(double_tag, hn::And(count > lower_count_bound, count < upper_count_bound));

      const DoubleVector left_g = hn::ConvertTo(double_tag, gradient);
      const DoubleVector left_h =
          hn::ConvertTo(double_tag, simd::shift_right_logical(packed, count_bits));
      const DoubleVector right_g = total_g - left_g;
      const DoubleVector right_h = total_h - left_h;
      const DoubleVector numerator =
          hn::MulAdd(left_g * left_g, right_h + lambda, right_g * right_g * (left_h + lambda));
      const DoubleVector divisor = (left_h + lambda) * (right_h + lambda);
      if (HWY_LIKELY(
              hn::AllFalse(double_tag, hn::And(has_min_count, numerator > score_bound * divisor))))
        continue;

      const auto is_valid = hn::And(
          has_min_count, hn::Min(left_h, right_h) >= splat_double(quantization.min_hessian));
      const DoubleVector score = hn::IfThenElseZero(is_valid, numerator / divisor);
      best_splits.update_best(score, bin, gradient, packed);
      score_bound = hn::Max(score_bound, hn::MaxOfLanes(double_tag, score) * tolerance_factor);
    }
    best_splits.store(lane, thresholds);
  }
  return thresholds;
}

}  // namespace
}  // namespace melon::boosting::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::boosting {

HWY_EXPORT(find_best_thresholds);

LaneThresholds find_best_thresholds(const GradientSums* bins, const ThresholdRange& range,
                                    GradientSums total, const Quantization& quantization,
                                    double min_score) {
  return HWY_DYNAMIC_DISPATCH(find_best_thresholds)(bins, range, total, quantization, min_score);
}

}  // namespace melon::boosting
#endif
