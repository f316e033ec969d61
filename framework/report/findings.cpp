// Findings across several datasets.
#include "report/findings.hpp"

#include <algorithm>
#include <cmath>

#include "report/dataset_findings.hpp"
#include "results/comparison.hpp"
#include "system/argsort.hpp"
#include "text/format.hpp"
#include "text/number_formatting.hpp"
#include "text/phrases.hpp"
#include "text/truncation.hpp"

namespace melon::core::reporting {
namespace {

std::vector<size_t> count_wins(const ReportData& report_data) {
  std::vector<size_t> win_counts(report_data.models.size());
  for (const DatasetReportData& dataset : report_data.datasets) {
    for (size_t m = 0; m < win_counts.size(); ++m)
      win_counts[m] += dataset.metrics.at(0).is_best_model(m) ? 1 : 0;
  }
  return win_counts;
}

Finding make_nemenyi_finding(const ReportData& report_data, const MeanRanks& ranking,
                             const ModelIndices& ranked_models) {
  ModelIndices significantly_worse;
  ModelIndices not_significant;
  for (size_t i = 1; i < ranked_models.size(); ++i) {
    const double rank_difference =
        ranking.ranks[ranked_models[i]] - ranking.ranks[ranked_models[0]];
    const bool is_significant =
        ranking.p_value < significance_level && rank_difference > ranking.critical_difference;
    (is_significant ? significantly_worse : not_significant).push_back(ranked_models[i]);
  }
  Finding finding = make_significance_finding(report_data, significantly_worse, not_significant,
                                              "Nemenyi's test");
  finding.sentences.push_back(
      format_text("Friedman's test of all the ranks gives {}.", format_p_value(ranking.p_value)));
  return finding;
}

Finding make_wilcoxon_finding(const ReportData& report_data, size_t best_model) {
  ModelIndices significantly_worse;
  ModelIndices not_significant;
  for (const PairwiseTestResult& test : report_data.pairwise_tests) {
    if (test.better_model_index == best_model)
      (test.is_significant ? significantly_worse : not_significant)
          .push_back(test.worse_model_index);
    if (test.worse_model_index == best_model) not_significant.push_back(test.better_model_index);
  }
  if (significantly_worse.empty() && not_significant.empty()) {
    return {"How sure is that?",
            "Not tested across the datasets",
            {"A test requires held-out scores of three models on two datasets, or of two models on "
             "six."}};
  }
  return make_significance_finding(report_data, significantly_worse, not_significant,
                                   "Wilcoxon's signed-rank test");
}

// Returns the mean ranks, or the negated win counts if `ranking` is null. Lower is better.
std::vector<double> compute_sort_keys(const MeanRanks* ranking,
                                      const std::vector<size_t>& win_counts) {
  if (ranking != nullptr) return ranking->ranks;
  std::vector<double> sort_keys(win_counts.size());
  for (size_t m = 0; m < win_counts.size(); ++m) sort_keys[m] = -static_cast<double>(win_counts[m]);
  return sort_keys;
}

Finding make_overall_explanation(const ReportData& report_data,
                                 const std::vector<size_t>& win_counts, size_t best_model,
                                 size_t runner_up) {
  Finding finding{"Why?"};
  if (const MeanRanks* ranking = report_data.find_primary_ranking()) {
    finding.sentences.push_back(format_text("The runner-up, {}, has a mean rank of {}.",
                                            format_model_names(report_data, {runner_up}),
                                            format_fixed_point(ranking->ranks[runner_up], 2)));
  }
  finding.sentences.push_back(
      format_text("{} is best or joint best on {} of {}, and {} on {}.",
                  format_model_names(report_data, {best_model}), win_counts[best_model],
                  format_count(report_data.datasets.size(), "dataset"),
                  format_model_names(report_data, {runner_up}), win_counts[runner_up]));
  return finding;
}

std::vector<Finding> make_multi_dataset_findings(const ReportData& report_data) {
  const std::vector<size_t> win_counts = count_wins(report_data);
  const MeanRanks* ranking = report_data.find_primary_ranking();
  const std::vector<double> sort_keys = compute_sort_keys(ranking, win_counts);
  const ModelIndices ranked_models = argsort_ascending(sort_keys);
  const size_t best_model = ranked_models.at(0);
  if (ranking == nullptr && win_counts[best_model] == 0)
    return make_dataset_findings(report_data, report_data.datasets[0]);
  ModelIndices best_models = ranked_models;
  std::erase_if(best_models, [&](size_t m) { return sort_keys[m] != sort_keys[best_model]; });
  const std::string evidence =
      ranking == nullptr
          ? "By the number of wins over " + format_count(report_data.datasets.size(), "dataset") +
                '.'
          : format_text("Mean rank {} of {} in {}, over {}.",
                        format_fixed_point(sort_keys[best_model], 2), ranked_models.size(),
                        ranking->metric_name, format_count(ranking->dataset_count, "dataset"));
  Finding significance_finding = ranking != nullptr
                                     ? make_nemenyi_finding(report_data, *ranking, ranked_models)
                                     : make_wilcoxon_finding(report_data, best_model);
  if (best_models.size() > 1) significance_finding.headline = "A tie";
  const auto has_optimistic_score = [&](const DatasetReportData& dataset) {
    return is_score_optimistic(dataset, best_model);
  };
  if (std::ranges::any_of(report_data.datasets, has_optimistic_score))
    add_optimism_warning(significance_finding);
  return {{"Which model is best?", format_model_names(report_data, best_models), {evidence}},
          significance_finding,
          make_overall_explanation(report_data, win_counts, best_model, ranked_models.at(1))};
}

// With a single model there is no comparison, so this only lists its scores.
std::vector<Finding> make_single_model_findings(const ReportData& report_data) {
  std::vector<std::string> results;
  for (const DatasetReportData& dataset : report_data.datasets) {
    const MetricResults& metric = dataset.metrics.at(0);
    const ScoreSummary& score = metric.scores.at(0);
    results.push_back(format_text(
        "{} on {}",
        std::isnan(score.mean)
            ? "no score"
            : metric.name + ' ' + format_mean_and_deviation(score.mean, score.standard_deviation),
        elide_middle(dataset.name, 40)));
  }
  return {{"How good is the model?",
           format_model_names(report_data, {0}),
           {"It has " + format_list(results, max_listed_name_count) + '.'}}};
}

}  // namespace

std::vector<Finding> make_findings(const ReportData& report_data) {
  if (report_data.datasets.size() > 1 && report_data.models.size() < 2)
    return make_single_model_findings(report_data);
  std::vector<Finding> findings =
      report_data.datasets.size() > 1
          ? make_multi_dataset_findings(report_data)
          : make_dataset_findings(report_data, report_data.datasets.at(0));
  std::erase_if(findings, [](const Finding& finding) {
    return finding.headline.empty() && finding.sentences.empty();
  });
  return findings;
}

}  // namespace melon::core::reporting
