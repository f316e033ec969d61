// The files and terminal output of a run.
#include <sqlite3.h>

#include "run/run_fixture.hpp"
#include "run/storage/csv_writer.hpp"
#include "run/storage/manifest.hpp"

namespace melon::test {

BOOST_FIXTURE_TEST_SUITE(runs, RunFixture)

BOOST_AUTO_TEST_CASE(tables_have_expected_columns_and_baseline_scores) {
  write_experiment("dummy", "save: [predictions]", "loo");
  const ProgramResult result = run_experiment();
  BOOST_REQUIRE_EQUAL(result.exit_status, 0);
  const std::string majority_fraction = core::format_number(20.0 / 31);
  BOOST_TEST(read_text("out/summary.csv") ==
             "dataset,model,metric,mean,std,n,failed,pooled\nd,dummy,accuracy," +
                 majority_fraction + ",,31,0,true\n");
  BOOST_TEST(read_text("out/scores.csv") ==
             "dataset,model,repeat,fold,metric,value\nd,dummy,,,accuracy," + majority_fraction +
                 "\n");
  BOOST_TEST(
      contains_text(read_text("out/predictions.csv"),
                    "dataset,model,repeat,fold,row,truth,prediction,score\nd,dummy,1,1,1,a,b," +
                        core::format_number(10.0 / 30) + "\n"));
  BOOST_TEST(read_csv_rows("out/predictions.csv").size() == 31U);
  BOOST_TEST(read_csv_rows("out/timings.csv").size() == 31U);
  BOOST_TEST(read_text("out/curves.csv") == "dataset,model,repeat,fold,step,name,value\n");
  BOOST_TEST(read_text("out/comparison.csv") ==
             "dataset,metric,test,model_a,model_b,statistic,p_value,p_adjusted\n");
  for (const char* expected_text :
       {"0.6452 (pooled)", "majority class b (64.5%)", "Results are in out"}) {
    BOOST_TEST(contains_text(result.standard_output, expected_text));
  }
  BOOST_TEST(count_occurrences(result.standard_error, "only one class is ever predicted") == 1U);

  const core::Manifest manifest =
      core::read_manifest(get_path() / "out").value_or(core::Manifest{});
  BOOST_TEST(manifest.data_files.at(0).path == (get_path() / "d.csv").string());
  BOOST_TEST(manifest.plugins.at(0).hash ==
             core::Hash::from_bytes(core::read_file(get_build_path("lib/melon/plugins/dummy.so")))
                 .to_hex());
}

BOOST_AUTO_TEST_CASE(tuning_lists_each_candidate_and_chooses_the_best) {
  write_experiment("{type: fault_injection, random_stream: {tune: [1, 2, 3]}}");
  BOOST_TEST(contains_text(run_experiment("--dry-run").standard_output, "3 tasks, 48 fits"));
  BOOST_TEST(!has_file("runs"));
  BOOST_TEST(count_fits(run_experiment()) == 48U);
  const std::vector<CsvRecord> trials = read_csv_rows("out/tuning.csv");
  BOOST_REQUIRE_EQUAL(trials.size(), 9U);
  for (auto fold = trials.begin(); fold != trials.end(); fold += 3) {
    const auto best = std::max_element(fold, fold + 3, [](const CsvRecord& a, const CsvRecord& b) {
      return std::stod(a.at("score")) < std::stod(b.at("score"));
    });
    for (auto trial = fold; trial != fold + 3; ++trial)
      BOOST_TEST((trial->at("chosen") == "true") == (trial == best));
  }
  BOOST_TEST(trials[1].at("candidate") == "random_stream=2");
  BOOST_TEST(contains_text(run_experiment("--out out --dry-run").standard_output,
                           "3 already stored, 0 to run"));
}

BOOST_AUTO_TEST_CASE(user_text_is_escaped_in_tables_and_file_names) {
  write_file("d.csv", "x,label\n1,是\n2,=1+1\n3,是\n4,=1+1\n1,是\n2,是\n");
  write_experiment("{type: dummy, name: '../../瓜, \"x\"'}", "save: [predictions, models]",
                   "train");
  const ProgramResult result = run_experiment();
  BOOST_TEST(contains_text(result.standard_output, "(optimistic)"));
  BOOST_TEST(read_text("out/predictions.csv").starts_with("\xEF\xBB\xBF"));
  BOOST_TEST(read_text("out/curves.csv").starts_with("dataset,"));
  BOOST_TEST(read_csv_rows("out/predictions.csv").at(1).at("truth") == "'=1+1");
  BOOST_TEST(read_csv_rows("out/summary.csv").at(0).at("model") == "../../瓜, \"x\"");
  BOOST_TEST(std::distance(fs::directory_iterator(get_path() / "out/models"), {}) == 1);
}

BOOST_AUTO_TEST_CASE(bom_is_added_for_non_ascii_text_after_the_first_block) {
  core::CsvWriter file(get_path() / "late.csv", "n");
  std::string expected = "\xEF\xBB\xBFn\n";
  for (int i = 0; i < 40'000; ++i) {
    file.add_row("{}", i);
    expected += std::to_string(i) + '\n';
  }
  file.add_row("瓜");
  file.commit();
  BOOST_TEST((read_text("late.csv") == expected + "瓜\n"));
}

BOOST_AUTO_TEST_CASE(log_needs_single_task_or_verbose_and_quiet_prints_only_results) {
  write_experiment("fault_injection", "", "holdout");
  BOOST_TEST(contains_text(run_experiment().standard_error, "\ndrawing the seed\n"));
  write_experiment("fault_injection");
  BOOST_TEST(count_occurrences(run_experiment().standard_error, "drawing the seed") == 0U);
  BOOST_TEST(contains_text(run_experiment("--out out --fresh --verbose").standard_error,
                           "d, fault_injection, fold 2: drawing the seed\n"));
  write_experiment("dummy");
  const ProgramResult quiet_result = run_experiment("--quiet");
  BOOST_TEST(quiet_result.standard_error.empty());
  BOOST_TEST(contains_text(quiet_result.standard_output, "Results are in runs/e"));
}

BOOST_AUTO_TEST_CASE(invalid_input_writes_nothing) {
  write_experiment("dumy", "sead: 1");
  const ProgramResult result = run_experiment();
  BOOST_TEST(result.exit_status == 2);
  BOOST_TEST(has_diagnostic(result.standard_error, "unknown-plugin", {"e.yaml:2:10:", "'dummy'"}));
  BOOST_TEST(has_diagnostic(result.standard_error, "unknown-key", {"e.yaml:4:1:", "'seed'"}));
  write_experiment("dummy");
  const std::map<std::string, std::string> expected_codes{
      {"--shard 0/2", "invalid-option"},
      {"--shard 3/2", "invalid-option"},
      {"--shard 1", "invalid-option"},
      {"--shard 1/2/3", "invalid-option"},
      {"--jobs 0", "invalid-option"},
      {"--gather --fresh", "conflicting-options"},
      {"--quiet --verbose", "conflicting-options"},
      {"--plugins absent", "invalid-option"},
      {"--out d.csv", "not-a-run-directory"},
      {"--out d.csv/x", "unwritable-file"}};
  for (const auto& [options, code] : expected_codes) {
    const ProgramResult option_result = run_experiment(options);
    BOOST_TEST(option_result.exit_status == 2, options);
    BOOST_TEST(has_diagnostic(option_result.standard_error, code));
  }
  BOOST_TEST(!has_file("out"));
  BOOST_TEST(!has_file("runs"));
}

BOOST_AUTO_TEST_CASE(usage_error_prints_a_diagnostic_and_the_synopsis) {
  const auto check_usage_error = [&](const ArgumentList& arguments, const char* code,
                                     const char* value) {
    const ProgramResult result = run_melon(arguments);
    BOOST_TEST(result.exit_status == 2);
    BOOST_TEST(has_diagnostic(result.standard_error, code, {value}));
    BOOST_TEST(contains_text(result.standard_error, "\nusage: melon " + arguments.front()));
  };
  check_usage_error({"run", "e.yaml", "--frseh"}, "invalid-option", "'--fresh'");
  check_usage_error({"run", "e.yaml", "--out", "a", "--out", "b"}, "invalid-option", "--out");
  check_usage_error({"run"}, "missing-argument", "1 argument");
  check_usage_error({"verify", "a", "b"}, "unexpected-argument", "'b'");
  check_usage_error({"plugin", "chekc"}, "unknown-command", "'check'");
  BOOST_TEST(has_diagnostic(run_melon({"rnu"}).standard_error, "unknown-command", {"'rnu'"}));
}

BOOST_AUTO_TEST_CASE(non_run_output_directory_is_rejected) {
  write_experiment("dummy");
  write_file("user/summary.csv", "user");
  write_file("user/manifest.json", "{}");
  const ProgramResult result = run_experiment("--out user --fresh");
  BOOST_TEST(result.exit_status == 2);
  BOOST_TEST(has_diagnostic(result.standard_error, "not-a-run-directory", {"user:"}));
  BOOST_TEST(read_text("user/summary.csv") == "user");
}

BOOST_AUTO_TEST_CASE(rerun_removes_stale_outputs_and_keeps_user_files) {
  write_experiment("fault_injection", "save: [predictions, models]");
  BOOST_TEST(run_melon({"run", "e.yaml", "--out", "out"}).exit_status == 0);
  BOOST_TEST(has_file("out/models/d-fault_injection-repeat1-fold3.melon"));
  BOOST_TEST(has_file("out/report.json"));
  const ArgumentList user_files{"notes.txt", "tasks-old.db", "models/best.melon",
                                "figures/user.svg"};
  for (const std::string& name : user_files) write_file("out/" + name, "user");
  write_experiment("fault_injection");
  for (const char* options : {"--out out", "--out out --fresh"}) {
    BOOST_TEST(run_experiment(options).exit_status == 0);
    for (const char* stale_file :
         {"predictions.csv", "report.json", "models/d-fault_injection-repeat1-fold3.melon"}) {
      BOOST_TEST(!has_file(fs::path("out") / stale_file), stale_file);
    }
    for (const std::string& name : user_files) BOOST_TEST(has_file("out/" + name), name);
  }
}

BOOST_AUTO_TEST_CASE(multiple_files_are_validated_first_and_get_separate_directories) {
  write_experiment("dummy");
  write_file("f.yaml", read_text("e.yaml") + "name: e");
  BOOST_TEST(has_diagnostic(run_experiment("f.yaml --out out").standard_error, "duplicate-name",
                            {"f.yaml:", "out/e", "e.yaml"}));
  write_file("f.yaml", read_text("e.yaml") + "nome: f");
  BOOST_TEST(run_experiment("f.yaml --out out").exit_status == 2);
  BOOST_TEST(!has_file("out"));
  write_file("f.yaml", read_text("e.yaml"));
  write_experiment("{type: fault_injection, fault: error}");
  BOOST_TEST(run_experiment("f.yaml --out out").exit_status == 1);
  BOOST_TEST(read_csv_rows("out/e/failures.csv").size() == 3U);
  BOOST_TEST(read_csv_rows("out/f/scores.csv").size() == 3U);
}

BOOST_AUTO_TEST_CASE(corrupt_or_newer_store_is_reported) {
  write_experiment("fault_injection");
  run_experiment();
  std::string bytes = read_text("out/tasks.db");
  bytes.at(bytes.rfind("seed")) = 'x';
  write_file("out/tasks.db", bytes);
  BOOST_TEST(has_diagnostic(run_experiment().standard_error, "corrupt-file", {"tasks.db:"}));
  BOOST_TEST(run_experiment("--out out --fresh").exit_status == 0);

  sqlite3* database = nullptr;
  sqlite3_open((get_path() / "out/tasks.db").c_str(), &database);
  sqlite3_exec(database, "PRAGMA user_version = 2", nullptr, nullptr, nullptr);
  sqlite3_close(database);
  BOOST_TEST(
      has_diagnostic(run_experiment().standard_error, "newer-format", {"tasks.db:", "version 2"}));
}

BOOST_AUTO_TEST_CASE(missing_file_has_one_code_in_every_command) {
  write_experiment("dummy");
  const ProgramResult fit = run_melon({"fit", "e.yaml", "-o", "model"});
  BOOST_TEST_REQUIRE(fit.exit_status == 0);
  for (const ArgumentList& arguments : {ArgumentList{"describe", "absent"},
                                        {"run", "absent"},
                                        {"show", "absent"},
                                        {"predict", "model", "absent"}}) {
    BOOST_TEST(has_diagnostic(run_melon(arguments).standard_error, "file-not-found", {"absent"}));
  }
}

BOOST_AUTO_TEST_CASE(fit_does_not_report_tuning_as_unused_if_another_model_is_tuned) {
  const auto count_tuning_notices = [&](const std::string& models) {
    write_experiment(models, "tuning: {folds: 2}");
    return count_occurrences(
        run_melon({"fit", "e.yaml", "--model", "dummy", "-o", "model"}).standard_error, "'tuning'");
  };
  BOOST_TEST(count_tuning_notices("dummy, knn") == 1U);
  BOOST_TEST(count_tuning_notices("dummy, {type: knn, n_neighbors: {tune: [1, 2]}}") == 0U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace melon::test
