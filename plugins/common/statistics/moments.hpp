// Weighted statistics of one column. Missing values and rows of weight 0 are ignored. Empty
// `weights` means that every weight is 1.
#pragma once

#include <span>
#include <vector>

namespace melon::common {

// All members are 0 if every row is ignored.
struct Moments {
  double weight = 0;
  double mean = 0;
  double standard_deviation = 0;  // the divisor is `weight`; exactly 0 for a constant column
};

// Makes one pass over memory, and is numerically stable at any offset or scale.
Moments compute_weighted_moments(std::span<const double> values,
                                 std::span<const double> weights = {});

// Returns the total weight of each category.
std::vector<double> compute_category_weights(std::span<const double> codes,
                                             std::span<const double> weights,
                                             size_t category_count);

}  // namespace melon::common
