// Matches diagnostics by code and location, so that tests do not depend on their wording.
#pragma once

#include <boost/test/unit_test.hpp>
#include <string_view>

namespace melon::test {

// Succeeds if a line of `output` ends with "[code]" and contains every one of `parts`. Use `parts`
// for locations such as "a.csv:3:2:" and for values that the message must name, never for prose.
boost::test_tools::assertion_result has_diagnostic(
    std::string_view output, std::string_view code,
    std::initializer_list<std::string_view> parts = {});

}  // namespace melon::test
