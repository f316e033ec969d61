// The formulas of the metrics. They follow scikit-learn, and use the row weights.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "table/predictions.hpp"

namespace melon::core {

struct GroundTruth {
  std::span<const double> targets;
  std::span<const double> weights = {};  // empty: every weight is 1
  size_t class_count = 0;
  size_t positive_class = 0;

  double get_weight(size_t i) const { return weights.empty() ? 1 : weights[i]; }
};

// The expected loss on a test set is squared_bias + variance.
struct LossDecomposition {
  double squared_bias = 0;
  double variance = 0;
};

// nullopt if the metric is undefined for the rows.
using OptionalScore = std::optional<double>;

OptionalScore compute_accuracy(const GroundTruth& ground_truth, const Predictions& predictions);
OptionalScore compute_error(const GroundTruth& ground_truth, const Predictions& predictions);
OptionalScore compute_balanced_accuracy(const GroundTruth& ground_truth,
                                        const Predictions& predictions);
OptionalScore compute_mcc(const GroundTruth& ground_truth, const Predictions& predictions);
OptionalScore compute_kappa(const GroundTruth& ground_truth, const Predictions& predictions);
OptionalScore compute_log_loss(const GroundTruth& ground_truth, const Predictions& predictions);

// With two classes, these score the positive class; with more, they return the macro average.
OptionalScore compute_precision(const GroundTruth& ground_truth, const Predictions& predictions);
OptionalScore compute_recall(const GroundTruth& ground_truth, const Predictions& predictions);
OptionalScore compute_f1(const GroundTruth& ground_truth, const Predictions& predictions);
OptionalScore compute_auc(const GroundTruth& ground_truth, const Predictions& predictions);
OptionalScore compute_average_precision(const GroundTruth& ground_truth,
                                        const Predictions& predictions);

// Macro averages with 0 for each class whose score is undefined; nullopt for class_count <= 2.
OptionalScore compute_precision_with_zero_fill(const GroundTruth& ground_truth,
                                               const Predictions& predictions);
OptionalScore compute_recall_with_zero_fill(const GroundTruth& ground_truth,
                                            const Predictions& predictions);

OptionalScore compute_mse(const GroundTruth& ground_truth, const Predictions& predictions);
OptionalScore compute_rmse(const GroundTruth& ground_truth, const Predictions& predictions);
OptionalScore compute_mae(const GroundTruth& ground_truth, const Predictions& predictions);
OptionalScore compute_r2(const GroundTruth& ground_truth, const Predictions& predictions);

// The total weights of the positive and the negative rows with score >= some threshold.
struct RankingPoint {
  double true_positives = 0;
  double false_positives = 0;
};

// Returns a point per distinct score of class `class_index`, in descending score order. ROC and
// precision-recall curves are derived from these.
std::vector<RankingPoint> compute_ranking_curve(const GroundTruth& ground_truth,
                                                const Predictions& predictions, size_t class_index);

}  // namespace melon::core
