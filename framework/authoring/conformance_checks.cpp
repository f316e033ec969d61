#include "authoring/conformance_checks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "authoring/determinism_checks.hpp"
#include "plugin/estimator_parser.hpp"
#include "system/floating_point.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

void check_classification_accuracy(const ModelOutput& output, const std::vector<double>& targets,
                                   double min_accuracy) {
  double correct_count = 0;
  double top_ranked_count = 0;
  for (size_t i = 0; i < output.row_count; ++i) {
    const size_t true_class_column = 1 + static_cast<size_t>(targets[i]);
    bool is_highest = true;
    for (size_t j = 1; j < output.get_column_count(); ++j) {
      is_highest =
          is_highest && (j == true_class_column || output(i, j) < output(i, true_class_column));
    }
    correct_count += output(i, 0) == targets[i] ? 1 : 0;
    top_ranked_count += is_highest ? 1 : 0;
  }
  const auto row_count = static_cast<double>(output.row_count);
  check_requirement(
      correct_count >= min_accuracy * row_count,
      format_text("{} of {} rows were classified correctly, although one threshold separates each "
                  "class; check the update rule, and that each prediction is a class code (or, "
                  "with signed labels, a value that is positive for +1)",
                  correct_count, row_count));
  check_requirement(
      top_ranked_count >= min_accuracy * row_count,
      format_text(
          "the true class has the highest score in {} of {} rows; scores must be column-major with "
          "one column per class code, and a larger score must mean a more likely class",
          top_ranked_count, row_count));
}

void check_regression_r2(const ModelOutput& output, const std::vector<double>& targets) {
  const double mean =
      std::ranges::fold_left(targets, 0.0, std::plus()) / static_cast<double>(targets.size());
  double residual_sum_of_squares = 0;
  double total_sum_of_squares = 0;
  for (size_t i = 0; i < targets.size(); ++i) {
    residual_sum_of_squares += std::pow(output(i, 0) - targets[i], 2);
    total_sum_of_squares += std::pow(mean - targets[i], 2);
  }
  check_requirement(residual_sum_of_squares < total_sum_of_squares / 2,
                    format_text("r2 is {:.2f} on y = x1 - x2, expected more than 0.5; check the "
                                "update rule, the intercept and the default number of iterations",
                                1 - residual_sum_of_squares / total_sum_of_squares));
}

void check_test_score(const CheckConfiguration& configuration, const Model& model) {
  const CheckDataset test = make_test_dataset(configuration);
  const ModelOutput output =
      compute_model_output(model, test.table, configuration.make_call_context());
  // A decision stump has one split, so it can separate only two of three classes.
  if (configuration.class_count > 0)
    check_classification_accuracy(output, test.targets,
                                  configuration.class_count == 2 ? 0.85 : 0.6);
  if (configuration.class_count == 0) check_regression_r2(output, test.targets);
}

void check_fit_and_predict(const CheckConfiguration& configuration) {
  const CheckDataset validation = make_synthetic_dataset(configuration, default_row_count / 2, 3);
  compute_test_output(configuration,
                      fit_on_dataset(configuration, make_training_dataset(configuration),
                                     configuration.make_call_context(), &validation));
}

void check_learning(const CheckConfiguration& configuration) {
  check_test_score(configuration, fit_default_model(configuration));
}

// Modifies the zero-weight rows instead of removing them, because removal would shift the random
// draws of a randomized method.
void check_zero_weights(const CheckConfiguration& configuration) {
  CheckDataset dataset = make_training_dataset(configuration);
  dataset.weights.assign(default_row_count, 1);
  for (size_t i = 0; i < default_row_count; i += 5) dataset.weights[i] = 0;
  const ModelOutput expected = compute_test_output(
      configuration, fit_on_dataset(configuration, dataset, configuration.make_call_context()));

  dataset.table.clear_cache();
  for (size_t i = 0; i < default_row_count; i += 5) {
    dataset.targets[i] = configuration.class_count > 0
                             ? static_cast<double>((i + 1) % configuration.class_count)
                             : 100;
    for (size_t j = 0; j < numeric_column_count; ++j) dataset.table.get_column(j)[i] *= 1.5;
  }
  const ModelOutput output = compute_test_output(
      configuration, fit_on_dataset(configuration, dataset, configuration.make_call_context()));
  check_requirement(
      std::ranges::equal(output.cells, expected.cells, are_nearly_equal),
      "changing rows of weight 0 changed the result; use the weights in every sum, threshold and "
      "default, or do not declare MELON_WEIGHTS, and melon will resample the rows by weight");
}

// The `test` rows have no missing values, so the output of a step must have none.
void check_finite_output(const CheckConfiguration& configuration, const CheckDataset& training,
                         const CheckDataset& test) {
  const ModelOutput output = compute_model_output(
      fit_on_dataset(configuration, training, configuration.make_call_context()), test.table,
      configuration.make_call_context());
  if (!are_all_finite(output.cells))
    throw Error("transform returned NaN for a row without missing values");
}

CheckDataset select_by_class(const CheckDataset& dataset, bool keep_first_class) {
  std::vector<RowIndex> selected_rows;
  for (RowIndex i = 0; i < dataset.targets.size(); ++i) {
    if ((dataset.targets[i] == 0) == keep_first_class) selected_rows.push_back(i);
  }
  return dataset.select_subset(selected_rows);
}

// A supervised method may reject single-class training data with an error.
bool is_single_class_rejected(const CheckConfiguration& configuration) {
  if (configuration.class_count == 0) return false;
  try {
    fit_on_dataset(configuration, select_by_class(make_training_dataset(configuration), true),
                   configuration.make_call_context());
  } catch (const Error&) {
    return true;
  }
  return false;
}

void check_single_row(const CheckConfiguration& configuration) {
  const CheckDataset training = make_training_dataset(configuration).select_columns({0, 1, 2});
  std::vector<RowIndex> rows(is_single_class_rejected(configuration) ? configuration.class_count
                                                                     : 1);
  std::ranges::iota(rows, 0);
  check_finite_output(configuration, training.select_subset(rows),
                      make_test_dataset(configuration).select_columns({0, 1, 2}));
}

void check_single_column(const CheckConfiguration& configuration) {
  check_finite_output(configuration, make_training_dataset(configuration).select_columns({0}),
                      make_test_dataset(configuration).select_columns({0}));
}

void check_constant_columns(const CheckConfiguration& configuration) {
  const std::vector<size_t> columns{0, 1, 2};
  CheckDataset training = make_training_dataset(configuration).select_columns(columns);
  for (const size_t j : columns) {
    std::ranges::fill(training.table.get_column(j), 0.1 * static_cast<double>(j));
    training.table.clear_cache();
    check_finite_output(configuration, training,
                        make_test_dataset(configuration).select_columns(columns));
  }
}

void check_absent_class(const CheckConfiguration& configuration) {
  if (configuration.class_count == 2 && is_single_class_rejected(configuration)) return;
  const Model model =
      fit_on_dataset(configuration, select_by_class(make_training_dataset(configuration), false),
                     configuration.make_call_context());
  const CheckDataset test = select_by_class(make_test_dataset(configuration), false);
  const ModelOutput output =
      compute_model_output(model, test.table, configuration.make_call_context());
  check_requirement(!std::ranges::contains(std::span(output.cells).first(output.row_count), 0.0),
                    "the model predicted a class that has no training rows; such a class keeps its "
                    "code and its score column, and must have the lowest score");
}

void check_probabilities(const CheckConfiguration& configuration) {
  const Model model = fit_default_model(configuration);
  CheckDataset test = make_test_dataset(configuration);
  // Far from the training rows, exp overflows unless the maximum score is subtracted.
  for (size_t j = 0; j < numeric_column_count; ++j) test.table.get_column(j)[j] *= 1e4;
  const ModelOutput output =
      compute_model_output(model, test.table, configuration.make_call_context());
  for (size_t i = 0; i < output.row_count; ++i) {
    double sum = 0;
    for (size_t j = 1; j < output.get_column_count(); ++j) {
      check_requirement(output(i, j) >= 0,
                        "a score is negative; do not declare MELON_PROBABILITIES");
      sum += output(i, j);
    }
    check_requirement(are_nearly_equal(sum, 1),
                      format_text("the scores of a row sum to {}, expected 1; divide them by their "
                                  "sum, or do not declare MELON_PROBABILITIES",
                                  format_number(sum)));
  }
}

void check_in_place_transform(const CheckConfiguration& configuration) {
  const Model model = fit_default_model(configuration);
  CheckDataset test = make_test_dataset(configuration);
  const ModelOutput expected =
      compute_model_output(model, test.table, configuration.make_call_context());
  check_requirement(expected.get_column_count() == test.table.get_column_count(),
                    "transform changes the number of columns; do not declare MELON_IN_PLACE");
  model.transform(test.table.get_view(), test.table.get_cells(), configuration.make_call_context());
  check_requirement(
      are_bitwise_equal({test.table.get_cells(), expected.cells.size()}, expected.cells),
      "the in-place output differs from the output in a separate buffer; read each cell before "
      "writing it, or do not declare MELON_IN_PLACE");
}

// Returns each bundled meta-estimator with the estimator under test as its child.
std::vector<EstimatorPtr> make_ensembles(const CheckConfiguration& configuration) {
  const PluginRegistry& registry = *configuration.registry;
  std::vector<EstimatorPtr> ensembles;
  for (const std::string& name : registry.list_plugin_names()) {
    // The bundled plugins are shared libraries, in the last directory.
    if (!fs::exists(registry.get_directories().back() / (name + ".so"))) continue;
    std::string yaml;
    std::string size_parameter;
    for (const melon_parameter& parameter : registry.load_plugin(name).parameters) {
      if (std::string_view(parameter.name) == "n_estimators") size_parameter = ", n_estimators: 4";
      if ((parameter.types & MELON_ESTIMATOR) == 0) continue;
      yaml = format_text("type: {}, {}: {}", name, parameter.name,
                         configuration.estimator->to_yaml(configuration.task_type));
    }
    if (yaml.empty()) continue;
    EstimatorPtr ensemble =
        parse_estimator(format_text("{{{}{}}}", yaml, size_parameter), registry);
    if (ensemble->has_capability(configuration.task_type)) ensembles.push_back(std::move(ensemble));
  }
  return ensembles;
}

void check_ensemble_membership(const CheckConfiguration& configuration) {
  for (const EstimatorPtr& ensemble : make_ensembles(configuration)) {
    CheckConfiguration wrapped = configuration;
    wrapped.estimator = ensemble;
    CheckDataset training = make_training_dataset(wrapped);
    // Add label noise so that boosting continues after its first member.
    std::swap(training.targets[0], training.targets[1]);
    std::swap(training.targets[2], training.targets[3]);
    try {
      const Model model = fit_on_dataset(wrapped, training, wrapped.make_call_context());
      check_test_score(wrapped, model);
      check_round_trip(wrapped, model);
    } catch (const std::runtime_error& error) {
      throw Error(format_text("inside {}, {}", ensemble->get_plugin().name, error.what()));
    }
  }
}

}  // namespace

bool is_check_applicable(const ConformanceCheck& check, const CheckConfiguration& configuration) {
  melon_capabilities capabilities = configuration.estimator->get_native_capabilities();
  capabilities &= ~melon_capabilities{MELON_CLASSIFICATION | MELON_REGRESSION | MELON_TRANSFORM};
  if (configuration.task_type != MELON_CLASSIFICATION)
    capabilities &= ~melon_capabilities{MELON_PROBABILITIES};
  if (configuration.task_type != MELON_TRANSFORM)
    capabilities &= ~melon_capabilities{MELON_IN_PLACE};
  capabilities |= configuration.task_type;
  return (check.required_capabilities == 0 || (capabilities & check.required_capabilities) != 0) &&
         (capabilities & check.excluded_capabilities) == 0;
}

std::vector<ConformanceCheck> list_conformance_checks() {
  constexpr melon_capabilities predictor_task_types = MELON_CLASSIFICATION | MELON_REGRESSION;
  constexpr const char* non_learner_reason = "the plugin is a step or a baseline";
  std::vector<ConformanceCheck> checks{
      {"fits and produces valid output", check_fit_and_predict},
      {"learns an easy problem", check_learning, nullptr, predictor_task_types, non_learner_reason,
       MELON_IGNORES_FEATURES},
      {"ignores rows with zero weight", check_zero_weights, "the weight of any row may be 0",
       MELON_WEIGHTS, "MELON_WEIGHTS is not declared"},
      {"handles one row", check_single_row,
       "a fold or sample may have only one row, or one row per class, so guard divisions by n - 1 "
       "or by a variance"},
      {"handles one column", check_single_column, "the table may have only one column"},
      {"handles constant columns", check_constant_columns,
       "guard divisions by the variance of a column, and handle singular matrices"},
      {"handles an absent class", check_absent_class,
       "a class may have no rows in a fold, so guard divisions by its row count and logarithms of "
       "its frequency",
       MELON_CLASSIFICATION, "the plugin is not a classifier"},
      {"returns probabilities that sum to 1", check_probabilities,
       "for rows far from the training rows, subtract the maximum score before exp",
       MELON_PROBABILITIES, "MELON_PROBABILITIES is not declared"},
      {"transforms in place", check_in_place_transform, nullptr, MELON_IN_PLACE,
       "MELON_IN_PLACE is not declared"},
      {"works inside each ensemble", check_ensemble_membership,
       "members receive non-uniform, fractional weights, and are fitted concurrently",
       predictor_task_types, non_learner_reason, MELON_IGNORES_FEATURES}};
  checks.append_range(list_determinism_checks());
  return checks;
}

}  // namespace melon::core
