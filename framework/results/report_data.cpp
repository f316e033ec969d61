#include "results/report_data.hpp"

#include <algorithm>
#include <cmath>

#include "system/argsort.hpp"

namespace melon::core::reporting {

std::vector<size_t> MetricResults::rank_models() const {
  std::vector<double> means(scores.size());
  std::ranges::transform(scores, means.begin(), &ScoreSummary::mean);
  return higher_is_better ? argsort_descending(means) : argsort_ascending(means);
}

std::vector<size_t> MetricResults::rank_all_models() const {
  std::vector<size_t> models = rank_models();
  for (size_t m = 0; m < scores.size(); ++m) {
    if (std::isnan(scores[m].mean)) models.push_back(m);
  }
  return models;
}

bool MetricResults::is_best_model(size_t model_index) const {
  const double mean = scores.at(model_index).mean;
  // Equal means that were summed in different orders differ by rounding error.
  const double tolerance = 1e-12 * std::abs(mean);
  return !std::isnan(mean) && std::ranges::none_of(scores, [&](const ScoreSummary& other) {
    return (higher_is_better ? other.mean - mean : mean - other.mean) > tolerance;
  });
}

const TuningTrial* ModelDetails::find_most_selected_trial(bool higher_is_better) const {
  if (trials.empty()) return nullptr;
  return &*std::ranges::max_element(trials, [&](const TuningTrial& a, const TuningTrial& b) {
    if (a.selection_count != b.selection_count) return a.selection_count < b.selection_count;
    return higher_is_better ? a.mean_inner_score < b.mean_inner_score
                            : a.mean_inner_score > b.mean_inner_score;
  });
}

const MetricResults* DatasetReportData::find_metric(const std::string& metric_name) const {
  for (const MetricResults& results : metrics) {
    if (results.name == metric_name) return &results;
  }
  return nullptr;
}

std::vector<size_t> MeanRanks::rank_models() const { return argsort_ascending(ranks); }

const MeanRanks* ReportData::find_primary_ranking() const {
  for (const MeanRanks& ranking : rankings) {
    if (ranking.metric_name == datasets.at(0).metrics.at(0).name) return &ranking;
  }
  return nullptr;
}

}  // namespace melon::core::reporting
