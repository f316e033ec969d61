#include "common/tree_training/node_targets.hpp"

#include <numbers>

namespace melon::common {

void NodeTargets::summarize_rows(const NodeRows& node, bool is_classification) {
  size = node.size;
  if (is_classification) {
    summarize_classification(node.observations);
  } else {
    summarize_regression(node.observations);
  }
}

void NodeTargets::summarize_classification(const Observation* observations) {
  class_runs.clear();
  double total = 0;
  for (uint32_t i = 0; i < size;) {
    const double label = observations[i].target;
    double sum = 0;
    for (; i < size && observations[i].target == label; ++i) sum += observations[i].weight;
    class_runs.push_back({static_cast<uint32_t>(label), i, sum});
    total += sum;
  }
  weight = total;
  for (ClassRun& run : class_runs) run.fraction /= total;
  is_pure = class_runs.size() == 1;
}

void NodeTargets::summarize_regression(const Observation* observations) {
  const double origin = observations[0].target;
  double total = 0;
  double sum = 0;
  double max_deviation = 0;
  for (size_t i = 0; i < size; ++i) {
    const double deviation = observations[i].target - origin;
    total += observations[i].weight;
    sum += observations[i].weight * deviation;
    max_deviation = std::max(max_deviation, std::abs(deviation));
  }
  weight = total;
  mean_offset_ = sum / total;
  mean = origin + mean_offset_;
  max_deviation_ = max_deviation;
  is_pure = max_deviation == 0;
}

// Keeps a weight fraction positive if it would underflow.
constexpr double min_fraction = 1e-300;

// Returns 1 / x, clamped so that it is finite for zero and subnormal x.
static double compute_safe_reciprocal(double x) {
  return 1 / std::max(x, std::numeric_limits<double>::min());
}

void NodeTargets::compute_split_terms(const NodeRows& node, Criterion criterion) {
  SplitTerms* output = split_terms_buffer_.acquire(size);
  split_terms = output;
  uses_entropy = !class_runs.empty() && criterion != Criterion::gini;
  if (class_runs.empty()) {
    compute_regression_terms(node.observations, output);
  } else {
    compute_classification_terms(node.observations, output);
  }
}

void NodeTargets::compute_classification_terms(const Observation* observations,
                                               SplitTerms* output) {
  const double inverse_weight = compute_safe_reciprocal(weight);
  const size_t minority_index = class_runs[1].fraction < class_runs[0].fraction ? 1 : 0;
  mean = class_runs[minority_index].fraction;
  const double minority_label = class_runs[minority_index].label;
  const double minority_deviation = 1 - mean;
  const double majority_deviation = -mean;
  const auto fill_terms = [=, row_count = size](const auto& compute_term) {
    for (size_t i = 0; i < row_count; ++i) {
      const double fraction = observations[i].weight * inverse_weight + min_fraction;
      output[i] = {fraction, compute_term(fraction, observations[i].target)};
    }
  };
  if (has_scalar_target()) {
    fill_terms([=](double fraction, double label) {
      return fraction * (label == minority_label ? minority_deviation : majority_deviation);
    });
  } else {
    fill_terms([](double /*fraction*/, double label) { return label; });
  }
  impurity = 0;
  for (const ClassRun& run : class_runs)
    impurity += uses_entropy ? -x_log_x(run.fraction) : run.fraction * (1 - run.fraction);
  gain_scale = uses_entropy ? std::numbers::log2e : 1;
  if (has_scalar_target() && !uses_entropy) {
    // The Gini index of two classes is twice the variance of y.
    impurity = mean * (1 - mean);
    gain_scale = 2;
  }
}

void NodeTargets::compute_regression_terms(const Observation* observations, SplitTerms* output) {
  const double inverse_weight = compute_safe_reciprocal(weight);
  const double inverse_max_deviation = compute_safe_reciprocal(max_deviation_);
  const double origin = observations[0].target;
  const double offset = mean_offset_;
  double variance = 0;
  for (size_t i = 0; i < size; ++i) {
    const double fraction = observations[i].weight * inverse_weight + min_fraction;
    const double deviation = (observations[i].target - origin - offset) * inverse_max_deviation;
    output[i] = {fraction, fraction * deviation};
    variance += fraction * deviation * deviation;
  }
  impurity = variance;
  gain_scale = max_deviation_ * max_deviation_;
}

}  // namespace melon::common
