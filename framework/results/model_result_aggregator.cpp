#include "results/model_result_aggregator.hpp"

#include <algorithm>
#include <cmath>

#include "system/argsort.hpp"

namespace melon::core::reporting {
namespace {

constexpr size_t max_confusion_class_count = 26;
constexpr size_t max_sampled_score_count = 60'000;
constexpr size_t max_scatter_point_count = 600;
constexpr size_t max_curve_count = 40;
constexpr size_t max_curve_point_count = 250;
constexpr size_t max_trial_count = 5'000;
constexpr size_t curve_step_count = 200;

std::vector<Series> to_series(const std::vector<TrainingCurve>& curves) {
  std::vector<Series> series;
  for (const TrainingCurve& curve : curves) {
    if (series.size() == max_curve_count) break;
    series.push_back(
        {curve.name,
         downsample_values({curve.steps.begin(), curve.steps.end()}, max_curve_point_count),
         downsample_values(curve.values, max_curve_point_count)});
  }
  return series;
}

double to_step_fraction(size_t step) { return static_cast<double>(step) / curve_step_count; }

// Adds to `sums` the true positive rate at each step of the false positive rate. Tied scores are
// interpolated linearly.
void accumulate_roc(const std::vector<RankingPoint>& points, std::vector<double>& sums) {
  const RankingPoint totals = points.back();
  RankingPoint previous;
  auto next = points.begin();
  for (size_t step = 0; step <= curve_step_count; ++step) {
    const double max_false_positives = to_step_fraction(step) * totals.false_positives;
    while (next != points.end() && next->false_positives <= max_false_positives) previous = *next++;
    double true_positives = previous.true_positives;
    if (next != points.end()) {
      true_positives += (next->true_positives - true_positives) *
                        (max_false_positives - previous.false_positives) /
                        (next->false_positives - previous.false_positives);
    }
    sums[step] += true_positives / totals.true_positives;
  }
}

// Adds to `sums` the precision at the first threshold that reaches each step of recall.
void accumulate_precision(const std::vector<RankingPoint>& points, std::vector<double>& sums) {
  auto next = points.begin();
  for (size_t step = 0; step <= curve_step_count; ++step) {
    const double min_true_positives = to_step_fraction(step) * points.back().true_positives;
    while (next->true_positives < min_true_positives || next->true_positives == 0) ++next;
    sums[step] += next->true_positives / (next->true_positives + next->false_positives);
  }
}

// Appends sums / curve_count to `curve`, omitting the interior points of constant segments.
Series compute_mean_curve(Series curve, const std::vector<double>& sums, size_t curve_count) {
  for (size_t step = 0; step <= curve_step_count; ++step) {
    const bool is_interior = step > 0 && step < curve_step_count;
    if (is_interior && sums[step - 1] == sums[step] && sums[step] == sums[step + 1]) continue;
    curve.add_point(to_step_fraction(step), sums[step] / static_cast<double>(curve_count));
  }
  return curve;
}

void drop_odd_indices(std::vector<double>& values) {
  for (size_t i = 0; 2 * i < values.size(); ++i) values[i] = values[2 * i];
  values.resize((values.size() + 1) / 2);
}

}  // namespace

std::vector<double> downsample_values(const std::vector<double>& values, size_t max_count) {
  if (values.size() <= max_count) return values;
  std::vector<double> sampled_values(max_count);
  for (size_t i = 0; i < max_count; ++i)
    sampled_values[i] = values[i * (values.size() - 1) / (max_count - 1)];
  return sampled_values;
}

RowSamplingPlan::RowSamplingPlan(const Dataset& dataset) {
  const size_t class_count = dataset.classes.size();
  if (class_count == 0) return;
  std::vector<size_t> class_counts(class_count);
  for (const double target : dataset.targets) ++class_counts[static_cast<size_t>(target)];
  // A separate stride per class keeps all rows of a rare class.
  const size_t max_rows_per_class =
      std::max<size_t>(10, max_sampled_score_count / (class_count * class_count));
  for (const size_t count : class_counts) strides.push_back(1 + count / (max_rows_per_class + 1));

  const size_t max_named_class_count =
      max_confusion_class_count - (class_count > max_confusion_class_count ? 1 : 0);
  const std::vector<size_t> named_classes =
      find_top_indices({class_counts.begin(), class_counts.end()}, max_named_class_count);
  confusion_indices.assign(class_count, named_classes.size());
  for (const size_t k : named_classes) {
    confusion_indices[k] = confusion_classes.size();
    confusion_classes.push_back(dataset.classes[k]);
  }
  if (named_classes.size() < class_count) confusion_classes.emplace_back("(others)");
}

ModelResultAggregator::ModelResultAggregator(const DatasetEvaluation& evaluation,
                                             const RowSamplingPlan& sampling_plan,
                                             size_t model_index)
    : evaluation_(&evaluation),
      sampling_plan_(&sampling_plan),
      class_row_counts_(sampling_plan.strides.size()),
      scores_(sampling_plan.strides.size()) {
  details_.model_index = model_index;
  const size_t class_count = sampling_plan.confusion_classes.size();
  details_.confusion_matrix.assign(class_count, std::vector<double>(class_count));
  const ModelSpec& spec = evaluation.get_experiment().models[model_index];
  if (!spec.is_tuned || spec.candidates.size() > max_trial_count) return;
  for (const Candidate& candidate : spec.candidates) {
    details_.trials.push_back({.parameter_values = candidate.tuned_values, .mean_inner_score = 0});
  }
}

void ModelResultAggregator::add_task_result(size_t split_index, const Split& split,
                                            const TaskResult& result,
                                            const std::string& model_summary_json) {
  if (!result.error_message.empty()) return;
  if (split_index == 0) add_first_split(result, model_summary_json);
  add_trials(result);
  if (evaluation_->get_splitter().get_split_id(split_index).repeat > 1) return;
  if (class_row_counts_.empty()) {
    add_regression_results(split, result.predictions);
  } else {
    add_classification_results(split, result.predictions);
  }
}

void ModelResultAggregator::add_first_split(const TaskResult& result,
                                            const std::string& model_summary_json) {
  details_.training_curves = to_series(result.curves);
  details_.staged_errors = to_series(result.staged_errors);
  if (!model_summary_json.empty()) details_.summary = parse_model_summary(model_summary_json);
}

void ModelResultAggregator::add_trials(const TaskResult& result) {
  if (details_.trials.empty() || result.inner_scores.size() != details_.trials.size()) return;
  ++tuned_split_count_;
  ++details_.trials[result.selected_candidate].selection_count;
  for (size_t c = 0; c < details_.trials.size(); ++c) {
    details_.trials[c].mean_inner_score += result.inner_scores[c];
  }
}

void ModelResultAggregator::add_classification_results(const Split& split,
                                                       const Predictions& predictions) {
  const Dataset& dataset = evaluation_->get_dataset();
  for (size_t i = 0; i < split.test.size(); ++i) {
    const RowIndex row = split.test[i];
    const auto true_class = static_cast<size_t>(dataset.targets[row]);
    const auto predicted_class = static_cast<size_t>(predictions.values[i]);
    const double weight = dataset.weights.empty() ? 1 : dataset.weights[row];
    details_.confusion_matrix[sampling_plan_->confusion_indices[true_class]]
                             [sampling_plan_->confusion_indices[predicted_class]] += weight;
    const size_t stride = sampling_plan_->strides[true_class];
    if (predictions.scores.empty() || class_row_counts_[true_class]++ % stride != 0) continue;
    targets_.push_back(dataset.targets[row]);
    weights_.push_back(weight * static_cast<double>(stride));
    for (size_t k = 0; k < scores_.size(); ++k) scores_[k].push_back(predictions.get_score(i, k));
  }
}

void ModelResultAggregator::add_regression_results(const Split& split,
                                                   const Predictions& predictions) {
  Series& sample = details_.predicted_vs_actual;
  for (size_t i = 0; i < split.test.size(); ++i) {
    if (regression_row_count_++ % stride_ != 0) continue;
    sample.add_point(evaluation_->get_dataset().targets[split.test[i]], predictions.values[i]);
    if (sample.x.size() <= max_scatter_point_count) continue;
    drop_odd_indices(sample.x);
    drop_odd_indices(sample.y);
    stride_ *= 2;
  }
}

// Computes the curves of the positive class or, for more than two classes, the macro average of the
// one-vs-rest curves.
void ModelResultAggregator::compute_roc_and_precision_recall() {
  const GroundTruth ground_truth{targets_, weights_, scores_.size(),
                                 evaluation_->get_dataset().positive_class};
  Predictions predictions{.values = targets_, .scores = {}};
  for (const auto& column : scores_) predictions.scores.append_range(column);
  std::vector<double> roc_sums(curve_step_count + 1);
  std::vector<double> precision_sums(curve_step_count + 1);
  size_t curve_count = 0;
  for (size_t k = 0; k < ground_truth.class_count; ++k) {
    if (ground_truth.class_count == 2 && k != ground_truth.positive_class) continue;
    const std::vector<RankingPoint> points = compute_ranking_curve(ground_truth, predictions, k);
    if (points.back().true_positives == 0 || points.back().false_positives == 0) continue;
    accumulate_roc(points, roc_sums);
    accumulate_precision(points, precision_sums);
    ++curve_count;
  }
  if (curve_count == 0) return;
  details_.roc_curve = compute_mean_curve({.x = {0}, .y = {0}}, roc_sums, curve_count);
  details_.precision_recall_curve = compute_mean_curve({}, precision_sums, curve_count);
}

ModelDetails ModelResultAggregator::finish_details() {
  if (!targets_.empty()) compute_roc_and_precision_recall();
  if (tuned_split_count_ == 0) details_.trials.clear();
  for (TuningTrial& trial : details_.trials)
    trial.mean_inner_score /= static_cast<double>(tuned_split_count_);
  return std::move(details_);
}

}  // namespace melon::core::reporting
