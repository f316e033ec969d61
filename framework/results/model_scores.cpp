#include "results/model_scores.hpp"

#include <algorithm>
#include <cmath>

#include "metrics/bias_variance.hpp"
#include "metrics/metric_accumulator.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

constexpr size_t max_notice_count = 20;

std::vector<const MetricDescriptor*> collect_test_metrics(const DatasetEvaluation& evaluation) {
  std::vector<const MetricDescriptor*> metrics;
  for (const Metric& metric : evaluation.get_metrics()) {
    if (metric.is_test_metric()) metrics.push_back(metric.descriptor);
  }
  return metrics;
}

}  // namespace

struct ModelScorer::State {
  const DatasetEvaluation& evaluation;
  std::string plugin_name_prefix;  // "svm: " if the model is named after its plugin
  MetricAccumulator accumulator;
  BiasVarianceAccumulator decomposition;
  std::vector<std::vector<double>> task_metric_scores;  // per metric that the tasks compute
  ModelScores scores = {};
  std::vector<char> is_class_predicted = {};
  size_t split_count = 0;           // added so far
  size_t constant_split_count = 0;  // splits that predict one value for all rows
  double test_row_count = 0;
  double training_row_count = 0;

  // A plugin's message starts with the plugin name, which would repeat the model name printed
  // before it.
  std::string strip_plugin_name(const std::string& message) const {
    return message.substr(message.starts_with(plugin_name_prefix) ? plugin_name_prefix.size() : 0);
  }

  void add_notice(const std::string& notice) {
    if (!std::ranges::contains(scores.notices, notice)) scores.notices.push_back(notice);
  }

  void add_predictions(const Split& split, const Predictions& predictions) {
    const Protocol& protocol = evaluation.get_protocol();
    accumulator.add_split(split_count, split.test, predictions);
    if (protocol.descriptor->decomposes_loss)
      decomposition.add_predictions(split.test, predictions.values);
    if (evaluation.get_dataset().task_type != MELON_CLASSIFICATION) {
      const std::vector<double>& values = predictions.values;
      if (values.size() > 2 &&
          std::ranges::adjacent_find(values, std::not_equal_to<>()) == values.end())
        ++constant_split_count;
      return;
    }
    for (const double code : predictions.values) is_class_predicted[static_cast<size_t>(code)] = 1;
    const PairedTest* test = protocol.select_paired_test();
    if (test == nullptr || !test->compares_rows()) return;
    for (size_t i = 0; i < split.test.size(); ++i) {
      scores.is_correct.push_back(predictions.values[i] ==
                                  evaluation.get_dataset().targets[split.test[i]]);
    }
  }

  MetricScores compute_test_scores(const Metric& metric) {
    MetricAccumulator::Result result = accumulator.compute_result(*metric.descriptor);
    if (result.uses_zero_fill)
      add_notice(format_text(
          "{} is undefined for some classes, which count as 0 in the macro average", metric.name));
    if (!result.mean && scores.failures.empty()) {
      add_notice(format_text("{} is undefined for these rows and predictions, so it is left empty",
                             metric.name));
    }
    if (metric.descriptor->pooling == MetricPooling::if_undefined_with_bias && result.is_pooled &&
        result.mean) {
      add_notice(
          format_text("{} is computed on the pooled scores of different fits, which biases it low",
                      metric.name));
    }
    return result;
  }

  MetricScores compute_bias_variance_scores(const Metric& metric) const {
    MetricScores result;
    result.split_count = split_count - scores.failures.size();
    result.is_pooled = true;
    if (scores.failures.empty())
      result.mean =
          metric.descriptor->compute_from_decomposition(decomposition.compute_decomposition());
    return result;
  }

  MetricScores summarize_task_scores(const Metric& metric, std::vector<double> split_scores) {
    MetricScores result = summarize_scores(std::move(split_scores));
    if (!result.mean && scores.failures.empty()) {
      add_notice(
          metric.uses_training_rows
              ? metric.name + " is undefined on the training rows of a split, so it is left empty"
              : "the model reports no iteration count, so " + metric.name + " is left empty");
    }
    return result;
  }
};

ModelScorer::ModelScorer(const DatasetEvaluation& evaluation, size_t model_index)
    : state_(new State{evaluation, evaluation.get_experiment().models[model_index].family + ": ",
                       MetricAccumulator(evaluation.get_dataset(), collect_test_metrics(evaluation),
                                         evaluation.get_splitter().get_split_count(),
                                         evaluation.get_protocol().descriptor->pools_predictions),
                       BiasVarianceAccumulator(evaluation.get_dataset()),
                       std::vector<std::vector<double>>(evaluation.get_metrics().size())}) {
  state_->scores.is_optimistic = evaluation.is_optimistic(model_index);
  state_->is_class_predicted.resize(evaluation.get_dataset().classes.size());
}

ModelScorer::~ModelScorer() = default;

void ModelScorer::add_task_result(const Split& split, const TaskResult& result) {
  State& state = *state_;
  const bool has_failed = !result.error_message.empty();
  state.test_row_count += static_cast<double>(split.test.size());
  state.training_row_count += static_cast<double>(split.training.size());
  if (has_failed) {
    state.scores.failures.push_back(
        {state.evaluation.get_splitter().get_split_id(state.split_count), result.error_message});
  } else {
    state.add_predictions(split, result.predictions);
  }
  ++state.split_count;
  for (const std::string& notice : result.notices) {
    if (state.scores.notices.size() < max_notice_count)
      state.add_notice(state.strip_plugin_name(notice));
  }
  for (size_t m = 0; m < state.task_metric_scores.size(); ++m) {
    const Metric& metric = state.evaluation.get_metrics()[m];
    if (metric.uses_training_rows) {
      state.task_metric_scores[m].push_back(
          has_failed ? NAN : result.training_scores.at(metric.get_storage_index()));
    } else if (metric.descriptor->input == MetricInput::iteration_count) {
      state.task_metric_scores[m].push_back(
          has_failed || result.iteration_count < 0 ? NAN : result.iteration_count);
    }
  }
}

ModelScores ModelScorer::finish() {
  State& state = *state_;
  for (size_t m = 0; m < state.task_metric_scores.size(); ++m) {
    const Metric& metric = state.evaluation.get_metrics()[m];
    if (metric.is_test_metric()) {
      state.scores.metrics.push_back(state.compute_test_scores(metric));
    } else if (metric.is_bias_variance_metric()) {
      state.scores.metrics.push_back(state.compute_bias_variance_scores(metric));
    } else {
      state.scores.metrics.push_back(
          state.summarize_task_scores(metric, std::move(state.task_metric_scores[m])));
    }
  }
  const std::vector<char>& is_class_predicted = state.is_class_predicted;
  if (state.test_row_count > 1 && std::ranges::count(is_class_predicted, 1) == 1) {
    const size_t predicted_class =
        std::ranges::find(is_class_predicted, 1) - is_class_predicted.begin();
    state.add_notice(format_text("only one class is ever predicted, '{}'",
                                 state.evaluation.get_dataset().classes[predicted_class]));
  }
  if (state.constant_split_count == state.split_count)
    state.add_notice("the same value is predicted for every row");
  state.scores.test_to_training_ratio = state.test_row_count / state.training_row_count;
  return std::move(state.scores);
}

std::pair<size_t, double> find_majority_class(const DatasetEvaluation& evaluation) {
  const Dataset& dataset = evaluation.get_dataset();
  const bool has_separate_test_rows =
      evaluation.get_protocol().descriptor->scored_rows != ScoredRows::resampled;
  std::vector<double> class_weights(dataset.classes.size());
  double total_weight = 0;
  for (const RowIndex row : has_separate_test_rows ? evaluation.get_splitter().make_split(0).test
                                                   : dataset.training_rows) {
    const double weight = dataset.weights.empty() ? 1 : dataset.weights[row];
    class_weights[static_cast<size_t>(dataset.targets[row])] += weight;
    total_weight += weight;
  }
  const auto majority = std::ranges::max_element(class_weights);
  return {majority - class_weights.begin(), *majority / total_weight};
}

}  // namespace melon::core
