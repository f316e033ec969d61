#include "inspection/padded_range.hpp"

#include <algorithm>
#include <cmath>

namespace melon::core::reporting {

PaddedRange compute_padded_range(std::span<const double> values) {
  // Above this magnitude, the difference of two values could overflow.
  constexpr double max_magnitude = 1e300;
  double low = max_magnitude;
  double high = -max_magnitude;
  for (const double value : values) {
    if (!(std::abs(value) < max_magnitude)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low > high) low = high = 0;
  const double magnitude = std::max(std::abs(low), std::abs(high));
  double padding = 0.04 * (high - low);
  if (padding <= 1e-14 * magnitude || magnitude < 1 / max_magnitude)
    padding = magnitude < 1 / max_magnitude ? 1 : 0.05 * magnitude;
  return {low - padding, high + padding};
}

}  // namespace melon::core::reporting
