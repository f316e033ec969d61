#include <boost/test/unit_test.hpp>
#include <set>

#include "authoring/conformance_checks.hpp"
#include "plugin/estimator_parser.hpp"
#include "support/diagnostics.hpp"
#include "support/fitting.hpp"
#include "support/program.hpp"

using namespace melon::test;
using melon::core::ConformanceCheck;
using melon::core::list_conformance_checks;

namespace {

ProgramResult run_plugin_check(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"plugin", "check"});
  return run_melon(arguments, get_build_path("test_plugins"));
}

void expect_check_failure(const std::vector<std::string>& arguments,
                          const std::string& expected_text) {
  const ProgramResult result = run_plugin_check(arguments);
  BOOST_TEST(result.exit_status == 1);
  BOOST_TEST(contains_text(result.standard_output, expected_text),
             result.standard_output << result.standard_error);
}

void expect_input_error(const std::vector<std::string>& arguments, std::string_view code,
                        std::initializer_list<std::string_view> parts) {
  const ProgramResult result = run_plugin_check(arguments);
  BOOST_TEST(result.exit_status == 2);
  BOOST_TEST(result.standard_output.empty());
  BOOST_TEST(has_diagnostic(result.standard_error, code, parts));
}

// Returns the first error of `check` for the faulty plugin with `fault`, over all its task types.
std::string get_check_error(const ConformanceCheck& check, const std::string& fault) {
  const auto estimator =
      melon::core::parse_estimator("{type: faulty, fault: " + fault + "}", get_test_registry());
  return get_exception_message([&] {
    for (const auto& configuration :
         melon::core::list_check_configurations(estimator, get_test_registry())) {
      if (melon::core::is_check_applicable(check, configuration)) check.run(configuration);
    }
  });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(plugin_check)

BOOST_AUTO_TEST_CASE(every_bundled_plugin_passes) {
  size_t checked_count = 0;
  for (const auto& entry : fs::directory_iterator(get_build_path("lib/melon/plugins"))) {
    const ProgramResult result = run_plugin_check({entry.path()});
    BOOST_TEST(result.exit_status == 0, entry.path().stem()
                                            << ":\n"
                                            << result.standard_output << result.standard_error);
    ++checked_count;
  }
  BOOST_TEST(checked_count >= 20U);
}

BOOST_AUTO_TEST_CASE(examples_and_faulty_plugin_without_fault_pass) {
  for (const char* library :
       {"perceptron.so", "clip.so", "shifted.so", "./midpoint.so", "faulty"}) {
    const ProgramResult result = run_plugin_check({library});
    BOOST_TEST(result.exit_status == 0, library << ":\n"
                                                << result.standard_output << result.standard_error);
  }
  BOOST_TEST(contains_text(run_plugin_check({"faulty"}).standard_output,
                           "18 passed, 0 failed, 0 skipped"));
}

BOOST_AUTO_TEST_CASE(each_check_detects_its_injected_fault) {
  const std::vector<std::array<std::string, 3>> cases{
      {"unwritten_output_cell", "valid output", "unwritten"},
      {"constant_prediction", "learns", "classified correctly"},
      {"reversed_scores", "learns", "highest score"},
      {"global_fit_counter", "twice", "two identical fits"},
      {"target_in_cache", "twice", "a cache entry may depend only"},
      {"loop_order_dependence", "8 threads", "order in which parallel_for runs"},
      {"modifies_input", "its input", "fit modified its input"},
      {"retains_input_pointer", "its input", "still reads its training rows"},
      {"batch_dependence", "in a batch", "not statistics of the input table"},
      {"requires_score_buffer", "in a batch", "prediction.scores is empty"},
      {"shared_scratch_buffer", "concurrent calls", "scratch buffers"},
      {"incomplete_serialization", "save and load", "serialize every member"},
      {"accepts_truncated_state", "truncated", "lacks its last 1 byte"},
      {"ignores_weights", "zero weight", "rows of weight 0"},
      {"requires_two_rows", "one row", "division by zero"},
      {"requires_two_columns", "one column", "division by zero"},
      {"requires_nonzero_variance", "constant columns", "division by zero"},
      {"predicts_absent_class", "absent class", "has no training rows"},
      {"unnormalized_scores", "sum to 1", "divide them by their sum"},
      {"clears_output_first", "in place", "in-place output differs"},
      {"requires_integer_weights", "each ensemble", "inside adaboost"}};
  for (const ConformanceCheck& check : list_conformance_checks()) {
    size_t tested_fault_count = 0;
    for (const auto& [fault, requirement, expected] : cases) {
      if (!contains_text(check.requirement, requirement)) continue;
      const std::string message = get_check_error(check, fault);
      BOOST_TEST(contains_text(message, expected), fault << " failed with: " << message);
      ++tested_fault_count;
    }
    BOOST_TEST(tested_fault_count > 0U,
               "no injected fault covers the check: " << check.requirement);
  }
}

BOOST_AUTO_TEST_CASE(failure_message_names_the_check_and_the_fix) {
  expect_check_failure(
      {"faulty", "--set", "fault=requires_nonzero_variance"},
      "FAIL  handles constant columns\n      with 2 classes: faulty: division by zero; "
      "guard divisions by the variance of a column");
  expect_check_failure({"faulty", "--set", "fault=no_task_type"}, "capabilities() must include");
}

BOOST_AUTO_TEST_CASE(crash_exit_and_timeout_are_reported) {
  expect_check_failure({"faulty", "--set", "fault=crash"}, "the process crashed (Aborted)");
  expect_check_failure({"faulty", "--set", "fault=exit"}, "exited with status 0");
  expect_check_failure({"faulty", "--set", "fault=hang", "--time-limit", "1"},
                       "timed out after 1 s");
}

BOOST_AUTO_TEST_CASE(invalid_arguments_are_rejected) {
  const TemporaryDirectory directory;
  const ProgramResult result = run_plugin_check({directory.write_file("text.so", "hello")});
  BOOST_TEST(result.exit_status == 1);
  BOOST_TEST(has_diagnostic(result.standard_output, "plugin-load-failed",
                            {"text.so", "not a shared library"}));
  expect_input_error({"absent.so"}, "unknown-plugin", {"absent.so:"});
  expect_input_error({"fautly"}, "unknown-plugin", {"'fautly'", "'faulty'"});
  expect_input_error({"faulty", "--set", "fualt=none"}, "unknown-parameter",
                     {"--set fualt=none", "'fault'"});
  expect_input_error({"svm", "--set", "degree=2"}, "unused-parameter",
                     {"--set degree=2", "kernel", "poly"});
}

BOOST_AUTO_TEST_CASE(rejected_parameter_combination_is_reported_at_its_option) {
  expect_input_error({"fault_injection", "--set", "trigger_row_count=5"},
                     "invalid-parameter-combination",
                     {"--set trigger_row_count=5", "fault_injection", "requires a fault"});
  // The combination is validated after all overrides are applied, and before the first check.
  const ProgramResult result = run_plugin_check(
      {"fault_injection", "--set", "trigger_row_count=120", "--set", "fault=error"});
  BOOST_TEST(result.exit_status == 1);
  BOOST_TEST(contains_text(result.standard_output, "injected error"), result.standard_output);
}

BOOST_AUTO_TEST_SUITE_END()
