#include <boost/test/unit_test.hpp>

#include "support/diagnostics.hpp"
#include "support/fitting.hpp"
#include "support/program.hpp"
#include "text/strings.hpp"
#include "text/yaml.hpp"

using namespace melon::test;
using melon::core::read_file;
using melon::core::YamlNode;

BOOST_AUTO_TEST_SUITE(plugin_commands)

BOOST_AUTO_TEST_CASE(invalid_libraries_are_listed_with_their_load_errors) {
  const TemporaryDirectory directory;
  directory.write_file("text.so", "hello");
  directory.write_file("partial.so",
                       read_file(get_build_path("test_plugins/clip.so")).substr(0, 2000));
  fs::copy(get_build_path("test_plugins/faulty.so"), directory.get_path());
  const ProgramResult result = run_program(
      {"env", "FAULTY_CRASH_ON_LOAD=1", get_build_path("bin/melon"), "plugins", "--plugins", "."},
      directory.get_path());
  BOOST_TEST(result.exit_status == 0);
  std::map<std::string, std::string> lines;
  for (const std::string& line : melon::core::split_string(result.standard_output, '\n')) {
    lines[line.substr(0, line.find(' '))] = line;
  }
  BOOST_TEST(has_diagnostic(lines["text"], "plugin-load-failed", {"not a shared library"}));
  BOOST_TEST(has_diagnostic(lines["partial"], "plugin-load-failed", {"truncated"}));
  BOOST_TEST(has_diagnostic(lines["faulty"], "plugin-load-failed", {"Aborted"}));
  BOOST_TEST(contains_text(lines["svm"], "classifier, regressor"));
  BOOST_TEST(contains_text(lines["zscore"], "step"));
}

BOOST_AUTO_TEST_CASE(plugin_details_list_the_parameters) {
  const TemporaryDirectory directory;
  const auto run_plugins_command = [&](const char* name) {
    return run_melon({"plugins", name}, directory.get_path());
  };
  BOOST_TEST(contains_text(run_plugins_command("svm").standard_output, "only when kernel is poly"));
  BOOST_TEST(contains_text(run_plugins_command("perceptron").standard_output, "class_weight"));
  BOOST_TEST(
      !contains_text(run_plugins_command("linear_regression").standard_output, "class_weight"));
  BOOST_TEST(run_plugins_command("svn").exit_status == 2);
  BOOST_TEST(has_diagnostic(run_plugins_command("svn").standard_error, "unknown-plugin",
                            {"'svn'", "'svm'"}));

  const YamlNode json = melon::core::parse_yaml(
      run_melon({"plugins", "midpoint", "--json"}, directory.get_path()).standard_output, "");
  BOOST_TEST(format_flow_yaml(*json.find("jobs")) == "[classifier]");
  BOOST_TEST(json.find("parameters")->items.front().find("name")->text == "shift");
  BOOST_TEST(json.find("parameters")->items.front().find("default")->text == "0");
}

// Building the generated CMake project is too slow for this test. tests/install/check.sh builds it.
BOOST_AUTO_TEST_CASE(plugin_new_generates_the_tested_perceptron) {
  const TemporaryDirectory directory;
  BOOST_TEST(run_melon({"plugin", "new", "my_model"}, directory.get_path()).exit_status == 0);
  BOOST_TEST(read_file(directory / "my_model/my_model.cpp") ==
             read_file(get_source_path("framework/authoring/scaffold/perceptron.cpp")));
  BOOST_TEST(contains_text(read_file(directory / "my_model/CMakeLists.txt"),
                           "melon_add_plugin(my_model my_model.cpp)"));

  fs::copy(get_build_path("test_plugins/perceptron.so"), directory / "my_model.so");
  const ProgramResult run = run_melon(
      {"run", "my_model/compare.yaml", "--plugins", ".", "--no-report"}, directory.get_path());
  BOOST_TEST_REQUIRE(run.exit_status == 0, run.standard_error);
  const std::vector<CsvRecord> summary = read_csv(directory / "runs/compare/summary.csv");
  BOOST_TEST(summary.size() == 5U);
  for (const CsvRecord& row : summary) {
    BOOST_TEST((std::stod(row.at("mean")) > 0.94) == (row.at("model") != "dummy"), row.at("model"));
  }
}

BOOST_AUTO_TEST_CASE(plugin_new_rejects_existing_directories_and_invalid_names) {
  const TemporaryDirectory directory;
  fs::create_directory(directory / "my_model");
  for (const std::string name : {"my_model", "my model", "a.b", "test", "..", ""}) {
    const ProgramResult result = run_melon({"plugin", "new", name}, directory.get_path());
    BOOST_TEST(result.exit_status == 2, name);
    BOOST_TEST(has_diagnostic(result.standard_error,
                              name == "my_model" ? "file-exists" : "invalid-plugin-name"));
  }
  BOOST_TEST(std::distance(fs::recursive_directory_iterator(directory.get_path()), {}) == 1);
}

BOOST_AUTO_TEST_CASE(tutorial_code_blocks_match_compiled_sources) {
  const std::string compiled_sources =
      read_file(get_source_path("framework/authoring/scaffold/perceptron.cpp")) +
      read_file(get_source_path("docs/examples/clip.cpp"));
  const std::string page = read_file(get_source_path("docs/writing-a-plugin.md"));
  const std::string_view fence = "```cpp\n";
  size_t block_count = 0;
  for (size_t offset = page.find(fence); offset != std::string::npos;
       offset = page.find(fence, offset)) {
    offset += fence.size();
    const std::string block = page.substr(offset, page.find("```", offset) - offset);
    BOOST_TEST(contains_text(compiled_sources, block), block);
    ++block_count;
  }
  BOOST_TEST(block_count >= 2U);
}

BOOST_AUTO_TEST_SUITE_END()
