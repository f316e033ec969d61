// std::format, compiled once. A translation unit that calls it directly instantiates the whole
// formatter, which takes longer than compiling most plugins.
#pragma once

#include <format>
#include <string>
#include <string_view>

namespace melon::common {

std::string vformat_text(std::string_view format, std::format_args arguments);

template <class... Arguments>
std::string format_text(std::format_string<Arguments...> format, Arguments&&... arguments) {
  return vformat_text(format.get(), std::make_format_args(arguments...));
}

}  // namespace melon::common
