#include "evaluation/split_runner.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "evaluation/tuning.hpp"
#include "metrics/metric_accumulator.hpp"
#include "system/stopwatch.hpp"

namespace melon::core {
namespace {

// State shared by the tasks that train on the same rows.
struct TaskGroup {
  TaskGroup(const DatasetEvaluation& evaluation, Split split, uint64_t seed,
            const std::vector<const ModelSpec*>& models, const OutputRequest& request)
      : split_fitter(evaluation, std::move(split), collect_candidates(models), seed,
                     request.combine_requirements()),
        tuner(evaluation, split_fitter, models) {}

  SplitFitter split_fitter;
  Tuner tuner;
};

std::vector<TrainingCurve> group_curve_points(std::vector<CurvePoint> points,
                                              const Dataset& dataset) {
  // one_vs_rest fits its classes in parallel, so their points arrive interleaved.
  std::ranges::stable_sort(points, {}, &CurvePoint::class_index);
  std::vector<TrainingCurve> curves;
  for (CurvePoint& point : points) {
    if (point.class_index) point.name += "[" + dataset.classes.at(*point.class_index) + "]";
    auto curve = std::ranges::find(curves, point.name, &TrainingCurve::name);
    if (curve == curves.end()) curve = curves.insert(curve, {point.name, {}, {}});
    curve->steps.push_back(point.step);
    curve->values.push_back(point.value);
  }
  return curves;
}

// Returns the error rate or mean squared error after each ensemble member.
TrainingCurve compute_staged_errors(const char* name, const FittedTask& task, Table table,
                                    const GroundTruth& ground_truth) {
  const Metric metric = get_error_metric(task.evaluation.get_dataset().task_type);
  TrainingCurve curve{name, {}, {}};
  Predictions predictions{std::vector<double>(table.rows()), {}};
  task.fit.pipeline.model.predict_stages(
      table, {predictions.values},
      [&](size_t member_count) {
        curve.steps.push_back(member_count);
        curve.values.push_back(
            compute_metric(*metric.descriptor, ground_truth, predictions).value_or(NAN));
      },
      task.context);
  return curve;
}

void add_requested_outputs(const OutputRequest& request, const FittedTask& task,
                           const GroundTruth& training_ground_truth, TaskResult& result) {
  const Dataset& dataset = task.evaluation.get_dataset();
  const Model& model = task.fit.pipeline.model;
  const TransformStage& tables = *task.fit.stage;
  if (const uint64_t storage_mask = request.mask >> first_training_score_bit; storage_mask != 0) {
    result.training_scores =
        compute_stored_scores(storage_mask, training_ground_truth,
                              predict(model, tables.training.get_view(), task.context));
  }
  if ((request.mask & staged_errors_output) != 0 && model.has_stages()) {
    result.staged_errors = {compute_staged_errors("train_error", task, tables.training.get_view(),
                                                  training_ground_truth),
                            compute_staged_errors("test_error", task, tables.test.get_view(),
                                                  OwnedGroundTruth(dataset, task.split.test))};
  }
  for (const TaskOutput* output : request.task_outputs)
    result.output_data.at(output->bit_index) = output->compute(task);
}

TaskResult run_task(const DatasetEvaluation& evaluation, const ModelSpec& model, TaskGroup& group,
                    const OutputRequest& request, const TaskOptions& options) {
  TrainingLog training_log;
  training_log.write_line = options.write_log;
  const CallContext context{&evaluation.get_registry(), group.split_fitter.get_seed(),
                            &training_log};
  TaskResult result;
  result.outputs = request.mask;
  if (model.is_tuned) {
    const Stopwatch tuning_stopwatch;
    TuningResult tuning_result = group.tuner.select_candidate(model, options.is_exclusive);
    result.selected_candidate = tuning_result.selected_candidate;
    result.inner_scores = std::move(tuning_result.scores);
    result.notices = std::move(tuning_result.notices);
    result.fit_seconds = tuning_stopwatch.get_elapsed_seconds();
  }
  const size_t described_member_count = request.combine_requirements().described_member_count;
  const bool will_describe = described_member_count > 0;
  CallContext fit_context = context;
  if (will_describe) fit_context.max_described_member_count = described_member_count;
  PipelineFit fit = group.split_fitter.fit(model.candidates[result.selected_candidate],
                                           will_describe, fit_context);
  result.fit_seconds += fit.seconds;

  const Stopwatch predict_stopwatch;
  result.predictions = predict(fit.pipeline.model, fit.stage->test.get_view(), context);
  result.predict_seconds = predict_stopwatch.get_elapsed_seconds();

  result.curves = group_curve_points(std::move(training_log.curves), evaluation.get_dataset());
  if (training_log.iteration_count)
    result.iteration_count = static_cast<double>(*training_log.iteration_count);
  fit.notices.merge(training_log.warnings);
  result.notices.append_range(fit.notices);
  const CallContext unlogged_context{context.registry, context.seed};
  add_requested_outputs(request,
                        {evaluation, group.split_fitter.get_split(), fit, unlogged_context},
                        group.split_fitter.get_training_ground_truth(), result);
  return result;
}

// Converts any exception to a failed TaskResult, with the message it would have if a plugin threw
// it.
template <class Task>
TaskResult run_catching_errors(const Task& task) {
  TaskResult result;
  try {
    detail::call_checked([&](melon_error* error) {
      return detail::catch_as_status(error, [&] { result = task(); });
    });
  } catch (const Error& error) {
    result.error_message = error.what();
    result.status = error.status();
  }
  return result;
}

}  // namespace

struct SplitRunner::State {
  const DatasetEvaluation& evaluation;
  size_t split_index;
  OutputRequest request;
  std::map<double, std::vector<const ModelSpec*>> models_by_training_fraction = {};
  std::mutex mutex = {};
  std::map<double, TaskGroup> groups = {};

  TaskGroup& get_or_create_group(double fraction) {
    const std::scoped_lock lock(mutex);
    if (!groups.contains(fraction)) {
      const uint64_t seed =
          evaluation.compute_split_seed(evaluation.get_splitter().get_split_id(split_index));
      Split training_split = subsample_training_rows(
          evaluation.get_dataset(), evaluation.get_splitter().make_split(split_index), fraction,
          seed);
      groups.try_emplace(fraction, evaluation, std::move(training_split), seed,
                         models_by_training_fraction.at(fraction), request);
    }
    return groups.at(fraction);
  }
};

SplitRunner::SplitRunner(const DatasetEvaluation& evaluation, size_t split_index,
                         const std::vector<size_t>& model_indices, OutputRequest request)
    : state_(new State{evaluation, split_index, std::move(request)}) {
  for (const size_t model_index : model_indices) {
    const ModelSpec& spec = evaluation.get_experiment().models[model_index];
    state_->models_by_training_fraction[spec.training_fraction].push_back(&spec);
  }
}

SplitRunner::~SplitRunner() = default;

TaskResult SplitRunner::run_model(size_t model_index, const TaskOptions& options) {
  const ModelSpec& spec = state_->evaluation.get_experiment().models[model_index];
  return run_catching_errors([&] {
    return run_task(state_->evaluation, spec, state_->get_or_create_group(spec.training_fraction),
                    state_->request, options);
  });
}

TaskResult fit_on_all_rows(const DatasetEvaluation& evaluation, size_t model_index,
                           const TaskOutput& output, const TaskOptions& options) {
  const OutputRequest request{output.get_mask(), {&output}};
  const ModelSpec& spec = evaluation.get_experiment().models[model_index];
  return run_catching_errors([&] {
    TaskGroup group(evaluation, {evaluation.get_dataset().training_rows, {}, {}},
                    evaluation.compute_split_seed({}), {&spec}, request);
    return run_task(evaluation, spec, group, request, options);
  });
}

}  // namespace melon::core
