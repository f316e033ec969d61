// The SIMD inner loops of the neighbor search.
#pragma once

#include <cstdint>
#include <span>

namespace melon::knn {

using LaneMask = uint64_t;  // one bit per lane of a panel

// Returns the lanes of `panel` whose squared distance to the box [low, high] is at most
// bounds[lane].
LaneMask find_lanes_near_box(const float* panel, std::span<const float> low, const float* high,
                             const float* bounds);

// Sets lane_masks[r] to the lanes where rows[r * panel_width + lane] <= bounds[r].
void find_lanes_within_bounds(const float* rows, std::span<const float> bounds,
                              LaneMask* lane_masks);

// Returns an approximately minimal distance within which the total weight is at least `k`, or
// infinity if the total of `weights` is less than `k`. Both arrays must be padded to a multiple of
// 16 elements.
float find_enclosing_distance(std::span<const float> distances, const double* weights, double k);

}  // namespace melon::knn
