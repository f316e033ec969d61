// Tests the HTML page, the summaries and the figures that `melon run` and `melon report` write.
#include "report/html_report.hpp"
#include "support/diagnostics.hpp"
#include "support/report_fixture.hpp"
#include "text/strings.hpp"

using namespace melon::test;
using melon::core::read_file;

namespace {

constexpr const char* two_model_experiment =
    "{dataset: {path: iris.csv, target: class, task: classification}, models: [dummy, lda]}";

ProgramResult run_case(const std::string& name, const TemporaryDirectory& directory) {
  ProgramResult outcome = run_melon(
      {"run", get_source_path("tests/report/cases/" + name + ".yaml"), "--out", "a/b/c/run"},
      directory.get_path());
  BOOST_TEST_REQUIRE(outcome.exit_status == 0, outcome.standard_error);
  BOOST_TEST(!contains_text(outcome.standard_error, "not rendered"), outcome.standard_error);
  return outcome;
}

void check_contains_all(const std::string& text, std::initializer_list<std::string> substrings) {
  for (const std::string& substring : substrings)
    BOOST_TEST(contains_text(text, substring), "missing text: " + substring);
}

std::string list_figure_names(const std::string& name) {
  const TemporaryDirectory directory;
  run_case(name, directory);
  std::string names;
  for (const auto& entry : fs::directory_iterator(directory / "a/b/c/run/figures")) {
    names += entry.path().filename().string() + ' ';
  }
  return names;
}

// Returns the visible text of an SVG file, with entities decoded.
std::string extract_svg_text(const fs::path& svg) {
  std::string text;
  for (const std::string& fragment : melon::core::split_string(read_file(svg), '<')) {
    if (fragment.starts_with("text")) text += fragment.substr(fragment.find('>') + 1) + '\n';
  }
  const std::vector<std::pair<std::string, std::string>> entities{
      {"&lt;", "<"},  {"&gt;", ">"},  {"&quot;", "\""}, {"&#39;", "'"},
      {"&#45;", "-"}, {"\u200B", ""}, {"&amp;", "&"}};
  for (const auto& [entity, character] : entities) {
    for (size_t offset = 0; (offset = text.find(entity, offset)) != std::string::npos;
         offset += character.size()) {
      text.replace(offset, entity.size(), character);
    }
  }
  return text;
}

}  // namespace

BOOST_AUTO_TEST_CASE(findings_and_summaries_name_the_best_model) {
  const ReportFixture run(two_model_experiment);
  const std::string page = run.read_text("report.html");
  check_contains_all(page, {"Which model is best?</h2><strong>lda<", "<strong>Significantly ahead<",
                            "ahead in 10 of 10 splits", "stratified 10-fold cross-validation",
                            "150 rows and 4 features", "The seed was 0"});
  check_contains_all(run.read_text("summary.md"),
                     {"| lda | **0.9800 ± ", "| dummy | 0.3333 ± 0.0000 † |"});
  check_contains_all(run.read_text("summary.tex"),
                     {"\\toprule", "lda & \\textbf{0.9800 $\\pm$ ", "0.0000$^\\dagger$ \\\\"});
}

BOOST_AUTO_TEST_CASE(significance_is_claimed_only_when_a_test_supports_it) {
  const auto render_page = [](const std::string& keys) {
    return ReportFixture("{dataset: iris.csv, " + keys + "}").read_text("report.html");
  };
  check_contains_all(render_page("models: [lda, naive_bayes]"), {"Its lead may be chance"});
  check_contains_all(render_page("models: [lda, {type: lda, name: twin}]"),
                     {"lda and twin<", "A tie"});
  check_contains_all(render_page("models: [lda, decision_tree], evaluation: train"),
                     {"score is optimistic"});
  check_contains_all(
      render_page("models: [lda, decision_tree], metrics: [train_accuracy, accuracy]"),
      {"It leads decision_tree by"});
  check_contains_all(render_page("models: [lda, naive_bayes, dummy], compare_to: dummy"),
                     {"Significantly ahead of dummy", "tested against no other", "<sup>‡"});
}

BOOST_AUTO_TEST_CASE(lower_error_ranks_first_and_failed_model_is_unranked) {
  const ReportFixture run(
      "{dataset: concrete.csv, evaluation: holdout, models: [dummy, linear_regression, {type: "
      "linear_regression, name: diverging, solver: gd, learning_rate: 1000}]}",
      "", {}, 1);
  check_contains_all(
      run.read_text("report.html"),
      {"<strong>linear_regression<", "some tasks failed", "<li>diverging (1 of 1 split): "});
  check_contains_all(run.read_text("summary.md"), {"| diverging | failed |"});
}

BOOST_AUTO_TEST_CASE(malformed_description_omits_figures_without_failing_the_task) {
  const ReportFixture run("{dataset: iris.csv, model: malformed_description, evaluation: holdout}");
  check_contains_all(
      run.read_text("report.html"),
      {"accuracy 0.3333", "malformed_description: some figures are omitted", "column index 4"});
}

BOOST_AUTO_TEST_CASE(html_omits_figures_beyond_the_size_limit) {
  using namespace melon::core::reporting;
  const Figure large_figure{.svg = "<svg><text>" + std::string(1'000'000, 'x') + "</text></svg>"};
  const std::string page =
      format_report_html(read_report_data(get_source_path("tests/report/cases/format_1.json")),
                         {{.title = "Many", .figures = Figures(7, large_figure)}});
  BOOST_TEST(page.size() < 4'000'000U);
  check_contains_all(page, {"Figure 3.", "omits 4 figures"});
}

BOOST_AUTO_TEST_CASE(figure_types_depend_on_the_experiment) {
  check_contains_all(
      list_figure_names("melons"),
      {"scores-watermelon_3a.svg", "roc-", "precision-recall-", "confusion-",
       "regions-watermelon_3a-支持向量机.svg", "tuning-watermelon_3a-支持向量机.svg",
       "tree-watermelon_3a-decision_tree.svg", "importances-", "weights-watermelon_3a-lda",
       "stages-watermelon_3a-adaboost", "training-watermelon_3a-linear_svm"});
  check_contains_all(list_figure_names("curve"), {"bias-variance-", "curve-", "predicted-"});
  check_contains_all(list_figure_names("learning"), {"learning-curve-iris.svg"});
  check_contains_all(list_figure_names("thirty"),
                     {"critical-difference.svg", "sweep-n_neighbors-wine.svg"});
}

BOOST_AUTO_TEST_CASE(special_characters_in_names_are_escaped) {
  const TemporaryDirectory directory;
  const fs::path run_directory = directory / "a/b/c/run";
  run_case("awkward", directory);
  const ProgramResult report_outcome =
      run_melon({"report", run_directory, "--format", "pdf"}, directory.get_path());
  BOOST_TEST(report_outcome.standard_error == "");
  std::string plot_text;
  std::string tree_text;
  for (const auto& entry : fs::recursive_directory_iterator(directory.get_path())) {
    if (entry.is_directory()) continue;
    const fs::path& file = entry.path();
    BOOST_TEST(
        (file.parent_path() == run_directory || file.parent_path() == run_directory / "figures"),
        file);
    BOOST_TEST(file.filename() != "ran");
    if (file.extension() != ".svg") continue;
    (file.filename().string().starts_with("tree") ? tree_text : plot_text) +=
        extract_svg_text(file);
  }
  check_contains_all(
      plot_text, {"<script>alert(1)</script>", "'`touch ran`$x_1%s \"&#x", "<b>&lt;\\N\\U+221E",
                  "=`touch ran`%d", "'`touch ran` $(touch ran) 100%_\\", "&#x]]> | [b] *c* ^~{"});
  check_contains_all(tree_text, {"<script>alert('tree')</script>", "<b>&lt;\\N\\U+221E"});
  BOOST_TEST(!contains_text(read_file(run_directory / "report.html"), "<script"));
  BOOST_TEST(!contains_text(read_file(run_directory / "summary.md"), "<script"));
  check_contains_all(read_file(run_directory / "summary.tex"),
                     {"\\$(touch ran) 100\\%\\_\\textbackslash{}"});
}

BOOST_AUTO_TEST_CASE(missing_gnuplot_and_graphviz_produce_tables_and_one_notice) {
  const TemporaryDirectory directory;
  const ProgramResult outcome =
      run_program({"env", "PATH=" + directory.get_path().string(), get_build_path("bin/melon"),
                   "run", get_source_path("tests/report/cases/learning.yaml"), "--out", "run"},
                  directory.get_path());
  const std::string notice = "Graphviz is not installed and gnuplot is not installed";
  BOOST_TEST(outcome.exit_status == 0);
  BOOST_TEST(contains_text(outcome.standard_error, notice));
  BOOST_TEST(outcome.standard_error.find("not installed;") ==
             outcome.standard_error.rfind("not installed;"));
  check_contains_all(read_file(directory / "run/report.html"), {"<table>", notice});
  BOOST_TEST(!fs::exists(directory / "run/figures"));
}

BOOST_AUTO_TEST_CASE(deferred_report_equals_the_immediate_report) {
  const ReportFixture run(two_model_experiment, "", {"--no-report"});
  BOOST_TEST(!fs::exists(run.get_path("report.html")));
  const ProgramResult outcome = run.run_command({"report", "run", "--format", "png"});
  BOOST_TEST_REQUIRE(outcome.exit_status == 0, outcome.standard_error);
  BOOST_TEST(run.read_text("figures/scores-iris.png").starts_with("\x89PNG"));
  BOOST_TEST(run.read_text("report.html") ==
             ReportFixture(two_model_experiment).read_text("report.html"));
}

// format_1.json was written by the first release and must never be regenerated.
BOOST_AUTO_TEST_CASE(old_report_format_loads_and_newer_or_corrupt_files_are_rejected) {
  const TemporaryDirectory directory;
  const auto run_report_command = [&](const std::string& json) {
    directory.write_file("report.json", json);
    return run_melon({"report", "."}, directory.get_path());
  };
  BOOST_TEST(run_report_command(read_file(get_source_path("tests/report/cases/format_1.json")))
                 .exit_status == 0);
  check_contains_all(read_file(directory / "summary.md"),
                     {"| decision\\_tree | **0.8250 ± 0.2363** |"});
  BOOST_TEST(fs::exists(directory / "figures/tree-watermelon_3a-decision_tree.svg"));
  BOOST_TEST(has_diagnostic(run_report_command(R"({"format": 2})").standard_error, "newer-format",
                            {"report.json:", "2"}));
  for (const char* corrupt_json : {"{", R"({"format": 1})", R"({"format": 1, "datasets": [{}]})"}) {
    const ProgramResult outcome = run_report_command(corrupt_json);
    BOOST_TEST(outcome.exit_status == 2);
    BOOST_TEST(has_diagnostic(outcome.standard_error, "corrupt-file", {"report.json:"}));
  }
  BOOST_TEST(has_diagnostic(run_melon({"report", "nowhere"}, directory.get_path()).standard_error,
                            "not-a-run-directory", {"nowhere:"}));
  BOOST_TEST(has_diagnostic(
      run_melon({"report", ".", "--format", "gif"}, directory.get_path()).standard_error,
      "invalid-option", {"--format", "'gif'"}));
}
