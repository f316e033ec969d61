#include "knn/simd_loops.hpp"

#include <bit>
#include <cmath>

#include "common/distance/panels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "knn/simd_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "common/distance/panels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace melon::knn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using common::panel_width;
using FloatTag = hn::ScalableTag<float>;

HWY_INLINE LaneMask compare_less_equal(hn::Vec<FloatTag> values, hn::Vec<FloatTag> bounds) {
  return common::HWY_NAMESPACE::to_bitmask(FloatTag(), hn::Le(values, bounds));
}

LaneMask find_lanes_near_box(const float* panel, std::span<const float> low, const float* high,
                             const float* bounds) {
  const FloatTag d;
  LaneMask near_mask = 0;
  constexpr size_t vector_count = 4;  // independent accumulators, to hide the latency of addition
  const size_t lane_count = hn::Lanes(d);
  for (size_t first = 0; first < panel_width; first += vector_count * lane_count) {
    hn::Vec<FloatTag> sums[vector_count];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (size_t j = 0; j < low.size(); ++j) {
      for (size_t v = 0; v < vector_count; ++v) {
        const auto x = hn::LoadU(d, panel + j * panel_width + first + v * lane_count);
        const auto axis_distance =
            hn::Sub(x, hn::Clamp(x, hn::Set(d, low[j]), hn::Set(d, high[j])));
        sums[v] = hn::MulAdd(axis_distance, axis_distance, sums[v]);
      }
    }
    for (size_t v = 0, lane = first; v < vector_count; ++v, lane += lane_count) {
      near_mask |= compare_less_equal(sums[v], hn::LoadU(d, bounds + lane)) << lane;
    }
  }
  return near_mask;
}

void find_lanes_within_bounds(const float* rows, std::span<const float> bounds,
                              LaneMask* lane_masks) {
  const FloatTag d;
  for (size_t r = 0; r < bounds.size(); ++r) {
    LaneMask within_mask = 0;
    for (size_t lane = 0; lane < panel_width; lane += hn::Lanes(d)) {
      within_mask |=
          compare_less_equal(hn::LoadU(d, rows + r * panel_width + lane), hn::Set(d, bounds[r]))
          << lane;
    }
    lane_masks[r] = within_mask;
  }
}

HWY_INLINE double sum_weights_within(std::span<const float> distances, const double* weights,
                                     float threshold) {
  const hn::ScalableTag<double> d;
  const hn::Rebind<float, decltype(d)> float_tag;
  auto sum = hn::Zero(d);
  for (size_t i = 0; i < distances.size(); i += hn::Lanes(d)) {
    const auto is_near =
        hn::Le(hn::PromoteTo(d, hn::LoadU(float_tag, &distances[i])), hn::Set(d, threshold));
    const auto is_included = hn::And(is_near, hn::FirstN(d, distances.size() - i));
    sum = hn::Add(sum, hn::IfThenElseZero(is_included, hn::LoadU(d, weights + i)));
  }
  return hn::GetLane(hn::SumOfLanes(d, sum));
}

// Uses bisection, because summing weights is much faster than sorting. It bisects on the bit
// patterns of the distances, which have the same order, so an outlier adds only a few iterations.
float find_enclosing_distance(std::span<const float> distances, const double* weights, double k) {
  int32_t low = INT32_MAX;
  int32_t high = 0;
  for (const float distance : distances) {
    low = std::min(low, std::bit_cast<int32_t>(distance));
    high = std::max(high, std::bit_cast<int32_t>(distance));
  }
  double enclosed_weight = sum_weights_within(distances, weights, INFINITY);
  if (enclosed_weight < k) return INFINITY;
  while (enclosed_weight > 1.1 * k && high - low > 1 << 15) {  // 2^15 is under 0.4% of a distance
    const int32_t middle = low + (high - low) / 2;
    const double weight = sum_weights_within(distances, weights, std::bit_cast<float>(middle));
    const bool is_enough = weight >= k;
    high = is_enough ? middle : high;
    low = is_enough ? low : middle;
    enclosed_weight = is_enough ? weight : enclosed_weight;
  }
  return std::bit_cast<float>(high);
}

}  // namespace melon::knn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::knn {

HWY_EXPORT(find_lanes_near_box);
HWY_EXPORT(find_lanes_within_bounds);
HWY_EXPORT(find_enclosing_distance);

float find_enclosing_distance(std::span<const float> distances, const double* weights, double k) {
  return HWY_DYNAMIC_DISPATCH(find_enclosing_distance)(distances, weights, k);
}

LaneMask find_lanes_near_box(const float* panel, std::span<const float> low, const float* high,
                             const float* bounds) {
  return HWY_DYNAMIC_DISPATCH(find_lanes_near_box)(panel, low, high, bounds);
}

void find_lanes_within_bounds(const float* rows, std::span<const float> bounds,
                              LaneMask* lane_masks) {
  HWY_DYNAMIC_DISPATCH(find_lanes_within_bounds)(rows, bounds, lane_masks);
}

}  // namespace melon::knn
#endif
