#include <boost/test/unit_test.hpp>
#include <set>

#include "support/paths.hpp"
#include "text/diagnostics.hpp"
#include "text/strings.hpp"

using namespace melon::core;
using melon::test::get_source_path;

namespace {

std::set<std::string> find_codes_in_sources() {
  constexpr std::string_view suffix = "\"_code";
  std::set<std::string> codes;
  for (const char* directory : {"framework", "host"}) {
    for (const auto& entry : fs::recursive_directory_iterator(get_source_path(directory))) {
      const std::string text = entry.is_regular_file() ? read_file(entry.path()) : "";
      for (size_t end = text.find(suffix); end != std::string::npos;
           end = text.find(suffix, end + 1)) {
        const size_t begin = text.rfind('"', end - 1) + 1;
        if (begin < end) codes.insert(text.substr(begin, end - begin));
      }
    }
  }
  return codes;
}

std::set<std::string> find_documented_codes() {
  std::set<std::string> codes;
  for (const std::string& line :
       split_string(read_file(get_source_path("docs/diagnostics.md")), '\n')) {
    if (line.starts_with("| `")) codes.insert(split_string(line, '`').at(1));
  }
  return codes;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(diagnostic_codes)

BOOST_AUTO_TEST_CASE(documented_codes_are_exactly_those_in_the_sources) {
  const std::set<std::string> used_codes = find_codes_in_sources();
  const std::set<std::string> documented_codes = find_documented_codes();
  BOOST_TEST(used_codes.contains("unknown-key"));
  for (const std::string& code : used_codes)
    BOOST_TEST(documented_codes.contains(code), code << " is not documented");
  for (const std::string& code : documented_codes)
    BOOST_TEST(used_codes.contains(code), code << " is not used");
}

BOOST_AUTO_TEST_CASE(code_follows_the_location_and_the_message) {
  BOOST_TEST(InputError({"e.yaml", 3, 1}, "unknown-key"_code, "text").what() ==
             "e.yaml:3:1: text [unknown-key]");
  BOOST_TEST(InputError("invalid-option"_code, "text").what() == "text [invalid-option]");
}

BOOST_AUTO_TEST_SUITE_END()
