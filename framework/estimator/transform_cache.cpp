#include "estimator/transform_cache.hpp"

#include <algorithm>

#include "plugin/estimator_parser.hpp"
#include "system/stopwatch.hpp"

namespace melon::core {
namespace {

// Runs `build` once per stage, even with concurrent callers, and rethrows its exception to each
// caller.
template <class Build>
void build_once(TransformStage& stage, const Build& build) {
  const std::scoped_lock lock(stage.mutex);
  if (!stage.is_built) {
    const Stopwatch stopwatch;
    try {
      build();
    } catch (...) {
      stage.failure = std::current_exception();
    }
    stage.is_built = true;
    stage.seconds = stopwatch.get_elapsed_seconds();
  }
  if (stage.failure) std::rethrow_exception(stage.failure);
}

TransformStage& get_or_create_child(TransformStage& stage, const std::string& step_yaml) {
  const std::scoped_lock lock(stage.mutex);
  std::unique_ptr<TransformStage>& child = stage.children[step_yaml];
  if (!child) child = std::make_unique<TransformStage>();
  return *child;
}

}  // namespace

// The state of one pipeline as it descends the tree of stages.
struct TransformCache::PipelineCursor {
  CallContext context;
  TransformStage* stage;
  SchemaPtr schema;            // of `stage`, whose tables may have been moved
  bool may_overwrite = false;  // no other pipeline needs the stage's tables
  bool is_imputed = false;     // an impute step has run, which also covers future rows
  size_t step_index = 0;       // excludes inserted steps
  std::vector<FittedStep> steps = {};
  std::vector<const TransformStage*> stages = {};  // the output stage of each step
  std::set<std::string> notices = {};
  double seconds = 0;

  void enter_stage(TransformStage& next_stage) {
    stage = &next_stage;
    notices.insert(next_stage.notices.begin(), next_stage.notices.end());
    seconds += next_stage.seconds;
  }
};

Training TransformCache::make_training(const TransformStage& stage) const {
  Training training = input_->make_training(stage.training.get_view(), stage.validation.get_view());
  training.problem.columns = stage.training.get_column_count();
  return training;
}

bool TransformCache::is_step_shared_by_all(const Pipeline& pipeline, size_t step_index) const {
  return std::ranges::all_of(pipelines_, [&](const Pipeline* other) {
    if (other == &pipeline) return true;
    if (step_index >= std::min(other->steps.size(), pipeline.steps.size())) return false;
    return other->steps[step_index] == pipeline.steps[step_index] ||
           other->steps[step_index]->to_yaml(MELON_TRANSFORM) ==
               pipeline.steps[step_index]->to_yaml(MELON_TRANSFORM);
  });
}

FittedStep TransformCache::fit_step(const Estimator& step, const TransformStage& stage,
                                    const CallContext& context) const {
  Training training = make_training(stage);
  training.problem.job = MELON_TRANSFORM;
  Model model = Model::fit(step, training, context);
  SchemaPtr output = model.compute_output_schema(stage.training);
  return {std::move(model), step.to_yaml(MELON_TRANSFORM), false,
          step.has_capability(MELON_IN_PLACE), std::move(output)};
}

void TransformCache::advance_cursor(PipelineCursor& cursor, const Estimator& step,
                                    bool is_inserted) {
  TransformStage& input_stage = *cursor.stage;
  TransformStage& output_stage = get_or_create_child(input_stage, step.to_yaml(MELON_TRANSFORM));
  build_once(output_stage, [&] {
    TrainingLog training_log;
    CallContext context = cursor.context;
    context.training_log = &training_log;
    context.seed = output_stage.seed = Hash::from_bytes(step.get_plugin().name)
                                           .combine(options_.seed)
                                           .combine(cursor.step_index)
                                           .low;
    output_stage.step = std::make_unique<FittedStep>(fit_step(step, input_stage, context));
    for (const auto table :
         {&TransformStage::training, &TransformStage::validation, &TransformStage::test}) {
      output_stage.*table =
          apply_step(*output_stage.step, input_stage.*table, cursor.may_overwrite, context);
      output_stage.has_missing_values =
          scan_for_missing_values((output_stage.*table).get_view(), step.get_plugin().name) ||
          output_stage.has_missing_values;
    }
    if (pipelines_.size() > 1) output_stage.training.mark_reused();
    output_stage.notices = std::move(training_log.warnings);
  });
  cursor.enter_stage(output_stage);
  cursor.schema = output_stage.step->output_schema;
  cursor.stages.push_back(&output_stage);
  cursor.steps.push_back(*output_stage.step);
  cursor.steps.back().is_inserted = is_inserted;
  cursor.is_imputed = cursor.is_imputed || step.get_plugin().name == impute_plugin_name;
}

void TransformCache::insert_required_steps(PipelineCursor& cursor,
                                           const Estimator& next_estimator) {
  const TableContents contents{
      cursor.stage->has_missing_values || (options_.expects_new_rows && !cursor.is_imputed),
      cursor.schema->has_categorical_columns()};
  for (const char* plugin_name : list_inserted_steps(next_estimator, contents))
    advance_cursor(cursor, *make_default_estimator(plugin_name, *cursor.context.registry), true);
}

TransformCache::PipelineCursor TransformCache::fit_steps(const Pipeline& pipeline,
                                                         const CallContext& context) {
  if (pipelines_.size() == 1)
    root_ = std::make_unique<TransformStage>();  // an earlier attempt may have consumed its tables
  build_once(*root_, [this] {
    input_->load_tables(*root_, !options_.defer_test_rows);
    input_schema_ = root_->training.get_schema();
    if (pipelines_.size() > 1) root_->training.mark_reused();
  });
  PipelineCursor cursor{context, root_.get(), input_schema_};
  cursor.enter_stage(*root_);
  for (const EstimatorPtr& step : pipeline.steps) {
    cursor.may_overwrite = (cursor.step_index == 0 || cursor.may_overwrite) &&
                           is_step_shared_by_all(pipeline, cursor.step_index);
    insert_required_steps(cursor, *step);
    advance_cursor(cursor, *step, false);
    ++cursor.step_index;
  }
  cursor.may_overwrite = pipelines_.size() == 1;
  insert_required_steps(cursor, *pipeline.model);
  return cursor;
}

// Transforms the deferred test rows. Returns false if a step outputs missing values only for the
// test rows, in which case the pipeline lacks a required impute step.
bool TransformCache::transform_test_rows(PipelineCursor& cursor) {
  cursor.stage->training = DataTable();
  DataTable& test = cursor.stage->test = input_->load_test_table(input_schema_);
  TrainingLog training_log;
  CallContext context = cursor.context;
  context.training_log = &training_log;
  for (const TransformStage* stage : cursor.stages) {
    context.seed = stage->seed;
    test = apply_step(*stage->step, test, true, context);
    if (scan_for_missing_values(test.get_view(), stage->step->model.get_plugin().name) &&
        !stage->has_missing_values)
      return false;
  }
  cursor.notices.merge(training_log.warnings);
  return true;
}

PipelineFit TransformCache::fit(const Pipeline& pipeline, bool will_describe,
                                const CallContext& context) {
  PipelineCursor cursor = fit_steps(pipeline, context);
  const Stopwatch stopwatch;
  Training training = make_training(*cursor.stage);
  training.will_describe = will_describe;
  Model model = Model::fit(*pipeline.model, training, context);
  if (options_.defer_test_rows && !transform_test_rows(cursor)) {
    // The impute step that this inserts changes no training row, so the fitted model remains valid.
    options_.defer_test_rows = false;
    cursor = fit_steps(pipeline, context);
  }
  return {{input_schema_, std::move(cursor.steps), std::move(model),
           pipeline.model->to_yaml(training.problem.job)},
          cursor.stage,
          std::move(cursor.notices),
          cursor.seconds + stopwatch.get_elapsed_seconds()};
}

}  // namespace melon::core
