#include "text/format.hpp"

#include <bit>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <melon/random.hpp>

using melon::core::format_number;

BOOST_AUTO_TEST_SUITE(number_formatting)

// The expected strings are Python's repr(), without its trailing ".0".
BOOST_AUTO_TEST_CASE(exponent_is_used_only_for_very_large_or_small_numbers) {
  BOOST_TEST(format_number(100000) == "100000");
  BOOST_TEST(format_number(1e15) == "1000000000000000");
  BOOST_TEST(format_number(1e16) == "1e+16");
  BOOST_TEST(format_number(0.0001) == "0.0001");
  BOOST_TEST(format_number(-0.00001234) == "-1.234e-05");
  BOOST_TEST(format_number(0.1 + 0.2) == "0.30000000000000004");
  BOOST_TEST(format_number(-0.0) == "0");
}

BOOST_AUTO_TEST_CASE(finite_numbers_round_trip) {
  melon::Random random(1);
  for (int i = 0; i < 10000; ++i) {
    const double number = i % 2 == 0 ? std::bit_cast<double>(random.bits())
                                     : random.normal() * std::pow(10, i % 24 - 6);
    if (std::isfinite(number))
      BOOST_TEST(std::strtod(format_number(number).c_str(), nullptr) == number);
  }
}

BOOST_AUTO_TEST_SUITE_END()
