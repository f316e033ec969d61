// std::format and std::print, compiled once. A translation unit that calls them directly
// instantiates the whole formatter, which would double melon's build time.
#pragma once

#include <cstdio>
#include <format>
#include <string>
#include <string_view>

namespace melon::core {

void append_vformatted(std::string& output, std::string_view format, std::format_args arguments);
// Throws std::system_error if the write fails.
void print_vformatted(std::FILE* stream, std::string_view format, std::format_args arguments);

template <class... Arguments>
void append_formatted(std::string& output, std::format_string<Arguments...> format,
                      Arguments&&... arguments) {
  append_vformatted(output, format.get(), std::make_format_args(arguments...));
}

// "{}" writes 100000.0 as 1e+05; use format_number for a number that is stored or compared.
template <class... Arguments>
std::string format_text(std::format_string<Arguments...> format, Arguments&&... arguments) {
  std::string text;
  append_vformatted(text, format.get(), std::make_format_args(arguments...));
  return text;
}

template <class... Arguments>
void print_text(std::FILE* stream, std::format_string<Arguments...> format,
                Arguments&&... arguments) {
  print_vformatted(stream, format.get(), std::make_format_args(arguments...));
}

// The shortest text that parses back to `number`, with an exponent only outside [1e-4, 1e16).
// Result tables and task keys depend on this form. Negative zero is written as 0.
void append_number(std::string& output, double number);
std::string format_number(double number);

}  // namespace melon::core
