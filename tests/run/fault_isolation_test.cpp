// A faulty plugin fails only its own tasks, not the whole run.
#include "run/run_fixture.hpp"

namespace melon::test {
namespace {

struct FaultFixture : RunFixture {
  // Checks that the faulty model fails on `expected_failure_count` of the three splits and that the
  // other models are unaffected.
  void check_fault_isolated(const ProgramResult& result, const std::string& cause,
                            size_t expected_failure_count) const {
    BOOST_TEST(result.exit_status == 1, result.standard_error);
    BOOST_TEST(contains_text(result.standard_error, "error: bad on d failed"));
    BOOST_TEST(contains_text(result.standard_error, cause));
    BOOST_TEST(count_occurrences(result.standard_output, "fitted") == 0U);
    const std::vector<CsvRecord> failures = read_csv_rows("out/failures.csv");
    BOOST_TEST(failures.size() == expected_failure_count);
    for (const CsvRecord& failure : failures) {
      BOOST_TEST(failure.at("model") == "bad");
      BOOST_TEST(contains_text(failure.at("cause"), cause));
      BOOST_TEST(contains_text(failure.at("cause"), "fault_injection"));
    }
    for (const CsvRecord& row : read_csv_rows("out/summary.csv")) {
      BOOST_TEST(row.at("mean").empty() == (row.at("model") == "bad"));
    }
    BOOST_TEST(read_csv_rows("out/scores.csv").size() == 9 - expected_failure_count);
  }

  // The slow model is still running when the faulty model fails.
  void write_faulty_experiment(const std::string& faulty_model_yaml,
                               const std::string& extra_yaml = "") const {
    write_experiment("{type: fault_injection, name: slow, fit_seconds: 0.01}, {name: bad, " +
                         faulty_model_yaml + "}, dummy",
                     extra_yaml);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(fault_isolation, FaultFixture)

BOOST_AUTO_TEST_CASE(each_fault_is_reported_with_its_cause) {
  const std::map<std::string, std::string> causes{
      {"segfault", "SIGSEGV"},
      {"abort", "SIGABRT"},
      {"error", "injected error, \"quoted\""},
      {"exit", "called exit(0)"},
      {"killed", "memory"},
      {"nan", "NaN"},
      {"bad_class", "class"},
      {"memory_check_fails", "the injected allocation"}};
  for (const auto& [fault, cause] : causes) {
    BOOST_TEST_CONTEXT(fault) {
      write_faulty_experiment("type: fault_injection, fault: " + fault);
      check_fault_isolated(run_experiment("--out out --fresh --jobs 4"), cause, 3);
    }
  }
}

BOOST_AUTO_TEST_CASE(only_the_crashing_split_fails_and_is_retried_on_resume) {
  write_faulty_experiment(
      "type: fault_injection, fault: segfault, trigger_row_count: 20, random_stream: 1");
  check_fault_isolated(run_experiment("--out out --jobs 8"), "SIGSEGV", 1);
  run_experiment("--out one --jobs 1");
  BOOST_TEST(read_deterministic_tables("one") == read_deterministic_tables("out"));
  BOOST_TEST(contains_text(run_experiment("--out out --dry-run").standard_output,
                           "8 already stored, 1 to run"));
  BOOST_TEST(run_experiment("--out shard --shard 1/1").exit_status == 1);
}

BOOST_AUTO_TEST_CASE(hanging_task_fails_at_the_time_limit) {
  write_faulty_experiment("type: fault_injection, fault: hang, trigger_row_count: 20",
                          "time_limit: 0.3");
  check_fault_isolated(run_experiment("--out out --jobs 2"), "time_limit of 0.3 s", 1);
}

// Tuned models share their inner splits and the steps fitted on them. Two of the three outer splits
// have an inner split with 17 training rows.
BOOST_AUTO_TEST_CASE(task_sharing_steps_with_a_hanging_task_succeeds) {
  write_experiment(
      "{type: fault_injection, name: bad, random_stream: {tune: [1, 2]}, "
      "preprocess: [{type: fault_injection, fault: hang, trigger_row_count: 17}]}, "
      "{type: fault_injection, random_stream: {tune: [1, 2]}}, dummy",
      "time_limit: 0.3\npreprocess: [zscore]");
  check_fault_isolated(run_experiment("--out out --jobs 8"), "time_limit", 2);
}

// Sanitizers map more memory than any ulimit allows.
#if !MELON_SANITIZED
BOOST_AUTO_TEST_CASE(out_of_memory_fails_only_the_allocating_task) {
  write_faulty_experiment("type: fault_injection, fault: exhaust_memory");
  check_fault_isolated(run_with_ulimit("-d 400000", "--out out --jobs 2"), "out of memory", 3);
}
#endif

BOOST_AUTO_TEST_CASE(task_is_retried_serially_after_running_out_of_memory) {
  for (const std::string fault : {"memory_check_fails_if_concurrent", "killed_if_concurrent"}) {
    write_experiment("{type: fault_injection, fit_seconds: 0.01, fault: " + fault + "}", "",
                     "{type: kfold, folds: 12}");
    BOOST_TEST(run_experiment("--out out --jobs 2").exit_status == 0);
    BOOST_TEST(read_csv_rows("out/scores.csv").size() == 12U);
  }
}

BOOST_AUTO_TEST_CASE(candidate_fails_on_memory_only_if_it_also_fails_serially) {
  write_experiment(
      "{type: fault_injection, fit_seconds: 0.003, fault: {tune: [memory_check_fails, "
      "memory_check_fails_if_concurrent, none]}}",
      "tuning: {folds: 2}");
  BOOST_TEST(run_experiment("--out one --jobs 1").exit_status == 0);
  BOOST_TEST(run_experiment("--out out --jobs 4").exit_status == 0);
  BOOST_TEST(read_deterministic_tables("out") == read_deterministic_tables("one"));
  BOOST_TEST(read_csv_rows("out/tuning.csv").size() == 9U);
  for (const CsvRecord& row : read_csv_rows("out/tuning.csv")) {
    BOOST_TEST(row.at("score").empty() == (row.at("candidate") == "fault=memory_check_fails"));
  }
}

BOOST_AUTO_TEST_CASE(fail_fast_does_not_wait_for_running_tasks) {
  for (const std::string fault : {"error", "abort"}) {
    write_experiment("{type: fault_injection, name: bad, fault: " + fault +
                     "}, {type: fault_injection, fault: hang}");
    const ProgramResult result =
        run_experiment(fault == "error" ? "--fail-fast --jobs 2" : "--fail-fast --jobs 1");
    BOOST_TEST(result.exit_status == 1);
    BOOST_TEST(contains_text(result.standard_error, "error: d, bad, fold 1: "));
  }
}

BOOST_AUTO_TEST_CASE(unloadable_plugin_is_reported_as_invalid_input) {
  const std::string library_bytes =
      core::read_file(get_build_path("test_plugins/fault_injection.so"));
  write_file("local/partial.so", library_bytes.substr(0, library_bytes.size() / 2));
  const std::map<std::string, std::string> causes{
      {"future_abi", "ABI version"}, {"partial", "truncated"}, {"crash_on_load", "SIGABRT"}};
  for (const auto& [plugin, cause] : causes) {
    write_experiment("dummy, " + plugin);
    const ProgramResult result = run_experiment("--out out --plugins local");
    BOOST_TEST(result.exit_status == 2);
    BOOST_TEST(
        has_diagnostic(result.standard_error, "plugin-load-failed", {plugin + ".so", cause}));
    BOOST_TEST(!has_file("out"));
  }
}

BOOST_AUTO_TEST_CASE(crash_in_parameter_validation_names_the_plugin) {
  write_experiment("dummy, {type: fault_injection, fault: abort_in_validation}");
  const ProgramResult result = run_experiment();
  BOOST_TEST(result.exit_status == 2);
  BOOST_TEST(has_diagnostic(result.standard_error, "plugin-load-failed",
                            {"fault_injection.so", "SIGABRT"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace melon::test
