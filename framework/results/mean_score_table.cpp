#include "results/mean_score_table.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace melon::core {
namespace {

// Maps the index of each dataset that has `metric` to its mean score per model (NaN if missing).
std::map<size_t, std::vector<double>> collect_mean_scores(const ExperimentPlan& plan,
                                                          const AllScores& scores,
                                                          const Metric& metric) {
  std::map<size_t, std::vector<double>> means;
  for (size_t d = 0; d < scores.size(); ++d) {
    const std::vector<Metric>& metrics = plan.evaluations[d]->get_metrics();
    const size_t m = std::ranges::find(metrics, metric.name, &Metric::name) - metrics.begin();
    if (m == metrics.size()) continue;
    for (const ModelScores& model : scores[d])
      means[d].push_back(model.metrics[m].mean.value_or(NAN));
  }
  return means;
}

}  // namespace

MeanScoreTable make_mean_score_table(const ExperimentPlan& plan, const AllScores& scores,
                                     const Metric& metric, ComparisonExclusions& exclusions) {
  std::map<size_t, std::vector<double>> means_by_dataset =
      collect_mean_scores(plan, scores, metric);
  const auto is_missing = [](double mean) { return std::isnan(mean); };
  std::erase_if(means_by_dataset, [&](const auto& row) {
    if (!std::ranges::all_of(row.second, is_missing)) return false;
    exclusions.dataset_indices.insert(row.first);
    return true;
  });
  MeanScoreTable table;
  if (means_by_dataset.size() < 2) return table;
  for (size_t model_index = 0; model_index < means_by_dataset.begin()->second.size();
       ++model_index) {
    const auto is_scored = [&](const auto& row) { return !is_missing(row.second[model_index]); };
    if (std::ranges::count_if(means_by_dataset, is_scored) >= 2) {
      table.model_indices.push_back(model_index);
    } else {
      exclusions.model_indices.insert(model_index);
    }
  }
  for (const auto& [dataset_index, means_by_model] : means_by_dataset) {
    std::vector<double> means;
    means.reserve(table.model_indices.size());
    for (const size_t model_index : table.model_indices)
      means.push_back(means_by_model[model_index]);
    if (std::ranges::any_of(means, is_missing)) {
      exclusions.dataset_indices.insert(dataset_index);
    } else {
      table.means.push_back(std::move(means));
    }
  }
  return table;
}

}  // namespace melon::core
