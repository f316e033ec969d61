#pragma once

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <vector>

namespace melon::test {

// Returns the maximum of |a[i] - b[i]|, or infinity if any difference is NaN. Fails the test unless
// the vectors are non-empty and have equal sizes.
inline double compute_max_difference(const std::vector<double>& a, const std::vector<double>& b) {
  BOOST_REQUIRE(!a.empty());
  BOOST_REQUIRE_EQUAL(a.size(), b.size());
  double max_difference = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    const double difference = std::abs(a[i] - b[i]);
    if (std::isnan(difference)) return HUGE_VAL;
    max_difference = std::max(max_difference, difference);
  }
  return max_difference;
}

}  // namespace melon::test
