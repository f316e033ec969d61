#include "results/verdicts.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "text/format.hpp"
#include "text/phrases.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

constexpr size_t max_listed_count = 5;

// Returns the pairwise comparisons for `dataset_index` (nullopt: across datasets) on the first
// metric that has any.
std::vector<const Comparison*> find_first_test_family(const Comparisons& comparisons,
                                                      std::optional<size_t> dataset_index) {
  std::vector<const Comparison*> family;
  for (const Comparison& row : comparisons.rows) {
    if (row.dataset_index == dataset_index && row.model_a &&
        (family.empty() || row.metric == family.front()->metric))
      family.push_back(&row);
  }
  return family;
}

// Returns claims such as "a and b beat c". Models that beat the same set of models share a claim.
// Claims are sorted by descending number of losers.
std::vector<std::string> format_claims(const std::vector<const Comparison*>& family,
                                       const Experiment& experiment) {
  using Names = std::vector<std::string>;
  std::map<size_t, Names> losers_by_winner;
  for (const Comparison* row : family) {
    const Comparison& pair = *row;
    if (!pair.model_a || !pair.model_b || !pair.is_significant()) continue;
    losers_by_winner[pair.a_is_better ? *pair.model_a : *pair.model_b].push_back(
        experiment.models[pair.a_is_better ? *pair.model_b : *pair.model_a].name);
  }
  struct Claim {
    Names winners;
    Names losers;
  };
  std::vector<Claim> claims;
  for (const auto& [winner, losers] : losers_by_winner) {
    auto claim = std::ranges::find(claims, losers, &Claim::losers);
    if (claim == claims.end()) claim = claims.insert(claim, {{}, losers});
    claim->winners.push_back(experiment.models[winner].name);
  }
  std::ranges::stable_sort(claims, std::greater(),
                           [](const Claim& claim) { return claim.losers.size(); });
  Names texts;
  for (const auto& [winners, losers] : claims) {
    texts.push_back(format_list(winners, max_listed_count) +
                    (winners.size() == 1 ? " beats " : " beat ") +
                    format_list(losers, max_listed_count));
  }
  return texts;
}

std::string format_pairwise_verdict(const std::vector<const Comparison*>& family,
                                    const Experiment& experiment) {
  const Comparison& first = *family.front();
  const std::string test_description =
      family.size() == 1 ? format_text("by {}, {}", get_test_display_name(first.test),
                                       format_p_value(first.p_value))
                         : format_text("by {} with Holm's correction, at the 5% level",
                                       get_test_display_name(first.test));
  std::vector<std::string> claims = format_claims(family, experiment);
  if (claims.empty())
    return format_text("no difference in {} is significant ({}).", first.metric, test_description);

  const char* suffix = std::ranges::all_of(family, &Comparison::is_significant)
                           ? ""
                           : "; the other differences may be chance";
  if (claims.size() == 1)
    return format_text("{} in {} ({}){}.", claims.front(), first.metric, test_description, suffix);
  if (claims.size() > max_listed_count) {
    claims.resize(max_listed_count);
    suffix = "; comparison.csv has the rest";
  }
  return format_text("in {} ({}): {}{}.", first.metric, test_description,
                     join_strings(claims, "; "), suffix);
}

std::string format_ranking_verdict(const ModelRanking& ranking, const Experiment& experiment) {
  const std::vector<double>& mean_ranks = ranking.mean_ranks;
  const double best_rank = std::ranges::fold_left(
      mean_ranks, HUGE_VAL, [](double a, double b) { return std::fmin(a, b); });
  std::vector<std::string> best_models;
  for (size_t model = 0; model < mean_ranks.size(); ++model) {
    if (mean_ranks[model] == best_rank) best_models.push_back(experiment.models[model].name);
  }
  const bool has_single_best = best_models.size() == 1;
  const std::string prefix =
      format_text("Across {} datasets, {} {} the best mean rank in {} ({:.3g})",
                  ranking.dataset_count, format_list(best_models, max_listed_count),
                  has_single_best ? "has" : "share", ranking.metric, best_rank);
  if (ranking.p_value >= significance_level) {
    return format_text("{}, but the ranks do not differ significantly (Friedman's test, {}).",
                       prefix, format_p_value(ranking.p_value));
  }
  std::vector<std::string> worse_models;
  for (size_t model = 0; model < mean_ranks.size(); ++model) {
    if (mean_ranks[model] - best_rank > ranking.critical_difference)
      worse_models.push_back(experiment.models[model].name);
  }
  return format_text(
      "{}. The ranks differ (Friedman's test, {}), and {} {} by more than Nemenyi's "
      "critical difference of {:.3g}.",
      prefix, format_p_value(ranking.p_value), has_single_best ? "it leads" : "they lead",
      worse_models.empty() ? "no model" : format_list(worse_models, max_listed_count),
      ranking.critical_difference);
}

}  // namespace

std::vector<std::string> format_verdicts(const ExperimentPlan& plan, const AllScores& scores,
                                         const Comparisons& comparisons) {
  constexpr size_t max_described_dataset_count = 10;
  std::vector<std::string> sentences;
  for (size_t d = 0; d < scores.size() && scores.size() <= max_described_dataset_count; ++d) {
    const std::vector<const Comparison*> family = find_first_test_family(comparisons, d);
    if (!family.empty()) {
      sentences.push_back(format_text("On {}, {}", plan.evaluations[d]->get_name(),
                                      format_pairwise_verdict(family, plan.experiment)));
    }
  }
  if (!comparisons.rankings.empty())
    sentences.push_back(format_ranking_verdict(comparisons.rankings.front(), plan.experiment));
  if (const std::vector<const Comparison*> family = find_first_test_family(comparisons, {});
      !family.empty()) {
    sentences.push_back("In pairwise tests across the datasets, " +
                        format_pairwise_verdict(family, plan.experiment));
  }
  return sentences;
}

}  // namespace melon::core
