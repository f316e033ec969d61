#include "text/format.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <iterator>
#include <print>

namespace melon::core {

void append_vformatted(std::string& output, std::string_view format, std::format_args arguments) {
  std::vformat_to(std::back_inserter(output), format, arguments);
}

void print_vformatted(std::FILE* stream, std::string_view format, std::format_args arguments) {
  std::vprint_nonunicode(stream, format, arguments);
}

void append_number(std::string& output, double number) {
  if (number == 0) {
    output += '0';
    return;
  }
  const double magnitude = std::abs(number);
  const std::chars_format notation = magnitude >= 1e-4 && magnitude < 1e16
                                         ? std::chars_format::fixed
                                         : std::chars_format::scientific;
  std::array<char, 32> digits;
  output.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, notation).ptr);
}

std::string format_number(double number) {
  std::string text;
  append_number(text, number);
  return text;
}

}  // namespace melon::core
