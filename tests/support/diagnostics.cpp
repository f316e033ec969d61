#include "support/diagnostics.hpp"

#include <algorithm>

#include "text/strings.hpp"

namespace melon::test {

boost::test_tools::assertion_result has_diagnostic(std::string_view output, std::string_view code,
                                                   std::initializer_list<std::string_view> parts) {
  const std::string suffix = core::format_text(" [{}]", code);
  const auto is_match = [&](const std::string& line) {
    return line.ends_with(suffix) &&
           std::ranges::all_of(parts, [&](std::string_view part) { return line.contains(part); });
  };
  boost::test_tools::assertion_result result =
      std::ranges::any_of(core::split_string(output, '\n'), is_match);
  result.message() << "the output is: " << output;
  return result;
}

}  // namespace melon::test
