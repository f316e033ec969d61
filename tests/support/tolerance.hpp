// Replaces BOOST_CHECK_CLOSE_FRACTION, whose Boost 1.74 templates Clang 22 cannot compile.
#pragma once

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>

namespace melon::test {

// Succeeds if the difference is within `relative_tolerance` of both values. Fails for NaN.
inline boost::test_tools::assertion_result is_close(double actual, double expected,
                                                    double relative_tolerance) {
  const double magnitude = std::min(std::abs(actual), std::abs(expected));
  boost::test_tools::assertion_result result =
      std::abs(actual - expected) <= relative_tolerance * magnitude;
  result.message() << actual << " differs from " << expected << " by " << actual - expected;
  return result;
}

}  // namespace melon::test
