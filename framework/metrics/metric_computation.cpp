#include "metrics/metric_computation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

namespace melon::core {
namespace {

double square(double x) { return x * x; }

double sum_values(const std::vector<double>& values) {
  return std::ranges::fold_left(values, 0.0, std::plus());
}

OptionalScore divide_if_positive(double numerator, double denominator) {
  if (denominator <= 0) return {};
  return numerator / denominator;
}

template <class Term>
OptionalScore compute_weighted_mean(const GroundTruth& ground_truth, const Term& compute_term) {
  double sum = 0;
  double total_weight = 0;
  for (size_t i = 0; i < ground_truth.targets.size(); ++i) {
    sum += ground_truth.get_weight(i) * compute_term(i);
    total_weight += ground_truth.get_weight(i);
  }
  return divide_if_positive(sum, total_weight);
}

// The row sums, column sums and diagonal of the confusion matrix, which suffice for all the
// metrics.
struct ConfusionTotals {
  std::vector<double> actual;
  std::vector<double> predicted;
  std::vector<double> correct;

  ConfusionTotals(const GroundTruth& ground_truth, const Predictions& predictions)
      : actual(ground_truth.class_count),
        predicted(ground_truth.class_count),
        correct(ground_truth.class_count) {
    for (size_t i = 0; i < ground_truth.targets.size(); ++i) {
      const auto label = static_cast<size_t>(ground_truth.targets[i]);
      const auto predicted_label = static_cast<size_t>(predictions.values[i]);
      actual[label] += ground_truth.get_weight(i);
      predicted[predicted_label] += ground_truth.get_weight(i);
      correct[label] += label == predicted_label ? ground_truth.get_weight(i) : 0;
    }
  }

  OptionalScore compute_class_precision(size_t k) const {
    return divide_if_positive(correct[k], predicted[k]);
  }
  OptionalScore compute_class_recall(size_t k) const {
    return divide_if_positive(correct[k], actual[k]);
  }
  OptionalScore compute_class_f1(size_t k) const {
    return divide_if_positive(2 * correct[k], actual[k] + predicted[k]);
  }

  // The numerator of both MCC and Cohen's kappa.
  double compute_agreement_above_chance() const {
    return sum_values(actual) * sum_values(correct) -
           std::inner_product(actual.begin(), actual.end(), predicted.begin(), 0.0);
  }
};

using ClassScoreFunction = OptionalScore (ConfusionTotals::*)(size_t) const;

// Averages over the classes that occur in the targets or the predictions.
OptionalScore compute_macro_average(const ConfusionTotals& totals, ClassScoreFunction compute_score,
                                    bool undefined_as_zero) {
  double sum = 0;
  double class_count = 0;
  for (size_t k = 0; k < totals.actual.size(); ++k) {
    if (totals.actual[k] + totals.predicted[k] == 0) continue;
    const OptionalScore score = (totals.*compute_score)(k);
    if (!score && !undefined_as_zero) return {};
    sum += score.value_or(0);
    ++class_count;
  }
  return divide_if_positive(sum, class_count);
}

OptionalScore compute_per_class_metric(ClassScoreFunction compute_score,
                                       const GroundTruth& ground_truth,
                                       const Predictions& predictions) {
  const ConfusionTotals totals(ground_truth, predictions);
  if (ground_truth.class_count == 2) return (totals.*compute_score)(ground_truth.positive_class);
  return compute_macro_average(totals, compute_score, false);
}

OptionalScore compute_zero_filled_metric(ClassScoreFunction compute_score,
                                         const GroundTruth& ground_truth,
                                         const Predictions& predictions) {
  if (ground_truth.class_count <= 2) return {};
  return compute_macro_average({ground_truth, predictions}, compute_score, true);
}

// Returns the sum of a[i] * b[j] over i != j. It is exactly 0 if all the weight is in one class.
double sum_differing_pairs(const std::vector<double>& a, const std::vector<double>& b) {
  const double b_total = sum_values(b);
  double sum = 0;
  for (size_t k = 0; k < a.size(); ++k) sum += a[k] * (b_total - b[k]);
  return sum;
}

// Uses the trapezoidal rule, which counts a tie as 1/2.
double compute_roc_area(const std::vector<RankingPoint>& curve) {
  double sum = 0;
  RankingPoint previous;
  for (const RankingPoint& point : curve) {
    sum += (point.false_positives - previous.false_positives) *
           (point.true_positives + previous.true_positives) / 2;
    previous = point;
  }
  return sum / (previous.true_positives * previous.false_positives);
}

// Treats the curve as a step function.
double compute_precision_recall_area(const std::vector<RankingPoint>& curve) {
  double sum = 0;
  RankingPoint previous;
  for (const RankingPoint& point : curve) {
    sum += (point.true_positives - previous.true_positives) * point.true_positives /
           (point.true_positives + point.false_positives);
    previous = point;
  }
  return sum / previous.true_positives;
}

// The macro average omits each class that has no positive or no negative rows.
OptionalScore compute_ranking_metric(double (*compute_area)(const std::vector<RankingPoint>&),
                                     const GroundTruth& ground_truth,
                                     const Predictions& predictions) {
  double sum = 0;
  double class_count = 0;
  for (size_t k = 0; k < ground_truth.class_count; ++k) {
    if (ground_truth.class_count == 2 && k != ground_truth.positive_class) continue;
    const std::vector<RankingPoint> curve = compute_ranking_curve(ground_truth, predictions, k);
    if (curve.empty() || curve.back().true_positives == 0 || curve.back().false_positives == 0)
      continue;
    sum += compute_area(curve);
    ++class_count;
  }
  return divide_if_positive(sum, class_count);
}

}  // namespace

OptionalScore compute_accuracy(const GroundTruth& ground_truth, const Predictions& predictions) {
  return compute_weighted_mean(ground_truth, [&](size_t i) {
    return static_cast<double>(ground_truth.targets[i] == predictions.values[i]);
  });
}

OptionalScore compute_error(const GroundTruth& ground_truth, const Predictions& predictions) {
  return compute_weighted_mean(ground_truth, [&](size_t i) {
    return static_cast<double>(ground_truth.targets[i] != predictions.values[i]);
  });
}

OptionalScore compute_balanced_accuracy(const GroundTruth& ground_truth,
                                        const Predictions& predictions) {
  const ConfusionTotals totals(ground_truth, predictions);
  double sum = 0;
  double class_count = 0;
  for (size_t k = 0; k < ground_truth.class_count; ++k) {
    sum += totals.compute_class_recall(k).value_or(0);
    class_count += totals.actual[k] > 0 ? 1 : 0;
  }
  return class_count < 2 ? OptionalScore() : sum / class_count;
}

OptionalScore compute_mcc(const GroundTruth& ground_truth, const Predictions& predictions) {
  const ConfusionTotals totals(ground_truth, predictions);
  return divide_if_positive(totals.compute_agreement_above_chance(),
                            std::sqrt(sum_differing_pairs(totals.actual, totals.actual) *
                                      sum_differing_pairs(totals.predicted, totals.predicted)));
}

OptionalScore compute_kappa(const GroundTruth& ground_truth, const Predictions& predictions) {
  const ConfusionTotals totals(ground_truth, predictions);
  return divide_if_positive(totals.compute_agreement_above_chance(),
                            sum_differing_pairs(totals.actual, totals.predicted));
}

OptionalScore compute_log_loss(const GroundTruth& ground_truth, const Predictions& predictions) {
  if (!predictions.has_probabilities) return {};
  // Clip the probabilities, so that a confident wrong prediction has a large but finite loss.
  constexpr double min_probability = std::numeric_limits<double>::epsilon();
  return compute_weighted_mean(ground_truth, [&](size_t i) {
    return -std::log(
        std::clamp(predictions.get_score(i, static_cast<size_t>(ground_truth.targets[i])),
                   min_probability, 1.0));
  });
}

OptionalScore compute_precision(const GroundTruth& ground_truth, const Predictions& predictions) {
  return compute_per_class_metric(&ConfusionTotals::compute_class_precision, ground_truth,
                                  predictions);
}

OptionalScore compute_recall(const GroundTruth& ground_truth, const Predictions& predictions) {
  return compute_per_class_metric(&ConfusionTotals::compute_class_recall, ground_truth,
                                  predictions);
}

OptionalScore compute_f1(const GroundTruth& ground_truth, const Predictions& predictions) {
  return compute_per_class_metric(&ConfusionTotals::compute_class_f1, ground_truth, predictions);
}

OptionalScore compute_auc(const GroundTruth& ground_truth, const Predictions& predictions) {
  return compute_ranking_metric(compute_roc_area, ground_truth, predictions);
}

OptionalScore compute_average_precision(const GroundTruth& ground_truth,
                                        const Predictions& predictions) {
  return compute_ranking_metric(compute_precision_recall_area, ground_truth, predictions);
}

OptionalScore compute_precision_with_zero_fill(const GroundTruth& ground_truth,
                                               const Predictions& predictions) {
  return compute_zero_filled_metric(&ConfusionTotals::compute_class_precision, ground_truth,
                                    predictions);
}

OptionalScore compute_recall_with_zero_fill(const GroundTruth& ground_truth,
                                            const Predictions& predictions) {
  return compute_zero_filled_metric(&ConfusionTotals::compute_class_recall, ground_truth,
                                    predictions);
}

OptionalScore compute_mse(const GroundTruth& ground_truth, const Predictions& predictions) {
  return compute_weighted_mean(ground_truth, [&](size_t i) {
    return square(predictions.values[i] - ground_truth.targets[i]);
  });
}

OptionalScore compute_rmse(const GroundTruth& ground_truth, const Predictions& predictions) {
  return compute_mse(ground_truth, predictions).transform([](double mse) {
    return std::sqrt(mse);
  });
}

OptionalScore compute_mae(const GroundTruth& ground_truth, const Predictions& predictions) {
  return compute_weighted_mean(ground_truth, [&](size_t i) {
    return std::abs(predictions.values[i] - ground_truth.targets[i]);
  });
}

OptionalScore compute_r2(const GroundTruth& ground_truth, const Predictions& predictions) {
  const std::span<const double> y = ground_truth.targets;
  const OptionalScore mse = compute_mse(ground_truth, predictions);
  if (!mse) return {};
  // Shift by the first target, so that constant targets have a variance of exactly 0.
  const double offset =
      compute_weighted_mean(ground_truth, [&](size_t i) { return y[i] - y[0]; }).value_or(0);
  const double variance = compute_weighted_mean(ground_truth, [&](size_t i) {
                            return square(y[i] - y[0] - offset);
                          }).value_or(0);
  if (variance <= 0) return {};
  return 1 - *mse / variance;
}

std::vector<RankingPoint> compute_ranking_curve(const GroundTruth& ground_truth,
                                                const Predictions& predictions,
                                                size_t class_index) {
  // Pairs of (score, weight), with the weight negated for rows of other classes. The weight breaks
  // ties in the sort, which makes the summation order deterministic.
  std::vector<std::pair<double, double>> rows(ground_truth.targets.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const bool is_positive = ground_truth.targets[i] == static_cast<double>(class_index);
    rows[i] = {predictions.get_score(i, class_index),
               is_positive ? ground_truth.get_weight(i) : -ground_truth.get_weight(i)};
  }
  std::ranges::sort(rows, std::greater());
  std::vector<RankingPoint> curve;
  RankingPoint point;
  for (size_t i = 0; i < rows.size(); ++i) {
    point.true_positives += std::max(rows[i].second, 0.0);
    point.false_positives += std::max(-rows[i].second, 0.0);
    if (i + 1 == rows.size() || rows[i + 1].first != rows[i].first) curve.push_back(point);
  }
  return curve;
}

}  // namespace melon::core
