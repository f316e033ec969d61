// The inner loop of the threshold search, vectorized over the columns of a ColumnGroup.
#pragma once

#include <array>

#include "gradient_boosting/derivatives.hpp"
#include "gradient_boosting/histogram_layout.hpp"

namespace melon::boosting {

// The thresholds to evaluate. The left side is bins `first` to b inclusive, for each b < `end`.
struct ThresholdRange {
  LaneMask active_lanes = 0;
  size_t first = 0;
  size_t end = 0;
};

// Each lane in `found_lanes` has one threshold. These include the group's best thresholds, unless
// their score is below `min_score`.
struct LaneThresholds {
  LaneMask found_lanes = 0;
  std::array<double, columns_per_group> score;  // sum of the left and right scores
  std::array<int64_t, columns_per_group> bin;   // the last bin on the left side
  std::array<GradientSums, columns_per_group> left;
};

LaneThresholds find_best_thresholds(const GradientSums* bins, const ThresholdRange& range,
                                    GradientSums total, const Quantization& quantization,
                                    double min_score);

}  // namespace melon::boosting
