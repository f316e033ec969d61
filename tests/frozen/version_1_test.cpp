// Tests that the files of version 1.0 still open and give the same results.
#include <cmath>
#include <nlohmann/json.hpp>

#include "results/report_data.hpp"
#include "support/fitting.hpp"
#include "support/program.hpp"
#include "text/strings.hpp"

using namespace melon::test;
using melon::core::parse_number;
using melon::core::read_file;

namespace {

struct FrozenFixture {
  FrozenFixture() {
    fs::copy(get_source_path("tests/frozen"), copy.get_path(), fs::copy_options::recursive);
  }

  std::string run_successfully(const std::vector<std::string>& arguments) const {
    const ProgramResult result = run_melon(arguments, copy.get_path());
    BOOST_REQUIRE_MESSAGE(result.exit_status == 0, result.standard_output + result.standard_error);
    return result.standard_output;
  }

  TemporaryDirectory copy;
};

// Other SIMD widths round differently, and some kernels use single precision.
bool are_cells_equal(const std::string& a, const std::string& b) {
  constexpr double tolerance = 1e-5;
  return a == b ||
         std::abs(parse_number(a).value_or(NAN) - parse_number(b).value_or(NAN)) < tolerance;
}

void check_tables(const std::vector<CsvRecord>& actual, const std::vector<CsvRecord>& expected) {
  BOOST_REQUIRE(actual.size() == expected.size() && !expected.empty());
  for (size_t i = 0; i < expected.size(); ++i) {
    for (const auto& [column, cell] : expected[i]) {
      BOOST_TEST(are_cells_equal(actual[i].at(column), cell),
                 column << " was " << cell << " and is " << actual[i].at(column));
    }
  }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(version_1, FrozenFixture)

BOOST_AUTO_TEST_CASE(plugin_built_against_abi_1_conforms) {
  BOOST_TEST(contains_text(
      run_successfully({"plugin", "check", get_build_path("test_plugins/abi_1.so")}), "passed"));
}

BOOST_AUTO_TEST_CASE(wrapper_for_sdk_1_gives_its_recorded_results) {
  for (const char* directory : {"test_plugins", "test_plugins/recompiled"}) {
    BOOST_TEST_CONTEXT(directory) {
      const fs::path plugins = get_build_path(directory);
      BOOST_TEST(
          contains_text(run_successfully({"plugin", "check", plugins / "sdk_1.so"}), " 0 failed"));
      check_tables(parse_csv(run_successfully(
                       {"predict", "sdk_1/wrapper.model", "melons.csv", "--plugins", plugins})),
                   read_csv(copy / "sdk_1/predictions.csv"));
      run_successfully(
          {"run", "sdk_1/wrapper.yaml", "--out", "output", "--fresh", "--plugins", plugins});
      for (const char* table : {"summary.csv", "curves.csv"})
        check_tables(read_csv(copy / "output" / table), read_csv(copy / "sdk_1" / table));
    }
  }
}

BOOST_AUTO_TEST_CASE(every_key_of_report_json_survives_a_round_trip) {
  namespace reporting = melon::core::reporting;
  reporting::write_report_data(copy / "rewritten.json",
                               reporting::read_report_data(copy / "report_1.json"));
  const auto changes =
      nlohmann::json::diff(nlohmann::json::parse(read_file(copy / "report_1.json")),
                           nlohmann::json::parse(read_file(copy / "rewritten.json")));
  BOOST_TEST(std::ranges::all_of(changes, [](const auto& change) { return change["op"] == "add"; }),
             changes.dump());
}

BOOST_AUTO_TEST_CASE(every_plugins_model_file_predicts_as_it_did) {
  std::string descriptions;
  for (const fs::directory_entry& model : fs::directory_iterator(copy / "models")) {
    BOOST_TEST_CONTEXT(model.path().filename()) {
      check_tables(
          parse_csv(run_successfully({"predict", model.path(), "melons.csv"})),
          read_csv(copy / "predictions" / model.path().filename().replace_extension(".csv")));
      descriptions += run_successfully({"show", model.path()});
    }
  }
  for (const fs::directory_entry& library :
       fs::directory_iterator(get_build_path("lib/melon/plugins"))) {
    const std::string name = library.path().stem();
    BOOST_TEST(contains_text(descriptions, "{type: " + name), "add a model file of " << name);
  }
}

BOOST_AUTO_TEST_CASE(run_directory_is_rendered_again_and_resumed) {
  run_successfully({"report", "run_1"});
  BOOST_TEST(contains_text(read_file(copy / "run_1/report.html"), "naive_bayes"));
  run_successfully({"run", "run_1/experiment.yaml", "--out", "run_1", "--no-report"});
  for (const char* table :
       {"summary.csv", "predictions.csv", "curves.csv", "tuning.csv", "comparison.csv"}) {
    check_tables(read_csv(copy / "run_1" / table),
                 read_csv(get_source_path("tests/frozen/run_1") / table));
  }
}

BOOST_AUTO_TEST_SUITE_END()
