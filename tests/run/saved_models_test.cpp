// End-to-end tests of `melon fit`, `melon predict` and `melon show`.

#include <nlohmann/json.hpp>

#include "plugin/estimator_parser.hpp"
#include "support/diagnostics.hpp"
#include "support/fitting.hpp"
#include "support/program.hpp"
#include "support/tolerance.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

using namespace melon::test;
using melon::core::read_file;

namespace {

class SavedModelFixture {
 public:
  SavedModelFixture() {
    for (const char* name : {"watermelon_2.csv", "watermelon_2a.csv", "watermelon_3.csv",
                             "iris.csv", "concrete.csv"}) {
      fs::copy(get_source_path("data") / name, directory.get_path());
    }
  }

  ProgramResult run_command(const std::vector<std::string>& arguments) const {
    return run_melon(arguments, directory.get_path());
  }

  ProgramResult run_successfully(const std::vector<std::string>& arguments) const {
    ProgramResult outcome = run_command(arguments);
    BOOST_REQUIRE_MESSAGE(outcome.exit_status == 0, outcome.standard_error);
    return outcome;
  }

  void fit_model(const std::string& yaml) const {
    directory.write_file("e.yaml", yaml);
    run_successfully({"fit", "e.yaml", "-o", "m"});
  }

  void check_input_error(const std::vector<std::string>& arguments, std::string_view expected_code,
                         std::initializer_list<std::string_view> expected_parts) const {
    const ProgramResult outcome = run_command(arguments);
    BOOST_TEST(outcome.exit_status == 2);
    BOOST_TEST(has_diagnostic(outcome.standard_error, expected_code, expected_parts));
    BOOST_TEST(outcome.standard_output.empty());
  }

  TemporaryDirectory directory;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(saved_models, SavedModelFixture)

BOOST_AUTO_TEST_CASE(every_bundled_plugin_predicts_bit_for_bit_after_loading) {
  // The models come from the plugin directory, so a new plugin is tested automatically.
  std::vector<std::string> models;
  for (const fs::directory_entry& library :
       fs::directory_iterator(get_build_path("lib/melon/plugins"))) {
    const std::string name = library.path().stem();
    const bool is_model =
        !melon::core::parse_estimator(name, get_test_registry())->has_capability(MELON_TRANSFORM);
    models.push_back(
        is_model
            ? name
            : format_text("{{type: logistic_regression, name: {0}, preprocess: [{0}]}}", name));
  }
  BOOST_TEST(models.size() >= 22);
  directory.write_file(
      "e.yaml",
      format_text(
          "dataset: {{path: watermelon_3.csv, test: watermelon_3.csv}}\npreprocess: [sign_labels]\n"
          "models: [{}]\nsave: [predictions]",
          melon::core::join_strings(models)));
  run_successfully({"run", "e.yaml", "--out", "out", "--no-report"});
  std::string fitted_model_name;
  std::vector<CsvRecord> loaded_predictions;
  for (const CsvRecord& row : read_csv(directory / "out/predictions.csv")) {
    if (std::exchange(fitted_model_name, row.at("model")) != row.at("model")) {
      run_successfully({"fit", "e.yaml", "-o", "m", "--model", fitted_model_name});
      loaded_predictions =
          parse_csv(run_successfully({"predict", "m", "watermelon_3.csv"}).standard_output);
    }
    const CsvRecord& loaded_row = loaded_predictions.at(std::stoul(row.at("row")) - 1);
    BOOST_TEST_INFO(fitted_model_name);
    BOOST_TEST(
        (loaded_row.at("prediction") == row.at("prediction") &&
         loaded_row.at(loaded_row.contains("p_是") ? "p_是" : "score_是") == row.at("score")));
  }
}

BOOST_AUTO_TEST_CASE(predict_accepts_extra_columns_missing_values_and_unseen_categories) {
  fit_model("dataset: watermelon_3.csv\nmodel: logistic_regression");
  const ProgramResult baseline = run_successfully({"predict", "m", "watermelon_3.csv"});
  BOOST_TEST(baseline.standard_output.starts_with("row,编号,prediction,p_是,p_否\n1,1,是,"));

  directory.write_file("new.csv",
                       "note,含糖率,密度,触感,脐部,纹理,敲声,根蒂,色泽,编号\n"
                       "=1+1,0.103,0.719,硬滑,稍凹,稍糊,沉闷,蜷缩,青绿,017\n"
                       "b,,0.7,硬滑,稍凹,稍糊,沉闷,蜷缩,,018\n"
                       "c,,0.7,硬滑,稍凹,稍糊,沉闷,蜷缩,紫色,019\n");
  const ProgramResult outcome =
      run_successfully({"predict", "m", "new.csv", "--keep", "编号,note"});
  const std::vector<CsvRecord> rows = parse_csv(outcome.standard_output);
  BOOST_REQUIRE(rows.size() == 3);
  BOOST_TEST(rows[0].at("编号") == "017");
  BOOST_TEST(rows[0].at("note") == "'=1+1");
  BOOST_TEST(is_close(std::stod(rows[0].at("p_是")),
                      std::stod(parse_csv(baseline.standard_output)[16].at("p_是")), 1e-12));
  BOOST_TEST(rows[2].at("p_是") == rows[1].at("p_是"));
  BOOST_TEST(contains_text(outcome.standard_error, "色泽"));

  directory.write_file("short.csv",
                       "密度,触感,脐部,纹理,敲声,根蒂,色泽\n0.719,硬滑,稍凹,稍糊,沉闷,蜷缩,青绿\n");
  check_input_error({"predict", "m", "short.csv"}, "missing-column", {"short.csv", "含糖率"});
}

BOOST_AUTO_TEST_CASE(regressor_predicts_numbers_and_shows_weights_by_name) {
  directory.write_file("line.csv", "width,y\n0.5,2.5\n1.5,4.5\n2.5,6.5\n");
  fit_model("dataset: line.csv\nmodel: linear_regression");
  BOOST_TEST(is_close(
      std::stod(parse_csv(run_successfully({"predict", "m", "line.csv"}).standard_output)[2].at(
          "prediction")),
      6.5, 1e-12));
  const std::string show_output = run_successfully({"show", "m"}).standard_output;
  BOOST_TEST(contains_text(show_output, "width             2\n"), show_output);
  BOOST_TEST(contains_text(show_output, "(intercept)     1.5\n"));
  const auto json =
      nlohmann::json::parse(run_successfully({"show", "m", "--json"}).standard_output);
  BOOST_TEST(json["model"]["columns"][0]["name"] == "width");
  BOOST_TEST(is_close(json["model"]["learned"]["weights"][0]["values"][0].get<double>(), 2, 1e-12));
}

BOOST_AUTO_TEST_CASE(show_prints_the_textbook_tree_with_gains) {
  fit_model(
      "dataset: watermelon_2.csv\nmodel: {type: decision_tree, criterion: entropy, "
      "categorical_split: multiway}");
  const std::string show_output = run_successfully({"show", "m"}).standard_output;
  BOOST_TEST(contains_text(show_output, "  纹理 = ?  (是 8, 否 9; gain 0.380592)\n"), show_output);
  BOOST_TEST(
      contains_text(show_output,
                    "gains: 色泽 0.108125, 根蒂 0.142675, 敲声 0.140781, 纹理 0.380592, 脐部 "
                    "0.289159, 触感 0.006046"));
  BOOST_TEST(contains_text(show_output, "清晰 (or missing) → 根蒂 = ?"));
  BOOST_TEST(contains_text(show_output, "模糊 → 否  (否 3)"));
}

BOOST_AUTO_TEST_CASE(show_names_support_vectors_by_row_and_weights_for_the_positive_class) {
  directory.write_file("unlabeled_row.csv", "x,class\n9.5,yes\n7.5,\n3.5,yes\n1.5,no\n-4.5,no\n");
  fit_model("dataset: unlabeled_row.csv\nmodel: {type: svm, kernel: linear}");
  const std::string show_output = run_successfully({"show", "m"}).standard_output;
  BOOST_TEST(contains_text(show_output, "support vectors: 2, in the file's rows 3, 4\n"),
             show_output);
  BOOST_TEST(contains_text(show_output, "weight for yes"));
  BOOST_TEST(contains_text(show_output, " -2.5\n"));
}

BOOST_AUTO_TEST_CASE(show_names_the_steps_and_columns_of_a_member_pipeline) {
  fit_model(
      "dataset: watermelon_3.csv\nmodel: {type: bagging, n_estimators: 2, base: {type: "
      "logistic_regression, preprocess: [zscore, {type: pca, n_components: 2}]}}");
  const std::string weights_output = run_successfully({"show", "m"}).standard_output;
  BOOST_TEST(contains_text(weights_output, "member 2: logistic_regression, after zscore and pca\n"),
             weights_output);
  BOOST_TEST(contains_text(weights_output, "    pc2 "));
  BOOST_TEST(!contains_text(weights_output, "色泽"));

  fit_model(
      "dataset: watermelon_2.csv\nmodel: {type: one_vs_rest, base: {type: adaboost, n_estimators: "
      "1, base: {type: decision_tree, max_depth: 1, preprocess: [one_hot]}}}");
  const std::string tree_output = run_successfully({"show", "m"}).standard_output;
  BOOST_TEST(contains_text(tree_output, "member 1: decision_tree, after one_hot"), tree_output);
  BOOST_TEST(contains_text(tree_output, "纹理=清晰 = ?"));
}

BOOST_AUTO_TEST_CASE(corrupt_or_newer_model_file_is_rejected) {
  fit_model("dataset: iris.csv\nmodel: svm");
  const std::string original_bytes = read_file(directory / "m");
  std::string corrupt_bytes = original_bytes;
  corrupt_bytes[original_bytes.size() / 2] ^= 1;
  std::string newer_version_bytes = original_bytes;
  newer_version_bytes[12] = 9;
  for (const auto& [bytes, expected_code] : {std::pair(corrupt_bytes, "corrupt-file"),
                                             {original_bytes.substr(0, 100), "corrupt-file"},
                                             {newer_version_bytes, "newer-format"},
                                             {"a,b\n", "not-a-model-file"}}) {
    directory.write_file("bad", bytes);
    check_input_error({"predict", "bad", "iris.csv"}, expected_code, {"bad:"});
  }
}

BOOST_AUTO_TEST_CASE(fit_tunes_selects_by_name_and_overwrites_only_model_files) {
  directory.write_file("e.yaml",
                       "dataset: iris.csv\nmodels: [dummy, {type: svm, C: {tune: [1e-6, 1]}}]");
  check_input_error({"fit", "e.yaml", "-o", "m"}, "missing-argument", {"--model", "dummy, svm"});
  check_input_error({"fit", "e.yaml", "-o", "m", "--model", "svn"}, "unknown-model",
                    {"--model:", "'svn'", "'svm'"});
  check_input_error({"fit", "e.yaml", "-o", "absent/m", "--model", "svm"}, "unwritable-file",
                    {"absent/m:"});
  check_input_error({"fit", "e.yaml", "-o", "iris.csv", "--model", "svm"}, "file-exists",
                    {"iris.csv:"});
  BOOST_TEST(read_file(directory / "iris.csv") == read_file(get_source_path("data/iris.csv")));
  BOOST_TEST(contains_text(
      run_successfully({"fit", "e.yaml", "-o", "m", "--model", "svm"}).standard_output,
      "with C=1 "));
}

BOOST_AUTO_TEST_CASE(run_saves_one_model_per_split) {
  directory.write_file(
      "e.yaml",
      "dataset: watermelon_2a.csv\nmodel: svm\nevaluation: {type: kfold, folds: 3}\nsave: "
      "[models]");
  run_successfully({"run", "e.yaml", "--out", "out", "--no-report"});
  size_t model_count = 0;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(directory / "out/models")) {
    if (!entry.is_regular_file()) continue;
    ++model_count;
    BOOST_TEST(
        parse_csv(run_successfully({"predict", entry.path(), "watermelon_2a.csv"}).standard_output)
            .size() == 17);
  }
  BOOST_TEST(model_count == 3);
}

BOOST_AUTO_TEST_SUITE_END()
