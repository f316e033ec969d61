// Reproduces a published gradient descent run of the linear SVM through the melon executable.

#include "helpers.hpp"
#include "support/program.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

using namespace melon::test;
using melon::core::read_file;

namespace {

constexpr auto gd_model_yaml = "{type: linear_svm, solver: gd}";

// Runs the experiment with directory / "out" as its output directory.
ProgramResult run_svm_experiment(const TemporaryDirectory& directory, const fs::path& train_path,
                                 const fs::path& test_path, const std::string& model) {
  directory.write_file("svm.yaml", format_text(R"(
dataset: {{path: '{}', test: '{}', name: exercise}}
preprocess: [zscore, sign_labels]
model: {}
metrics: [accuracy, train_accuracy, iterations]
save: [predictions]
)",
                                               train_path.string(), test_path.string(), model));
  ProgramResult result =
      run_melon({"run", "svm.yaml", "--out", "out", "--no-report"}, directory.get_path());
  BOOST_TEST_REQUIRE(result.exit_status == 0, result.standard_error);
  return result;
}

std::map<size_t, double> read_curve(const TemporaryDirectory& directory, const std::string& name) {
  std::map<size_t, double> points;
  for (CsvRecord& point : read_csv(directory / "out/curves.csv")) {
    if (point["name"] == name) points[std::stoul(point["step"])] = std::stod(point["value"]);
  }
  return points;
}

double read_metric(const TemporaryDirectory& directory, const std::string& name) {
  for (CsvRecord& line : read_csv(directory / "out/summary.csv")) {
    if (line["metric"] == name) return std::stod(line["mean"]);
  }
  return NAN;
}

struct PublishedResult {
  std::string dataset_name;
  std::map<size_t, std::string> losses;  // by epoch; training stops at the last one
  double train_accuracy, test_accuracy;
};

void check_published_run(const PublishedResult& published) {
  const TemporaryDirectory directory;
  const ProgramResult result = run_svm_experiment(
      directory, get_reference_path("svm_report/train_" + published.dataset_name + ".txt"),
      get_reference_path("svm_report/test_" + published.dataset_name + ".txt"), gd_model_yaml);
  const std::map<size_t, double> losses = read_curve(directory, "loss");
  for (const auto& [epoch, loss] : published.losses) {
    BOOST_TEST(format_text("{:.4f}", losses.at(epoch)) == loss);
    BOOST_TEST(
        contains_text(result.standard_error, format_text("epoch {:>5}  loss {}", epoch, loss)));
  }
  const size_t last_epoch = published.losses.rbegin()->first;
  BOOST_TEST(losses.rbegin()->first == last_epoch);
  BOOST_TEST(read_metric(directory, "iterations") == last_epoch);
  BOOST_TEST(
      contains_text(result.standard_error, format_text("stopped early at epoch {}", last_epoch)));
  BOOST_TEST(format_text("{:.6f}", read_curve(directory, "learning_rate").at(2000)) == "0.036797");
  BOOST_TEST(std::abs(read_curve(directory, "accuracy").at(last_epoch) - published.train_accuracy) <
             1e-12);
  BOOST_TEST(read_metric(directory, "train_accuracy") == published.train_accuracy);
  BOOST_TEST(read_metric(directory, "accuracy") == published.test_accuracy);
}

// Returns the text of a file whose lines end in the label -1 or 1, with those labels replaced by
// `label_names`.
std::string replace_labels(const fs::path& path, const std::array<std::string, 2>& label_names) {
  std::string text;
  for (const std::string& line : melon::core::split_string(read_file(path), '\n')) {
    const size_t label_offset = line.rfind(' ') + 1;
    text += line.ends_with('1')
                ? line.substr(0, label_offset) + label_names.at(line[label_offset] == '-' ? 0 : 1)
                : line;
    text += '\n';
  }
  return text;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(published_run)

BOOST_AUTO_TEST_CASE(gradient_descent_reproduces_published_values,
                     *boost::unit_test::precondition(has_reference_data)) {
  check_published_run(
      {"linear",
       {{1, "0.8834"}, {2000, "0.1116"}, {4000, "0.1109"}, {6000, "0.1107"}, {16000, "0.1106"}},
       0.955,
       0.975});
  check_published_run({"kernel",
                       {{1, "0.9460"}, {2000, "0.3947"}, {4000, "0.3947"}, {6000, "0.3947"}},
                       0.815,
                       0.81});
}

BOOST_AUTO_TEST_CASE(exact_solver_reaches_known_optimum,
                     *boost::unit_test::precondition(has_reference_data)) {
  for (const auto& [dataset_name, optimum] :
       {std::pair{"linear", 0.110359}, {"kernel", 0.394690}}) {
    std::istringstream file(
        read_file(get_reference_path(format_text("svm_report/train_{}.txt", dataset_name))));
    file.ignore(100, '\n');
    Matrix x;
    std::vector<double> labels;
    for (double a = 0, b = 0, label = 0; file >> a >> b >> label;) {
      x.push_back({a, b});
      labels.push_back(label > 0 ? 1 : 0);
    }
    const FittedTestModel fitted("linear_svm",
                                 standardize_columns(make_classification_dataset(x, labels)));
    BOOST_TEST(std::abs(get_fact(fitted, "loss").value_or(0) - optimum) < 5e-7);
  }
}

BOOST_AUTO_TEST_CASE(label_names_do_not_affect_results) {
  std::set<std::string> curves;
  std::set<std::vector<std::string>> scores;
  for (const auto& label_names :
       std::vector<std::array<std::string, 2>>{{"0", "1"}, {"-1", "+1"}, {"否", "是"}}) {
    const TemporaryDirectory directory;
    const fs::path data_path = directory.write_file(
        "data.txt", replace_labels(get_source_path("data/two_blobs_train.txt"), label_names));
    run_svm_experiment(directory, data_path, data_path, gd_model_yaml);
    curves.insert(read_file(directory / "out/curves.csv"));
    std::vector<std::string> column;
    for (CsvRecord& row : read_csv(directory / "out/predictions.csv")) {
      BOOST_TEST(row["prediction"] == label_names.at(std::stod(row["score"]) >= 0 ? 1 : 0));
      column.push_back(row["score"]);
    }
    BOOST_TEST(column.size() > 100);
    scores.insert(column);
  }
  BOOST_TEST(curves.size() == 1);
  BOOST_TEST(scores.size() == 1);
}

BOOST_AUTO_TEST_SUITE_END()
