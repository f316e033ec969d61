// Summation and normalization of a sequence of values.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

namespace melon::common {

// Returns the sum of get_term(i) for i in [0, count). Independent partial sums allow vectorization.
template <class Term>
double compute_sum(size_t count, const Term& get_term) {
  std::array<double, 8> partial_sums{};
  size_t i = 0;
  for (; i + partial_sums.size() <= count; i += partial_sums.size()) {
#pragma GCC unroll 1
    for (size_t lane = 0; lane < partial_sums.size(); ++lane)
      partial_sums[lane] += get_term(i + lane);
  }
  for (; i < count; ++i) partial_sums[0] += get_term(i);
  return std::accumulate(partial_sums.begin(), partial_sums.end(), 0.0);
}

// Divides each value by the total. Returns all zeros if the total is 0 or not finite.
inline std::vector<double> normalize_to_unit_sum(std::vector<double> values) {
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  for (double& value : values) value = total > 0 && std::isfinite(total) ? value / total : 0;
  return values;
}

}  // namespace melon::common
