// melon init: prints a starter experiment for a data file.
#include <melon/abi.h>

#include <algorithm>
#include <map>

#include "data_argument.hpp"
#include "dataset/file_summary.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::host {
namespace {

using core::operator""_code;

// A line is printed if all the conditions before its '|' are true.
constexpr std::string_view models_template =
    R"(|# All models are evaluated on the same splits. `melon plugins` lists the available models, and
|# `melon plugins NAME` lists a model's parameters. To tune a parameter in each training split:
|#   - {type: decision_tree, max_depth: {tune: [2, 4, 8]}}
|models:
classification|  - dummy                  # baseline: predicts the most frequent class
regression|  - dummy                  # baseline: predicts the mean
classification|  - type: logistic_regression
regression|  - type: linear_regression
regression wide|    reg_lambda: 0.1        # many features per row: an unregularized fit would overfit
|    preprocess: [zscore]
medium|  - type: knn
medium|    preprocess: [zscore]   # distances require features on the same scale
classification small|  - type: svm
classification small|    preprocess: [zscore]
|  - decision_tree
|  - random_forest
boostable|  - gradient_boosting
|
|# The first metric ranks the models.
classification balanced binary|metrics: [accuracy, balanced_accuracy, auc]
classification balanced multiclass|metrics: [accuracy, balanced_accuracy]
classification imbalanced binary|metrics: [balanced_accuracy, auc, accuracy]   # accuracy is misleading for imbalanced classes
classification imbalanced multiclass|metrics: [balanced_accuracy, accuracy]   # accuracy is misleading for imbalanced classes
regression|metrics: [rmse, mae, r2])";

std::map<std::string, bool> evaluate_template_conditions(const core::FileSummary& summary,
                                                         size_t row_count) {
  const std::vector<size_t>& class_counts = summary.columns[summary.target].category_counts;
  const bool is_classification = summary.task_type == MELON_CLASSIFICATION;
  const bool is_imbalanced =
      is_classification && 4 * *std::ranges::max_element(class_counts) > 3 * row_count;
  size_t feature_count = 0;  // after one-hot encoding
  for (const core::ColumnSummary& column : summary.columns) {
    if (column.role == "feature")
      feature_count += std::clamp<size_t>(column.categories.size(), 1, 100);
  }
  // svm and knn are quadratic in row_count, and gradient_boosting builds one tree per class.
  return {{"classification", is_classification},
          {"regression", !is_classification},
          {"binary", class_counts.size() == 2},
          {"multiclass", class_counts.size() > 2},
          {"balanced", !is_imbalanced},
          {"imbalanced", is_imbalanced},
          {"wide", 4 * feature_count > row_count},
          {"small", row_count <= 10'000},
          {"medium", row_count >= 10 && row_count <= 50'000},
          {"boostable", row_count >= 200 && class_counts.size() <= 30}};
}

std::string format_models(const std::map<std::string, bool>& conditions) {
  std::string text;
  for (const std::string& line : core::split_string(models_template, '\n')) {
    const size_t separator_index = line.find('|');
    const std::vector<std::string> required_conditions =
        core::split_string(line.substr(0, separator_index), ' ');
    if (separator_index == 0 ||
        std::ranges::all_of(required_conditions,
                            [&](const std::string& name) { return conditions.at(name); })) {
      text += line.substr(separator_index + 1) + '\n';
    }
  }
  return text;
}

const char* get_evaluation_yaml(const core::DatasetSpec& spec, size_t row_count) {
  if (spec.test) return "test   # train on `path`, score on `test`";
  if (row_count < 30) return "loo   # leave-one-out, because the dataset has few rows";
  if (row_count < 300)
    return "{type: kfold, folds: 5, repeats: 4}   # repeats reduce the variance on a small dataset";
  if (row_count < 5000) return "{type: kfold, folds: 10}";
  if (row_count < 100'000) return "{type: kfold, folds: 5}";
  return "{type: holdout, test_fraction: 0.2}   # one split is enough for a large dataset";
}

// Formats the keys from --set, the inferred target and task type, and the notices as YAML
// comments.
std::string format_dataset(core::DatasetSpec spec, const core::FileSummary& summary) {
  spec.target = summary.resolved_spec.target;
  spec.task_type = summary.task_type;
  // Paths are absolute so that the experiment file works in any directory.
  for (core::fs::path* path : {&spec.path, spec.test ? &*spec.test : nullptr,
                               spec.validation ? &*spec.validation : nullptr}) {
    if (path != nullptr) *path = core::fs::absolute(*path);
  }
  std::string text =
      core::format_text("dataset:\n  name: {}\n", core::format_yaml_scalar(spec.name));
  for (const auto& [key, value] : core::format_spec_entries(spec, {})) {
    text += core::format_text("  {}: {}\n", key, value);
  }
  for (const std::string& notice : summary.notices)
    text += "  # " + core::replace_control_characters(notice) + '\n';
  return text;
}

void validate_dataset(const core::DatasetSpec& spec, const core::FileSummary& summary,
                      size_t row_count) {
  constexpr size_t min_row_count = 4;
  if (!summary.errors.empty()) throw core::InputError(summary.errors);
  if (row_count < min_row_count) {
    throw core::InputError(
        spec.location, "too-few-rows"_code,
        core::format_text(
            "comparing models requires at least {} rows with a target value, but the file has {}",
            min_row_count, row_count));
  }
  if (summary.columns[summary.target].category_counts.size() == 1) {
    throw core::InputError(
        spec.location, "invalid-target"_code,
        core::format_text(
            "the target '{}' has only one class; choose another column with --set target=NAME",
            core::replace_control_characters(summary.columns[summary.target].name)));
  }
}

int run_init_command(const Arguments& arguments) {
  const ParsedOptions options(arguments, {"melon init DATA [OPTIONS]", 1, 1, {dataset_key_option}});
  const core::DatasetSpec spec = parse_data_argument(options);
  const core::FileSummary summary = core::describe_file(spec);
  const size_t row_count = summary.row_count - summary.columns[summary.target].missing_count;
  validate_dataset(spec, summary, row_count);
  core::print_text(stdout,
                   "# Which model best predicts {} from these {} rows?\n# Save this to a file, "
                   "then run it with `melon run FILE`.\n\n{}\n{}\nevaluation: {}\n",
                   core::replace_control_characters(summary.columns[summary.target].name),
                   row_count, format_dataset(spec, summary),
                   format_models(evaluate_template_conditions(summary, row_count)),
                   get_evaluation_yaml(spec, row_count));
  return 0;
}

const CommandRegistration command("init", 21, "print a commented experiment file for a data file",
                                  run_init_command);

}  // namespace
}  // namespace melon::host
