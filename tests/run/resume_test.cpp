// Results are byte-identical however a run is partitioned. No task runs twice, and no stale result
// is reused.
#include "run/run_fixture.hpp"
#include "text/format.hpp"

namespace melon::test {

BOOST_FIXTURE_TEST_SUITE(resuming, RunFixture)

BOOST_AUTO_TEST_CASE(threads_shards_and_resolved_experiment_give_identical_tables) {
  write_experiment("dummy, {type: fault_injection, random_stream: {sweep: [1, 2]}}",
                   "save: [predictions]\nmetrics: [auc, f1]",
                   "{type: kfold, folds: 3, repeats: 3}");
  BOOST_TEST(run_experiment("--out one --jobs 1").exit_status == 0);
  for (const std::string thread_count : {"2", "8"}) {
    run_experiment(core::format_text("--out {0} --jobs {0}", thread_count));
    BOOST_TEST(read_deterministic_tables(thread_count) == read_deterministic_tables("one"));
  }
  std::vector<std::unique_ptr<core::Process>> shards;
  for (int i = 1; i <= 7; ++i)
    shards.push_back(start_experiment(core::format_text("--out seven --shard {}/7", i)));
  for (const auto& shard : shards) BOOST_TEST(shard->wait() == 0);
  BOOST_TEST(count_occurrences(read_text("log"), "fitted ") == 18U);
  BOOST_TEST(!has_file("seven/summary.csv"));
  BOOST_TEST(count_fits(run_experiment("--out seven")) == 0U);
  BOOST_TEST(read_deterministic_tables("seven") == read_deterministic_tables("one"));

  BOOST_TEST(count_fits(run_melon({"run", "2/experiment.yaml", "--out", "2", "--no-report"})) ==
             0U);
  BOOST_TEST(read_deterministic_tables("2") == read_deterministic_tables("one"));
}

BOOST_AUTO_TEST_CASE(gather_reports_missing_tasks_and_resume_runs_them) {
  write_experiment("fault_injection");
  BOOST_TEST(count_fits(run_experiment("--out out --shard 1/2")) == 2U);
  BOOST_TEST(count_fits(run_experiment("--out out --shard 3/3")) == 0U);
  const ProgramResult gather_result = run_melon({"run", "e.yaml", "--out", "out", "--gather"});
  BOOST_TEST(gather_result.exit_status == 1);
  BOOST_TEST(contains_text(gather_result.standard_error, "failed (fold 2): missing"));
  BOOST_TEST(read_csv_rows("out/summary.csv").at(0).at("mean").empty());
  BOOST_TEST(count_fits(run_experiment()) == 1U);
  BOOST_TEST(read_csv_rows("out/failures.csv").empty());
}

BOOST_AUTO_TEST_CASE(change_reruns_only_affected_tasks) {
  write_file("other.csv", read_text("d.csv") + "5,a\n");
  write_file("local/copy.so", core::read_file(get_build_path("test_plugins/fault_injection.so")));
  const auto run_and_count_fits = [&](const std::string& models, const std::string& options = "") {
    write_file("e.yaml",
               "datasets: [d.csv, other.csv]\nevaluation: {type: kfold, folds: 3}\nmodels: [" +
                   models + "]");
    const ProgramResult result = run_experiment("--out out --plugins local" + options);
    BOOST_TEST(result.exit_status == 0, result.standard_error);
    return count_fits(result);
  };
  BOOST_TEST(run_and_count_fits("fault_injection") == 6U);
  BOOST_TEST(run_and_count_fits("fault_injection") == 0U);
  BOOST_TEST(run_and_count_fits("copy, {type: fault_injection, name: renamed}") == 6U);
  BOOST_TEST(run_and_count_fits("copy, {type: fault_injection, random_stream: 1}, {type: "
                                "fault_injection, random_stream: 1, name: duplicate}") == 6U);
  BOOST_TEST(run_and_count_fits("copy, fault_injection", " --set metrics=[auc]") == 0U);
  BOOST_TEST(run_and_count_fits("copy, fault_injection", " --set seed=1") == 12U);
  BOOST_TEST(run_and_count_fits("copy, fault_injection", " --set evaluation.folds=2") == 8U);
  BOOST_TEST(run_and_count_fits("copy, fault_injection", " --set evaluation.repeats=2") == 12U);
  BOOST_TEST(run_and_count_fits("fault_injection", " --set metrics=[train_error]") == 6U);
  write_file("local/copy.so", read_text("local/copy.so") + "rebuilt");
  BOOST_TEST(run_and_count_fits("copy, fault_injection") == 6U);
  write_file("other.csv", read_text("d.csv") + "6,a\n");
  BOOST_TEST(run_and_count_fits("copy, fault_injection") == 6U);
  BOOST_TEST(run_and_count_fits("copy, fault_injection", " --fresh") == 12U);
}

BOOST_AUTO_TEST_CASE(unrequested_stored_outputs_are_omitted_from_tables) {
  write_experiment("{type: bagging, n_estimators: 2, base: fault_injection}", "save: [stages]");
  run_experiment();
  BOOST_TEST(contains_text(read_text("out/curves.csv"), "test_error"));
  write_experiment("{type: bagging, n_estimators: 2, base: fault_injection}");
  BOOST_TEST(count_fits(run_experiment()) == 0U);
  BOOST_TEST(read_csv_rows("out/curves.csv").empty());
}

BOOST_AUTO_TEST_CASE(full_disk_is_reported_and_run_resumes) {
  write_experiment("dummy", "save: [predictions]", "{type: kfold, folds: 3, repeats: 500}");
  run_experiment("--out reference");
  // A shard writes only its store. In the second iteration the store is complete, so the file size
  // limit applies to a table.
  for (const auto& [file, options] : {std::pair{"tasks-1-of-1.db", "--out out --shard 1/1"},
                                      std::pair{"predictions.csv", "--out out"}}) {
    const ProgramResult result = run_with_ulimit("-f 128", options);
    BOOST_TEST(result.exit_status == 1);
    BOOST_TEST(contains_text(result.standard_error, std::string("cannot write out/") + file));
    BOOST_TEST(contains_text(result.standard_error, "free some disk space"));
    BOOST_TEST(!has_file("out/predictions.csv"));
    BOOST_TEST(run_experiment().exit_status == 0);
    BOOST_TEST((read_deterministic_tables("out") == read_deterministic_tables("reference")));
  }
}

BOOST_AUTO_TEST_CASE(verify_accepts_unmodified_run_and_reports_differences) {
  write_file("local/copy.so", core::read_file(get_build_path("test_plugins/fault_injection.so")));
  write_experiment("copy");
  run_experiment("--out out --plugins local");
  const auto run_verify = [&] { return run_melon({"verify", "out", "--plugins", "local"}); };
  const ProgramResult unmodified_result = run_verify();
  BOOST_TEST(unmodified_result.exit_status == 0);
  BOOST_TEST(count_fits(unmodified_result) == 3U);
  BOOST_TEST(contains_text(run_melon({"verify", "out"}).standard_output,
                           "local/copy.so; if you trust it"));
  const ProgramResult non_run_result = run_melon({"verify", "local"});
  BOOST_TEST(non_run_result.exit_status == 2);
  BOOST_TEST(has_diagnostic(non_run_result.standard_error, "not-a-run-directory",
                            {"local:", "manifest.json"}));

  const auto check_edit_detected = [&](const char* file, const std::string& appended_text,
                                       const char* expected) {
    const std::string original_text = read_text(file);
    write_file(file, original_text + appended_text);
    const ProgramResult result = run_verify();
    BOOST_TEST(result.exit_status == 1);
    BOOST_TEST(contains_text(result.standard_output, expected));
    write_file(file, original_text);
  };
  check_edit_detected("d.csv", "1,a\n", "d.csv has changed");
  check_edit_detected("local/copy.so", "rebuilt", "copy.so has changed");
  check_edit_detected("out/scores.csv", "d,copy,1,4,accuracy,1\n",
                      "scores.csv:5: the recorded run has 'd,copy,1,4");
}

BOOST_AUTO_TEST_CASE(moved_project_verifies_and_resumes) {
  write_experiment("fault_injection");
  fs::create_directory(get_path() / "old");
  for (const char* file : {"d.csv", "e.yaml"})
    fs::rename(get_path() / file, get_path() / "old" / file);
  BOOST_TEST(count_fits(run_melon({"run", "old/e.yaml", "--out", "old/out", "--no-report"})) == 3U);
  fs::rename(get_path() / "old", get_path() / "new");
  BOOST_TEST(run_melon({"verify", "new/out"}).exit_status == 0);
  BOOST_TEST(contains_text(
      run_melon({"run", "new/e.yaml", "--out", "new/out", "--no-report"}).standard_error,
      "3 already stored, 0 to run"));
}

BOOST_AUTO_TEST_CASE(verify_suggests_path_override_for_missing_data) {
  write_experiment("fault_injection");
  run_experiment();
  fs::create_directory(get_path() / "moved");
  fs::rename(get_path() / "out", get_path() / "moved/out");
  const ProgramResult missing_data_result = run_melon({"verify", "moved/out"});
  const std::string path_override = "datasets.d.path=" + (get_path() / "d.csv").string();
  BOOST_TEST(missing_data_result.exit_status == 1);
  BOOST_TEST(contains_text(missing_data_result.standard_output, "--set " + path_override));
  BOOST_TEST(run_melon({"verify", "moved/out", "--set", path_override}).exit_status == 0);
  write_file("other.csv", read_text("d.csv") + "5,a\n");
  BOOST_TEST(contains_text(
      run_melon({"verify", "moved/out", "--set", "datasets.d.path=other.csv"}).standard_output,
      "other.csv has changed"));
}

BOOST_AUTO_TEST_CASE(submit_quotes_user_text_in_scripts) {
  write_experiment("dummy");
  const ProgramResult result = run_melon({"submit", "e.yaml", "--shards", "3", "--dry-run", "--out",
                                          "it's $(here)", "--", "--time=5"});
  BOOST_TEST(result.exit_status == 0);
  for (const char* expected_text :
       {"'--time=5' '--array=1-3'", "--dependency=afterany:", "it'\\''s $(here)'",
        "--shard \"$SLURM_ARRAY_TASK_ID/3\"", "--gather"}) {
    BOOST_TEST(contains_text(result.standard_output, expected_text));
  }
  BOOST_TEST(!has_file("it's $(here)"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace melon::test
