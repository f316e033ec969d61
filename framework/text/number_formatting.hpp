// Rounds numbers for display in the report. These functions write the Unicode minus sign (U+2212).
#pragma once

#include <string>

namespace melon::core::reporting {

std::string format_fixed_point(double number, int decimal_count);
std::string format_significant(double number, int digit_count = 3);
// Uses enough digits to distinguish `number` from other values that vary by about `spread`.
std::string format_for_spread(double number, double spread);
// Formats `mean` with about five digits, and `deviation`, unless NaN, with as many decimals.
std::string format_mean_and_deviation(double mean, double deviation);
// Rounds `value` to four significant digits if it is a number of more than 7 characters.
std::string shorten_parameter_value(const std::string& value);

}  // namespace melon::core::reporting
