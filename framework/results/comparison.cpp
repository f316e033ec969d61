#include "results/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "metrics/significance.hpp"
#include "results/mean_score_table.hpp"
#include "results/verdicts.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

using ModelPair = std::pair<size_t, size_t>;

constexpr size_t min_wilcoxon_dataset_count = 6;
// With more models, testing all pairs gives too many rows to read, and the multiple-testing
// correction leaves no statistical power.
constexpr size_t max_pairwise_model_count = 200;

std::vector<ModelPair> list_model_pairs(const Experiment& experiment) {
  const size_t model_count = experiment.models.size();
  std::vector<ModelPair> pairs;
  for (size_t a = 0; a < model_count; ++a) {
    if (experiment.compare_to) {
      if (a != *experiment.compare_to) pairs.emplace_back(a, *experiment.compare_to);
    } else if (model_count <= max_pairwise_model_count) {
      for (size_t b = a + 1; b < model_count; ++b) pairs.emplace_back(a, b);
    }
  }
  return pairs;
}

// McNemar's test assumes independent, equally weighted rows.
bool has_independent_unweighted_rows(const DatasetEvaluation& evaluation) {
  const std::vector<double>& weights = evaluation.get_dataset().weights;
  return !evaluation.get_protocol().group &&
         std::ranges::adjacent_find(weights, std::not_equal_to<>()) == weights.end();
}

// Returns null if the protocol has no valid test for `metric`.
const PairedTest* select_significance_test(const DatasetEvaluation& evaluation,
                                           const Metric& metric) {
  const PairedTest* test = evaluation.get_protocol().select_paired_test();
  if (test == nullptr || !metric.is_test_metric()) return nullptr;
  if (!test->compares_rows()) return test;
  return metric.descriptor->counts_errors && has_independent_unweighted_rows(evaluation) ? test
                                                                                         : nullptr;
}

std::string explain_missing_test(const DatasetEvaluation& evaluation,
                                 const std::vector<ModelScores>& scores) {
  if (!std::ranges::all_of(scores,
                           [](const ModelScores& model) { return model.failures.empty(); })) {
    return "No significance test applies, because a model with a failed task cannot be compared.";
  }
  const PairedTest* test = evaluation.get_protocol().select_paired_test();
  if (test != nullptr && !test->compares_rows()) {
    return "No significance test applies: it requires a test metric that is defined on every "
           "split; try fewer folds.";
  }
  const bool is_grouped_or_weighted =
      test != nullptr && !has_independent_unweighted_rows(evaluation);
  return format_text(
      "No significance test applies to {}; use 'evaluation: kfold' to get one.",
      is_grouped_or_weighted ? "one test set of grouped or weighted rows" : "these scores");
}

// Returns 0 within the tolerance, so that rounding error between equal scores does not become a
// nonzero difference with zero variance.
double compute_difference(double a, double b) {
  constexpr double relative_tolerance = 1e-12;
  return std::abs(a - b) <= relative_tolerance * std::abs(a) ? 0 : a - b;
}

void add_holm_adjusted_family(std::vector<Comparison> family, std::vector<Comparison>& rows) {
  std::vector<double> p_values(family.size());
  std::ranges::transform(family, p_values.begin(), &Comparison::p_value);
  const std::vector<double> adjusted = apply_holm_correction(p_values);
  for (size_t i = 0; i < family.size(); ++i) {
    family[i].p_adjusted = adjusted[i];
    rows.push_back(std::move(family[i]));
  }
}

struct PairResult : SignificanceResult {
  bool a_is_better;
};

PairResult compare_by_mcnemar(const ModelScores& a, const ModelScores& b) {
  size_t only_a_correct_count = 0;
  size_t only_b_correct_count = 0;
  for (size_t i = 0; i < a.is_correct.size(); ++i) {
    if (a.is_correct[i] != b.is_correct[i])
      ++(a.is_correct[i] ? only_a_correct_count : only_b_correct_count);
  }
  return {run_mcnemar_test(only_a_correct_count, only_b_correct_count),
          only_a_correct_count > only_b_correct_count};
}

std::optional<PairResult> compare_model_pair(const PairedTest& test, const Metric& metric,
                                             size_t metric_index, const ModelScores& a,
                                             const ModelScores& b) {
  const MetricScores& scores_a = a.metrics[metric_index];
  const MetricScores& scores_b = b.metrics[metric_index];
  if (!scores_a.mean || !scores_b.mean) return {};
  if (test.compares_rows()) return compare_by_mcnemar(a, b);
  if (scores_a.is_pooled || scores_b.is_pooled) return {};
  std::vector<double> differences(scores_a.split_scores.size());
  std::ranges::transform(scores_a.split_scores, scores_b.split_scores, differences.begin(),
                         compute_difference);
  const SignificanceResult result =
      test.run_on_split_differences(differences, a.test_to_training_ratio);
  return PairResult{result, (*scores_a.mean > *scores_b.mean) == metric.is_higher_better()};
}

void compare_within_dataset(const DatasetEvaluation& evaluation, size_t dataset_index,
                            const std::vector<ModelScores>& scores, std::vector<Comparison>& rows) {
  for (size_t m = 0; m < evaluation.get_metrics().size(); ++m) {
    const Metric& metric = evaluation.get_metrics()[m];
    const PairedTest* test = select_significance_test(evaluation, metric);
    if (test == nullptr) continue;
    std::vector<Comparison> family;
    for (const auto& [a, b] : list_model_pairs(evaluation.get_experiment())) {
      if (const std::optional<PairResult> row =
              compare_model_pair(*test, metric, m, scores[a], scores[b])) {
        family.push_back({dataset_index, metric.name, std::string(test->name), a, b, row->statistic,
                          row->p_value, 1, row->a_is_better});
      }
    }
    add_holm_adjusted_family(std::move(family), rows);
  }
}

void add_friedman_test(MeanScoreTable table, const Metric& metric, size_t model_count,
                       Comparisons& comparisons) {
  for (std::vector<double>& means : table.means) {
    for (double& mean : means) mean = metric.is_higher_better() ? -mean : mean;
  }
  const FriedmanResult result = run_friedman_test(table.means);
  std::vector<double> ranks(model_count, NAN);
  for (size_t i = 0; i < table.model_indices.size(); ++i)
    ranks[table.model_indices[i]] = result.mean_ranks[i];
  comparisons.rows.push_back(
      {{}, metric.name, "friedman", {}, {}, result.statistic, result.p_value, result.p_value});
  comparisons.rankings.push_back({metric.name, table.means.size(), std::move(ranks),
                                  result.critical_difference, result.p_value});
}

void add_wilcoxon_tests(const MeanScoreTable& table, const Metric& metric,
                        const Experiment& experiment, std::vector<Comparison>& rows) {
  std::vector<Comparison> family;
  for (const auto& [a, b] : list_model_pairs(experiment)) {
    const size_t column_a = std::ranges::find(table.model_indices, a) - table.model_indices.begin();
    const size_t column_b = std::ranges::find(table.model_indices, b) - table.model_indices.begin();
    if (std::max(column_a, column_b) == table.model_indices.size()) continue;
    std::vector<double> differences;
    differences.reserve(table.means.size());
    for (const auto& means : table.means)
      differences.push_back(compute_difference(means[column_a], means[column_b]));
    const SignedRankResult result = run_wilcoxon_test(differences);
    const bool a_is_better = result.is_positive_rank_sum_larger == metric.is_higher_better();
    family.push_back(
        {{}, metric.name, "wilcoxon", a, b, result.statistic, result.p_value, 1, a_is_better});
  }
  add_holm_adjusted_family(std::move(family), rows);
}

// Classification and regression datasets may have different metrics.
std::vector<Metric> collect_test_metrics(const ExperimentPlan& plan) {
  std::vector<Metric> metrics;
  for (const auto& evaluation : plan.evaluations) {
    for (const Metric& metric : evaluation->get_metrics()) {
      if (metric.is_test_metric() && !std::ranges::contains(metrics, metric.name, &Metric::name))
        metrics.push_back(metric);
    }
  }
  return metrics;
}

ComparisonExclusions compare_across_datasets(const ExperimentPlan& plan, const AllScores& scores,
                                             Comparisons& comparisons) {
  ComparisonExclusions exclusions;
  for (const Metric& metric : collect_test_metrics(plan)) {
    const MeanScoreTable table = make_mean_score_table(plan, scores, metric, exclusions);
    if (table.means.size() >= 2 && table.model_indices.size() >= 3)
      add_friedman_test(table, metric, plan.experiment.models.size(), comparisons);
    if (table.means.size() >= min_wilcoxon_dataset_count)
      add_wilcoxon_tests(table, metric, plan.experiment, comparisons.rows);
  }
  return exclusions;
}

void describe_exclusions(const ComparisonExclusions& exclusions, const ExperimentPlan& plan,
                         std::vector<std::string>& sentences) {
  const auto models =
      exclusions.model_indices |
      std::views::transform([&](size_t m) { return plan.experiment.models[m].name; }) |
      std::ranges::to<std::vector>();
  const auto datasets =
      exclusions.dataset_indices |
      std::views::transform([&](size_t d) { return plan.evaluations[d]->get_name(); }) |
      std::ranges::to<std::vector>();
  if (!models.empty()) {
    sentences.push_back(format_text(
        "Tests across datasets exclude each model that has a score on fewer than two of them: {}.",
        join_strings(models)));
  }
  if (!datasets.empty()) {
    sentences.push_back(
        format_text("Tests across datasets exclude {}, where a task failed or a score is missing.",
                    join_strings(datasets)));
  }
}

}  // namespace

Comparisons compare_models(const ExperimentPlan& plan, const AllScores& scores) {
  Comparisons comparisons;
  const ProtocolDescriptor& protocol = *plan.evaluations.front()->get_protocol().descriptor;
  if (plan.experiment.models.size() < 2 || !protocol.compares_models) return comparisons;
  for (size_t d = 0; d < scores.size(); ++d)
    compare_within_dataset(*plan.evaluations[d], d, scores[d], comparisons.rows);
  ComparisonExclusions exclusions;
  if (scores.size() > 1 && protocol.scored_rows != ScoredRows::training)
    exclusions = compare_across_datasets(plan, scores, comparisons);

  comparisons.verdicts = format_verdicts(plan, scores, comparisons);
  if (comparisons.rows.empty() && !list_model_pairs(plan.experiment).empty()) {
    comparisons.verdicts.push_back(explain_missing_test(*plan.evaluations.front(), scores.front()));
  }
  describe_exclusions(exclusions, plan, comparisons.verdicts);
  if (list_model_pairs(plan.experiment).empty()) {
    comparisons.verdicts.push_back(
        format_text("Pairwise tests are skipped for more than {} models; set 'compare_to' to test "
                    "against one model.",
                    max_pairwise_model_count));
  }
  return comparisons;
}

}  // namespace melon::core
