#include "report/dataset_findings.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "text/format.hpp"
#include "text/number_formatting.hpp"
#include "text/phrases.hpp"
#include "text/truncation.hpp"

namespace melon::core::reporting {
namespace {

std::optional<std::string> describe_score_range(const DatasetReportData& dataset,
                                                const ScoreSummary& score) {
  std::vector<double> scores = score.split_scores;
  std::erase_if(scores, [](double value) { return std::isnan(value); });
  if (scores.size() < 2 || scores.size() < dataset.split_count) return {};
  const auto [min_score, max_score] = std::ranges::minmax(scores);
  return format_text("Its scores on the {} splits range from {} to {}.", scores.size(),
                     format_significant(min_score), format_significant(max_score));
}

Finding make_test_result_finding(const ReportData& report_data, const MetricResults& metric,
                                 const ModelIndices& ranked_models) {
  const size_t best_model = ranked_models.front();
  const std::string test_description = get_test_display_name(metric.test_name);
  ModelIndices significantly_worse;
  ModelIndices not_significant;
  if (metric.reference_model_index != best_model) {
    (metric.scores[best_model].is_significant ? significantly_worse : not_significant)
        .push_back(metric.reference_model_index);
    Finding finding = make_significance_finding(report_data, significantly_worse, not_significant,
                                                test_description);
    if (not_significant.empty())
      finding.headline += " of " + format_model_names(report_data, significantly_worse);
    finding.sentences.emplace_back("It was tested against no other model.");
    return finding;
  }
  std::optional<size_t> runner_up;
  for (const size_t m : ranked_models) {
    if (std::isnan(metric.scores[m].p_adjusted)) continue;
    (metric.scores[m].is_significant ? significantly_worse : not_significant).push_back(m);
    if (!runner_up) runner_up = m;
  }
  Finding finding = make_significance_finding(report_data, significantly_worse, not_significant,
                                              test_description);
  if (runner_up) {
    finding.sentences.push_back(format_text("Against the next best, {}.",
                                            format_p_value(metric.scores[*runner_up].p_adjusted)));
  }
  return finding;
}

Finding make_confidence_finding(const ReportData& report_data, const DatasetReportData& dataset,
                                const ModelIndices& ranked_models) {
  const MetricResults& metric = dataset.metrics.front();
  const ScoreSummary& score = metric.scores[ranked_models.front()];
  Finding finding{"How sure is that?", "Not tested"};
  if (!metric.test_name.empty()) {
    finding = make_test_result_finding(report_data, metric, ranked_models);
    if (ranked_models.size() > 1 && metric.is_best_model(ranked_models[1]))
      finding.headline = "A tie";
  } else if (ranked_models.size() > 1) {
    finding.sentences.emplace_back("No significance test applies to these scores.");
  } else {
    finding.headline = "From " + format_count(dataset.split_count, "split");
    if (dataset.split_count == 1)
      finding.sentences.emplace_back("One split gives no estimate of the variance.");
    if (score.is_pooled)
      finding.sentences.emplace_back("The score is computed on the pooled predictions.");
  }
  if (const auto range = describe_score_range(dataset, score)) finding.sentences.push_back(*range);
  if (is_score_optimistic(dataset, ranked_models.front())) add_optimism_warning(finding);
  return finding;
}

std::string describe_lead(const ReportData& report_data, const DatasetReportData& dataset,
                          const ModelIndices& ranked_models) {
  const MetricResults& metric = dataset.metrics.front();
  const ScoreSummary& best_score = metric.scores[ranked_models[0]];
  const ScoreSummary& runner_up_score = metric.scores[ranked_models[1]];
  const std::string runner_up_name = format_model_names(report_data, {ranked_models[1]});
  if (metric.is_best_model(ranked_models[1])) {
    return format_text("{} has the same {} as {}.",
                       format_model_names(report_data, {ranked_models[0]}), metric.name,
                       runner_up_name);
  }
  const std::string lead = format_text(
      "It leads {} by {} in {}", runner_up_name,
      format_significant(std::abs(best_score.mean - runner_up_score.mean), 2), metric.name);
  if (dataset.split_count < 2 || best_score.split_scores.size() != dataset.split_count)
    return lead + '.';
  const double sign = metric.higher_is_better ? 1 : -1;
  size_t win_count = 0;
  size_t loss_count = 0;
  for (size_t i = 0; i < dataset.split_count; ++i) {
    const double score_difference =
        sign * (best_score.split_scores[i] - runner_up_score.split_scores.at(i));
    win_count += score_difference > 0 ? 1 : 0;
    loss_count += score_difference < 0 ? 1 : 0;
  }
  return format_text("{}: ahead in {} of {} splits and behind in {}.", lead, win_count,
                     dataset.split_count, loss_count);
}

// Returns up to two columns with the largest importance or coefficient; empty if there is neither.
std::vector<std::string> find_top_columns(const ModelSummary& summary) {
  const bool has_importances = !summary.importances.column_names.empty();
  const TopColumnValues& values = has_importances ? summary.importances : summary.weights;
  // The ranking of a member's own columns depends on their units, so it supports no claim.
  if ((!has_importances && !summary.weights_are_coefficients) || values.total_column_count < 2 ||
      !values.member_step_names.empty())
    return {};
  std::vector<std::string> columns;
  for (size_t j = 0; j < std::min<size_t>(2, values.total_column_count - 1); ++j) {
    if (has_importances && values.values.at(0).at(j) == 0) break;
    columns.push_back(elide_middle(values.column_names.at(j), 40));
  }
  return columns;
}

void append_model_details(const DatasetReportData& dataset, const ModelDetails& details,
                          Finding& finding) {
  if (const auto columns = find_top_columns(details.summary); !columns.empty()) {
    finding.sentences.push_back(format_text("{} relies most on {}.",
                                            dataset.split_count > 1 ? "Its first fit" : "It",
                                            format_list(columns, max_listed_name_count)));
  }
  if (const TuningTrial* trial =
          details.find_most_selected_trial(dataset.tuning_higher_is_better)) {
    std::vector<std::string> parameter_texts;
    for (const auto& [name, value] : trial->parameter_values) {
      parameter_texts.push_back(format_text("{} = {}", name, shorten_parameter_value(value)));
    }
    finding.sentences.push_back(format_text(
        "Tuning selected {} in {} of {}.", format_list(parameter_texts, max_listed_name_count),
        trial->selection_count, format_count(dataset.split_count, "split")));
  }
}

Finding make_explanation_finding(const ReportData& report_data, const DatasetReportData& dataset,
                                 const ModelIndices& ranked_models) {
  const MetricResults& metric = dataset.metrics.front();
  Finding finding{"Why?"};
  if (ranked_models.size() > 1)
    finding.sentences.push_back(describe_lead(report_data, dataset, ranked_models));
  const MetricResults* bias = dataset.find_metric("bias2");
  const MetricResults* variance = dataset.find_metric("variance");
  if (bias != nullptr && variance != nullptr) {
    finding.sentences.push_back(
        format_text("Its bias² is {} and its variance {}.",
                    format_significant(bias->scores.at(ranked_models[0]).mean),
                    format_significant(variance->scores.at(ranked_models[0]).mean)));
  }
  for (const ModelDetails& details : dataset.model_details) {
    if (details.model_index == ranked_models.front())
      append_model_details(dataset, details, finding);
  }
  if (metric.name == "accuracy" || metric.name == "error") {
    const double majority_fraction = dataset.majority_fraction;
    finding.sentences.push_back(format_text(
        "Always predicting {} would score {}.", elide_middle(dataset.majority_class, 40),
        format_significant(metric.name == "error" ? 1 - majority_fraction : majority_fraction)));
  }
  return finding;
}

}  // namespace

std::string format_model_names(const ReportData& report_data, const ModelIndices& models) {
  std::vector<std::string> model_names;
  for (const size_t m : models)
    model_names.push_back(elide_middle(report_data.models.at(m).name, 44));
  return format_list(model_names, max_listed_name_count);
}

Finding make_significance_finding(const ReportData& report_data,
                                  const ModelIndices& significantly_worse,
                                  const ModelIndices& not_significant,
                                  const std::string& test_description) {
  Finding finding{"How sure is that?",
                  not_significant.empty() ? "Significantly ahead" : "Its lead may be chance"};
  if (!not_significant.empty()) {
    finding.sentences.push_back(format_text("By {}, it does not differ significantly from {}.",
                                            test_description,
                                            format_model_names(report_data, not_significant)));
  }
  if (!significantly_worse.empty()) {
    finding.sentences.push_back(
        format_text("{} significantly better than {}.",
                    not_significant.empty() ? "By " + test_description + ", it is" : "It is",
                    format_model_names(report_data, significantly_worse)));
  }
  return finding;
}

bool is_score_optimistic(const DatasetReportData& dataset, size_t model_index) {
  return dataset.is_optimistic.at(model_index) || dataset.metrics.at(0).name.starts_with("train_");
}

void add_optimism_warning(Finding& finding) {
  finding.headline = "The score is optimistic";
  finding.sentences.emplace_back("The scored rows were also used for training or validation.");
}

std::vector<Finding> make_dataset_findings(const ReportData& report_data,
                                           const DatasetReportData& dataset) {
  const MetricResults& metric = dataset.metrics.at(0);
  const ModelIndices ranked_models = metric.rank_models();
  if (ranked_models.empty()) {
    return {{"Which model is best?",
             "None has a score",
             {"See the notices and failures for the cause."}}};
  }
  ModelIndices best_models = ranked_models;
  std::erase_if(best_models, [&](size_t m) { return !metric.is_best_model(m); });
  const ScoreSummary& score = metric.scores[ranked_models.front()];
  const std::string result =
      metric.name + ' ' + format_mean_and_deviation(score.mean, score.standard_deviation);
  const bool is_single_model = report_data.models.size() == 1;
  Finding main_finding{
      is_single_model ? "How good is the model?" : "Which model is best?",
      is_single_model ? result : format_model_names(report_data, best_models),
      {format_text("{} on {}, from {}.",
                   is_single_model ? format_model_names(report_data, best_models) : result,
                   elide_middle(dataset.name, 60), dataset.protocol_description)}};
  if (const size_t unscored_count = report_data.models.size() - ranked_models.size();
      unscored_count > 0) {
    main_finding.sentences.push_back(format_count(unscored_count, "model") +
                                     " could not be scored.");
  }
  return {main_finding, make_confidence_finding(report_data, dataset, ranked_models),
          make_explanation_finding(report_data, dataset, ranked_models)};
}

}  // namespace melon::core::reporting
