#include "text/number_formatting.hpp"

#include <algorithm>
#include <cmath>

#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core::reporting {

std::string format_fixed_point(double number, int decimal_count) {
  const std::string digits = format_text("{:.{}f}", std::abs(number), decimal_count);
  const bool is_zero = digits.find_first_not_of("0.") == std::string::npos;
  return number < 0 && !is_zero ? "−" + digits : digits;
}

std::string format_significant(double number, int digit_count) {
  const double magnitude = std::abs(number);
  if (magnitude == 0 || (magnitude >= std::pow(10, digit_count) - 0.5 && magnitude < 1e7))
    return format_fixed_point(number, 0);
  return join_strings(split_string(format_text("{:.{}g}", number, digit_count), '-'), "−");
}

std::string format_for_spread(double number, double spread) {
  const double digit_count = 3 + std::ceil(std::log10(std::abs(number) / spread));
  return format_significant(number, std::isfinite(digit_count)
                                        ? static_cast<int>(std::clamp(digit_count, 4.0, 15.0))
                                        : 4);
}

std::string format_mean_and_deviation(double mean, double deviation) {
  const double magnitude = mean == 0 ? 0.1 : std::abs(mean);
  const bool uses_fixed_point = magnitude >= 1e-3 && magnitude < 1e7;
  const bool is_integer = magnitude > 1 && mean == std::round(mean) && !(deviation > 0);
  const int decimal_count =
      is_integer ? 0 : std::clamp(4 - static_cast<int>(std::log10(magnitude)), 0, 4);
  std::string text =
      uses_fixed_point ? format_fixed_point(mean, decimal_count) : format_significant(mean, 4);
  if (std::isnan(deviation)) return text;
  return text + " ± " +
         (uses_fixed_point ? format_fixed_point(deviation, decimal_count)
                           : format_significant(deviation, 2));
}

std::string shorten_parameter_value(const std::string& value) {
  const std::optional<double> number = parse_number(value);
  return number && value.size() > 7 ? format_significant(*number, 4) : value;
}

}  // namespace melon::core::reporting
