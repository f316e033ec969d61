// Builds report.json from the task results, scores and significance tests of a run.

#include "results/report_data_builder.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "results/method_descriptions.hpp"
#include "results/model_result_aggregator.hpp"
#include "text/format.hpp"
#include "text/phrases.hpp"

namespace melon::core {
namespace reporting {
namespace {

constexpr size_t max_aggregated_model_count = 1'000;  // total over all datasets
constexpr size_t max_detailed_model_count = 24;       // total over all datasets
constexpr size_t max_detailed_models_per_dataset = 12;
constexpr size_t max_split_score_count = 8'000;  // total over all datasets
constexpr size_t max_message_count = 200;

// Deduplicates messages. Each distinct text is listed once, prefixed with all its subjects.
class MessageGroups {
 public:
  void add_message(const std::string& subject, const std::string& text) {
    const auto [entry, is_new] = index_by_text_.try_emplace(text, groups_.size());
    if (is_new) groups_.push_back({text, {}});
    std::vector<std::string>& subjects = groups_[entry->second].second;
    if (!subject.empty()) subjects.push_back(subject);
  }

  std::vector<std::string> format_lines() const {
    std::vector<std::string> lines;
    for (const auto& [text, subjects] : groups_) {
      if (lines.size() == max_message_count) {
        lines.push_back(format_text("… and {} more", groups_.size() - max_message_count));
        break;
      }
      lines.push_back(subjects.empty() ? text : format_list(subjects, 6) + ": " + text);
    }
    return lines;
  }

 private:
  std::map<std::string, size_t> index_by_text_;
  std::vector<std::pair<std::string, std::vector<std::string>>> groups_;
};

std::vector<ModelReportData> make_model_report_data(const ExperimentPlan& plan) {
  std::vector<ModelReportData> models;
  std::map<std::string, size_t> color_index_by_family;
  for (const ModelSpec& spec : plan.experiment.models) {
    const size_t color_index =
        color_index_by_family.try_emplace(spec.family, color_index_by_family.size()).first->second;
    models.push_back({spec.name, spec.family, color_index, spec.swept_values,
                      describe_pipeline(*plan.evaluations.front(), models.size())});
  }
  return models;
}

MetricResults make_metric_results(const DatasetEvaluation& evaluation, size_t metric_index,
                                  const std::vector<ModelScores>& models, size_t max_split_scores) {
  MetricResults results;
  results.name = evaluation.get_metrics()[metric_index].name;
  results.higher_is_better = evaluation.get_metrics()[metric_index].higher_is_better;
  for (const ModelScores& model : models) {
    const MetricScores& metric_scores = model.metrics[metric_index];
    ScoreSummary& score = results.scores.emplace_back();
    score.mean = metric_scores.mean.value_or(missing_number);
    score.standard_deviation = metric_scores.standard_deviation.value_or(missing_number);
    score.is_pooled = metric_scores.is_pooled;
    if (max_split_scores > 0)
      score.split_scores = downsample_values(metric_scores.split_scores, max_split_scores);
  }
  const std::vector<size_t> ranked_models = results.rank_models();
  results.reference_model_index = evaluation.get_experiment().compare_to.value_or(
      ranked_models.empty() ? 0 : ranked_models.front());
  return results;
}

// Keeps at most `max_split_scores` per-split scores per model, for the primary metric only.
DatasetReportData make_dataset_report_data(const DatasetEvaluation& evaluation,
                                           const std::vector<ModelScores>& models,
                                           size_t max_split_scores) {
  const Dataset& dataset = evaluation.get_dataset();
  DatasetReportData dataset_data;
  dataset_data.name = evaluation.get_name();
  dataset_data.target_name = dataset.target_name;
  dataset_data.row_count = dataset.targets.size();
  dataset_data.feature_count = dataset.features.get_column_count();
  dataset_data.classes = dataset.classes;
  dataset_data.positive_class = dataset.positive_class;
  if (!dataset.classes.empty()) {
    const auto [majority_class, majority_fraction] = find_majority_class(evaluation);
    dataset_data.majority_class = dataset.classes[majority_class];
    dataset_data.majority_fraction = majority_fraction;
  }
  dataset_data.protocol_description = describe_protocol(evaluation);
  dataset_data.split_count = evaluation.get_splitter().get_split_count();
  dataset_data.repeat_count = dataset_data.split_count / evaluation.get_splitter().get_fold_count();
  dataset_data.tuning_metric = evaluation.get_tuning_metric().name;
  dataset_data.tuning_higher_is_better = evaluation.get_tuning_metric().higher_is_better;
  // The primary metric ranks the models, so it is the first metric that is an overall score on
  // held-out rows, or the first metric if there is none.
  const std::vector<Metric>& metrics = evaluation.get_metrics();
  const auto is_held_out_score = [](const Metric& metric) {
    return metric.is_test_metric() || metric.kind == MetricKind::loss;
  };
  const size_t primary_index =
      (std::ranges::find_if(metrics, is_held_out_score) - metrics.begin()) % metrics.size();
  dataset_data.metrics.push_back(
      make_metric_results(evaluation, primary_index, models, max_split_scores));
  for (size_t k = 0; k < metrics.size(); ++k) {
    if (k != primary_index)
      dataset_data.metrics.push_back(make_metric_results(evaluation, k, models, 0));
  }
  for (const ModelScores& model : models) {
    dataset_data.is_optimistic.push_back(model.is_optimistic);
    dataset_data.has_failures.push_back(!model.failures.empty());
  }
  return dataset_data;
}

// Selects the best model of each family and then the next best models, up to `max_model_count`.
std::vector<ModelDetails> select_top_model_details(std::map<size_t, ModelDetails>& details_by_model,
                                                   const std::vector<ModelSpec>& models,
                                                   const DatasetReportData& dataset,
                                                   size_t max_model_count) {
  std::vector<size_t> ranked_models = dataset.metrics.front().rank_all_models();
  std::erase_if(ranked_models,
                [&](size_t m) { return dataset.has_failures[m] || !details_by_model.contains(m); });
  // For a learning curve, only the models with the largest training fraction are shown.
  double max_training_fraction = 0;
  for (const size_t m : ranked_models)
    max_training_fraction = std::max(max_training_fraction, models[m].training_fraction);
  std::erase_if(ranked_models,
                [&](size_t m) { return models[m].training_fraction < max_training_fraction; });
  std::set<size_t> selected_models;
  std::set<std::string> families;
  for (const size_t m : ranked_models) {
    if (selected_models.size() < max_model_count && families.insert(models[m].family).second)
      selected_models.insert(m);
  }
  for (const size_t m : ranked_models) {
    if (selected_models.size() < max_model_count) selected_models.insert(m);
  }
  std::vector<ModelDetails> details;
  for (const size_t m : ranked_models) {
    if (selected_models.contains(m)) details.push_back(std::move(details_by_model[m]));
  }
  return details;
}

void add_comparison(const Comparison& comparison, ReportData& report_data) {
  if (!comparison.model_a || !comparison.model_b) return;
  const size_t better_model = comparison.a_is_better ? *comparison.model_a : *comparison.model_b;
  const size_t worse_model = comparison.a_is_better ? *comparison.model_b : *comparison.model_a;
  if (!comparison.dataset_index) {
    if (comparison.metric != report_data.datasets.front().metrics.front().name) return;
    report_data.pairwise_tests.push_back(
        {better_model, worse_model, comparison.p_adjusted, comparison.is_significant()});
    return;
  }
  for (MetricResults& metric : report_data.datasets[*comparison.dataset_index].metrics) {
    if (metric.name != comparison.metric) continue;
    if (metric.reference_model_index != better_model && metric.reference_model_index != worse_model)
      continue;
    metric.test_name = comparison.test;
    ScoreSummary& score =
        metric.scores[metric.reference_model_index == better_model ? worse_model : better_model];
    score.p_adjusted = comparison.p_adjusted;
    score.is_significant = comparison.is_significant();
    score.is_better_than_reference = metric.reference_model_index == worse_model;
  }
}

void add_failures(const std::string& subject, const std::vector<TaskFailure>& failures,
                  size_t split_count, MessageGroups& messages) {
  std::map<std::string, size_t> counts;
  for (const TaskFailure& failure : failures) ++counts[failure.cause];
  for (const auto& [cause, count] : counts) {
    messages.add_message(
        format_text("{} ({} of {})", subject, count, format_count(split_count, "split")), cause);
  }
}

void add_notices_and_failures(const ExperimentPlan& plan, const AllScores& scores,
                              const std::vector<std::string>& run_notices,
                              ReportData& report_data) {
  MessageGroups notices;
  MessageGroups failures;
  for (const std::string& notice : run_notices) notices.add_message("", notice);
  const bool has_multiple_datasets = plan.evaluations.size() > 1;
  for (size_t s = 0; s < plan.evaluations.size(); ++s) {
    const DatasetEvaluation& evaluation = *plan.evaluations[s];
    const auto format_subject = [&](size_t m) {
      return report_data.models[m].name +
             (has_multiple_datasets ? " on " + evaluation.get_name() : "");
    };
    for (const auto& notice : evaluation.get_notices())
      notices.add_message(has_multiple_datasets ? evaluation.get_name() : "", notice);
    for (size_t m = 0; m < scores[s].size(); ++m) {
      for (const std::string& notice : scores[s][m].notices)
        notices.add_message(format_subject(m), notice);
      add_failures(format_subject(m), scores[s][m].failures,
                   evaluation.get_splitter().get_split_count(), failures);
    }
    for (const ModelDetails& details : report_data.datasets[s].model_details) {
      const std::string& notice = details.summary.notice;
      if (!notice.empty()) notices.add_message(format_subject(details.model_index), notice);
    }
  }
  report_data.notices = notices.format_lines();
  report_data.failures = failures.format_lines();
}

}  // namespace
}  // namespace reporting

using namespace reporting;

struct ReportDataBuilder::State {
  const ExperimentPlan* plan = nullptr;
  std::vector<RowSamplingPlan> sampling_plans;  // one per plotted dataset
  std::vector<std::map<size_t, ModelDetails>> details;
  std::optional<ModelResultAggregator> aggregator;
};

ReportDataBuilder::ReportDataBuilder(const ExperimentPlan& plan)
    : state_(std::make_unique<State>()) {
  state_->plan = &plan;
  state_->details.resize(std::min(plan.evaluations.size(), max_plotted_dataset_count));
  for (size_t s = 0; s < state_->details.size(); ++s) {
    state_->sampling_plans.emplace_back(plan.evaluations[s]->get_dataset());
  }
}

ReportDataBuilder::~ReportDataBuilder() = default;

void ReportDataBuilder::add_task_result(size_t dataset_index, size_t model_index,
                                        size_t split_index, const Split& split,
                                        const TaskResult& result) {
  const size_t plotted_dataset_count = state_->details.size();
  if (dataset_index >= plotted_dataset_count ||
      model_index >= max_aggregated_model_count / plotted_dataset_count)
    return;
  const DatasetEvaluation& evaluation = *state_->plan->evaluations[dataset_index];
  if (split_index == 0)
    state_->aggregator.emplace(evaluation, state_->sampling_plans[dataset_index], model_index);
  state_->aggregator->add_task_result(split_index, split, result);
  if (split_index + 1 == evaluation.get_splitter().get_split_count()) {
    state_->details[dataset_index][model_index] = state_->aggregator->finish_details();
  }
}

ReportData ReportDataBuilder::finish(const AllScores& scores, const Comparisons& comparisons,
                                     const NameValuePairs& versions,
                                     const std::vector<std::string>& notices) {
  const ExperimentPlan& plan = *state_->plan;
  ReportData report_data;
  report_data.name = plan.experiment.name;
  report_data.seed = plan.experiment.seed;
  report_data.versions = versions;
  report_data.models = make_model_report_data(plan);
  if (const auto reference_model = plan.experiment.compare_to)
    report_data.compare_to = report_data.models[*reference_model].name;
  report_data.is_learning_curve =
      plan.evaluations.front()->get_protocol().kind == Protocol::Kind::learning_curve;
  const size_t plotted_dataset_count = state_->details.size();
  const size_t max_model_count =
      std::min(max_detailed_model_count / plotted_dataset_count, max_detailed_models_per_dataset);
  const size_t max_split_scores = std::clamp<size_t>(
      max_split_score_count / plotted_dataset_count / report_data.models.size(), 10, 100);
  for (size_t s = 0; s < plan.evaluations.size(); ++s) {
    DatasetReportData& dataset = report_data.datasets.emplace_back(make_dataset_report_data(
        *plan.evaluations[s], scores[s], s < plotted_dataset_count ? max_split_scores : 0));
    if (s >= plotted_dataset_count) continue;
    dataset.confusion_classes = state_->sampling_plans[s].confusion_classes;
    dataset.model_details = select_top_model_details(state_->details[s], plan.experiment.models,
                                                     dataset, max_model_count);
  }
  for (const Comparison& comparison : comparisons.rows) add_comparison(comparison, report_data);
  for (const ModelRanking& ranking : comparisons.rankings) {
    report_data.rankings.push_back({ranking.metric, ranking.dataset_count, ranking.mean_ranks,
                                    ranking.critical_difference, ranking.p_value});
  }
  MessageGroups verdicts;
  for (const std::string& verdict : comparisons.verdicts) verdicts.add_message("", verdict);
  report_data.verdicts = verdicts.format_lines();
  add_notices_and_failures(plan, scores, notices, report_data);
  return report_data;
}

}  // namespace melon::core
