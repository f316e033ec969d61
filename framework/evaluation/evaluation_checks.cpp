#include "evaluation/evaluation_checks.hpp"

#include <algorithm>
#include <cmath>

#include "metrics/metric_accumulator.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

const char* get_task_type_name(uint32_t task_type) {
  return task_type == MELON_CLASSIFICATION ? "classification" : "regression";
}

// Returns the second half of the message for a task type mismatch.
std::string describe_task_type(const DatasetEvaluation& evaluation) {
  const Dataset& dataset = evaluation.get_dataset();
  return format_text(
      "dataset '{}' (target '{}') is a {} task; if that is wrong, set 'task: {}' in the dataset",
      evaluation.get_name(), replace_control_characters(dataset.target_name),
      get_task_type_name(dataset.task_type),
      get_task_type_name(dataset.task_type == MELON_CLASSIFICATION ? MELON_REGRESSION
                                                                   : MELON_CLASSIFICATION));
}

void check_target(const DatasetEvaluation& evaluation, DiagnosticList& diagnostics) {
  const Dataset& dataset = evaluation.get_dataset();
  if (dataset.training_rows.empty()) {
    diagnostics.add(evaluation.get_spec().location, "too-few-rows"_code,
                    format_text("dataset '{}' has no training rows", evaluation.get_name()));
    return;
  }
  const double first_target = dataset.targets[dataset.training_rows.front()];
  const auto has_first_target = [&](RowIndex row) { return dataset.targets[row] == first_target; };
  if (dataset.task_type == MELON_CLASSIFICATION &&
      std::ranges::all_of(dataset.training_rows, has_first_target)) {
    diagnostics.add(evaluation.get_spec().location, "single-class"_code,
                    format_text("the training rows of dataset '{}' contain only one class, '{}', "
                                "and classification requires at least 2; check the 'target' key",
                                evaluation.get_name(),
                                replace_control_characters(
                                    dataset.classes[static_cast<size_t>(first_target)])));
  }
}

void check_metric(const DatasetEvaluation& evaluation, const Metric& metric,
                  DiagnosticList& diagnostics) {
  const uint32_t task_types = metric.descriptor->task_types;
  if ((task_types & evaluation.get_dataset().task_type) == 0) {
    diagnostics.add(metric.location, "task-type-mismatch"_code,
                    format_text("metric '{}' supports only {}, but {}", metric.name,
                                get_task_type_name(task_types), describe_task_type(evaluation)));
  }
  if (metric.is_bias_variance_metric() && !evaluation.get_protocol().descriptor->decomposes_loss) {
    diagnostics.add(metric.location, "conflicting-keys"_code,
                    format_text("metric '{}' requires 'evaluation: bias_variance'", metric.name));
  }
}

// Returns a metric that is computed for `model` and needs probabilities, or null.
const Metric* find_probability_metric(const DatasetEvaluation& evaluation, const ModelSpec& model) {
  if (evaluation.get_dataset().task_type != MELON_CLASSIFICATION) return nullptr;
  for (const Metric& metric : evaluation.get_metrics()) {
    if (metric.needs_probabilities()) return &metric;
  }
  const Metric& tuning_metric = evaluation.get_tuning_metric();
  return model.is_tuned && tuning_metric.needs_probabilities() ? &tuning_metric : nullptr;
}

void check_model(const DatasetEvaluation& evaluation, const ModelSpec& model,
                 DiagnosticList& diagnostics) {
  const uint32_t task_type = evaluation.get_dataset().task_type;
  const Metric* probability_metric = find_probability_metric(evaluation, model);
  for (const Candidate& candidate : model.candidates) {
    if (!candidate.model->has_capability(task_type)) {
      diagnostics.add(
          model.location, "task-type-mismatch"_code,
          format_text("model '{}' does not support {}, but {}{}", model.family,
                      get_task_type_name(task_type), describe_task_type(evaluation),
                      task_type == MELON_REGRESSION ? "" : ", or add the step sign_labels"));
      continue;
    }
    if (probability_metric != nullptr && !candidate.model->has_capability(MELON_PROBABILITIES)) {
      diagnostics.add(
          model.location, "missing-capability"_code,
          format_text("metric '{}' requires probabilities, which model '{}' does not predict with "
                      "these parameters; see `melon plugins {}`",
                      probability_metric->name, model.family, candidate.model->get_plugin().name));
    }
    for (Diagnostic& diagnostic : candidate.model->find_task_type_mismatches(task_type))
      diagnostics.add(std::move(diagnostic));
  }
}

// Returns the numeric columns with the smallest and largest standard deviations if their ratio
// exceeds max_ratio.
std::optional<std::pair<size_t, size_t>> find_scale_mismatch(const Dataset& dataset) {
  constexpr size_t max_sampled_row_count = 500;
  constexpr double max_ratio = 30;
  const Table table = dataset.features.get_view();
  const size_t stride = dataset.training_rows.size() / max_sampled_row_count + 1;
  std::vector<std::pair<double, size_t>> deviations;
  for (size_t j = 0; j < table.columns(); ++j) {
    if (table.categorical(j)) continue;
    std::vector<double> sample;
    for (size_t i = 0; i < dataset.training_rows.size(); i += stride) {
      if (const double cell = table(dataset.training_rows[i], j); !std::isnan(cell))
        sample.push_back(cell);
    }
    const double deviation = summarize_scores(std::move(sample)).standard_deviation.value_or(0);
    if (deviation > 0) deviations.emplace_back(deviation, j);
  }
  if (deviations.empty()) return {};
  const auto [smallest, largest] = std::ranges::minmax_element(deviations);
  if (largest->first <= max_ratio * smallest->first) return {};
  return std::pair(smallest->second, largest->second);
}

// Returns whether a scale-sensitive estimator precedes every step that may rescale the columns.
bool is_sensitive_to_unscaled_input(const ModelSpec& model) {
  return model.candidates.front().is_scale_sensitive();
}

bool uses_internal_holdout(const ModelSpec& model) {
  return model.candidates.front().model->has_capability(MELON_VALIDATION_ROWS);
}

std::vector<std::string> find_matching_families(const DatasetEvaluation& evaluation,
                                                bool (*predicate)(const ModelSpec&)) {
  std::vector<std::string> families;
  for (const ModelSpec& model : evaluation.get_experiment().models) {
    if (predicate(model) && (families.empty() || families.back() != model.family))
      families.push_back(model.family);
  }
  return families;
}

// Each make_*_notice function returns an empty string if its notice does not apply.

std::string make_scale_notice(const DatasetEvaluation& evaluation) {
  const std::vector<std::string> families =
      find_matching_families(evaluation, is_sensitive_to_unscaled_input);
  const auto columns =
      families.empty() ? std::nullopt : find_scale_mismatch(evaluation.get_dataset());
  if (!columns) return "";
  const Table table = evaluation.get_dataset().features.get_view();
  return format_text(
      "the columns are unscaled ('{}' has a much larger standard deviation than '{}'), and {} "
      "sensitive to scale; add 'preprocess: [zscore]'",
      table.name(columns->second), table.name(columns->first),
      join_strings(families) + (families.size() > 1 ? " are" : " is"));
}

std::string make_weight_notice(const DatasetEvaluation& evaluation) {
  constexpr double max_ratio = 5;
  const std::vector<double>& weights = evaluation.get_dataset().weights;
  const double mean = summarize_scores(weights).mean.value_or(1);
  if (mean < max_ratio && mean > 1 / max_ratio) return "";
  return format_text(
      "the mean weight is {0:.3g}; weights are frequency weights, so regularization, neighbor "
      "search and sampling treat a row of weight w as w rows; if the weights are only relative, "
      "divide them by {0:.3g}",
      mean);
}

std::string make_test_file_notice(const DatasetEvaluation& evaluation) {
  if (evaluation.get_dataset().test_rows.empty() ||
      evaluation.get_protocol().descriptor->scored_rows == ScoredRows::test_file)
    return "";
  return format_text("the test file is not scored under 'evaluation: {}'",
                     evaluation.get_protocol().get_name());
}

std::string make_tuning_notice(const DatasetEvaluation& evaluation) {
  const Experiment& experiment = evaluation.get_experiment();
  if (std::ranges::none_of(experiment.models, &ModelSpec::is_tuned)) {
    return experiment.tuning.location.file.empty()
               ? ""
               : "'tuning' has no effect, because no parameter has {tune: [...]}";
  }
  if (!evaluation.get_dataset().validation_rows.empty())
    return "tuning candidates are scored on the validation rows, not on inner folds";
  const Protocol& protocol = evaluation.get_protocol();
  if (!protocol.group || protocol.descriptor->inner_protocol_keeps_group) return "";
  return format_text(
      "the inner folds of tuning ignore column '{0}'; if its values are groups, such as sites or "
      "patients, use 'evaluation: {{type: loo, group: {0}}}'",
      protocol.group->text);
}

std::string make_holdout_notice(const DatasetEvaluation& evaluation) {
  const std::vector<std::string> families =
      find_matching_families(evaluation, uses_internal_holdout);
  if (!evaluation.get_protocol().has_dependent_rows() || families.empty() ||
      !evaluation.get_dataset().validation_rows.empty())
    return "";
  return format_text(
      "the internal validation rows of {} are sampled at random, ignoring groups and time order; "
      "to select them, set 'validation' in the dataset",
      join_strings(families));
}

}  // namespace

void check_dataset_compatibility(const DatasetEvaluation& evaluation, DiagnosticList& diagnostics) {
  check_target(evaluation, diagnostics);
  for (const Metric& metric : evaluation.get_metrics())
    check_metric(evaluation, metric, diagnostics);
  check_metric(evaluation, evaluation.get_tuning_metric(), diagnostics);
  for (const ModelSpec& model : evaluation.get_experiment().models)
    check_model(evaluation, model, diagnostics);
}

void check_protocol(const DatasetEvaluation& evaluation, DiagnosticList& diagnostics) {
  const Protocol& protocol = evaluation.get_protocol();
  const Dataset& dataset = evaluation.get_dataset();
  const auto report_missing_rows = [&](const char* key) {
    diagnostics.add(protocol.location, "missing-key"_code,
                    format_text("protocol '{0}' requires {1} rows, and dataset '{2}' has none; set "
                                "'{1}' in the dataset, or change 'evaluation'",
                                protocol.get_name(), key, evaluation.get_name()));
  };
  const ScoredRows scored_rows = protocol.descriptor->scored_rows;
  if (scored_rows == ScoredRows::test_file && dataset.test_rows.empty())
    report_missing_rows("test");
  if (scored_rows == ScoredRows::validation && dataset.validation_rows.empty())
    report_missing_rows("validation");
}

std::vector<std::string> collect_evaluation_notices(const DatasetEvaluation& evaluation) {
  std::vector<std::string> notices = evaluation.get_dataset().notices;
  for (const auto make_notice : {make_scale_notice, make_weight_notice, make_test_file_notice,
                                 make_tuning_notice, make_holdout_notice}) {
    if (std::string text = make_notice(evaluation); !text.empty())
      notices.push_back(std::move(text));
  }
  return notices;
}

}  // namespace melon::core
