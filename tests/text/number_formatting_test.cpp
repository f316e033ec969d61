#include "text/number_formatting.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>

#include "text/phrases.hpp"

using namespace melon::core::reporting;

BOOST_AUTO_TEST_CASE(numbers_are_rounded_and_use_the_unicode_minus) {
  BOOST_TEST(format_mean_and_deviation(0.953333, 0.04499) == "0.9533 ± 0.0450");
  BOOST_TEST(format_mean_and_deviation(-123.456, NAN) == "−123.46");
  BOOST_TEST(format_mean_and_deviation(1.5e-9, 2.5e-10) == "1.5e−09 ± 2.5e−10");
  BOOST_TEST(format_fixed_point(-0.0001, 2) == "0.00");
  BOOST_TEST(format_for_spread(1700000002.5, 10) == "1700000002.5");
  BOOST_TEST(format_for_spread(-0.123456, 1) == "−0.1235");
  BOOST_TEST(format_significant(999.7) == "1000");
  BOOST_TEST(melon::core::format_count(1234567, "class") == "1,234,567 classes");
}
