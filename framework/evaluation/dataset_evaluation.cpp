#include "evaluation/dataset_evaluation.hpp"

#include <algorithm>
#include <melon/random.hpp>

#include "estimator/fitted_pipeline.hpp"
#include "evaluation/evaluation_checks.hpp"
#include "evaluation/sign_labels.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

// Returns whether tuning, the model or one of its steps receives the validation rows.
bool uses_validation_rows(const ModelSpec& model) {
  return model.is_tuned || model.candidates.front().uses_validation_rows();
}

}  // namespace

DatasetEvaluation::DatasetEvaluation(const Experiment& experiment, const DatasetSpec& spec,
                                     const PluginRegistry& registry, Purpose purpose)
    : experiment_(&experiment),
      spec_(&spec),
      registry_(&registry),
      protocol_(experiment.protocol.value_or(make_default_protocol(spec))),
      dataset_(read_dataset()) {
  select_metrics();
  DiagnosticList diagnostics;
  check_dataset_compatibility(*this, diagnostics);
  if (dataset_.training_rows.empty()) diagnostics.throw_if_not_empty();
  if (purpose == Purpose::scoring) make_splitter(diagnostics);
  for (const ModelSpec& model : experiment.models) {
    try {
      prepare_model(model);
    } catch (const PluginLoadError& error) {
      diagnostics.add(
          model.location, error.get_code(),
          format_text("cannot build the pipeline for dataset '{}': {}", get_name(), error.what()));
    }
    if (model.is_tuned && splitter_) check_inner_splits(model, diagnostics);
  }
  diagnostics.throw_if_not_empty();
  has_missing_values_ = scan_for_missing_values(dataset_.features.get_view(), get_name());
  notices_ = collect_evaluation_notices(*this);
}

Dataset DatasetEvaluation::read_dataset() const {
  const std::optional<SignLabelsSpec>& sign_labels = experiment_->sign_labels;
  Dataset dataset =
      load_dataset(*spec_, {protocol_.group, protocol_.order}, sign_labels.has_value());
  if (sign_labels) apply_sign_labels(*sign_labels, get_name(), dataset);
  return dataset;
}

void DatasetEvaluation::select_metrics() {
  const Metric default_metric = get_default_metric(dataset_.task_type);
  metrics_ = experiment_->metrics;
  if (metrics_.empty()) {
    for (const std::string& name : protocol_.descriptor->default_metric_names)
      metrics_.push_back(get_metric(name));
  }
  if (metrics_.empty()) metrics_ = {default_metric};
  const auto first_test_metric = std::ranges::find_if(metrics_, &Metric::is_test_metric);
  tuning_metric_ = experiment_->tuning.metric.value_or(
      first_test_metric != metrics_.end() ? *first_test_metric : default_metric);
}

void DatasetEvaluation::make_splitter(DiagnosticList& diagnostics) {
  check_protocol(*this, diagnostics);
  try {
    splitter_ =
        std::make_unique<Splitter>(dataset_, dataset_.training_rows, protocol_, experiment_->seed);
  } catch (const Error& error) {
    diagnostics.add(protocol_.location, "too-few-rows"_code,
                    format_text("cannot split dataset '{}': {}", get_name(), error.what()));
  }
}

// Checks only the first split, which has the fewest training rows.
void DatasetEvaluation::check_inner_splits(const ModelSpec& model,
                                           DiagnosticList& diagnostics) const {
  try {
    make_inner_splitter(
        subsample_training_rows(dataset_, splitter_->make_split(0), model.training_fraction, 0)
            .training,
        0);
  } catch (const Error& error) {
    const SourceLocation& tuning_location = experiment_->tuning.location;
    diagnostics.add(tuning_location.file.empty() ? model.location : tuning_location,
                    "too-few-rows"_code,
                    format_text("cannot split the training rows of dataset '{}' for tuning: {} "
                                "(the inner folds are set as in 'tuning: {{folds: 2}}')",
                                get_name(), error.what()));
  }
}

// Collects the model's plugins and computes the part of the task key that is common to its splits.
void DatasetEvaluation::prepare_model(const ModelSpec& model) {
  std::vector<const Plugin*>& plugins = plugins_.emplace_back();
  // The key excludes the repeat count, because more repeats only add splits, and the list of
  // fractions, because each fraction is a separate model.
  Protocol key_protocol = protocol_;
  key_protocol.repeat_count = 1;
  key_protocol.fractions = {};
  Hash key = dataset_.hash.combine(key_protocol.to_yaml())
                 .combine(experiment_->seed)
                 .combine(format_number(model.training_fraction));
  if (model.is_tuned)
    key = key.combine(experiment_->tuning.fold_count).combine(tuning_metric_.name);

  const bool has_categories = dataset_.features.get_schema()->has_categorical_columns();
  for (const Candidate& candidate : model.candidates) {
    key = key.combine(candidate.to_yaml(dataset_.task_type));
    for (const Plugin* plugin :
         candidate.list_required_plugins(*registry_, dataset_.classes.size(), has_categories)) {
      key = key.combine(plugin->hash);
      if (!std::ranges::contains(plugins, plugin)) plugins.push_back(plugin);
    }
  }
  model_keys_.push_back(key);
}

std::unique_ptr<Splitter> DatasetEvaluation::make_inner_splitter(
    const std::vector<RowIndex>& training_rows, uint64_t seed) const {
  if (!dataset_.validation_rows.empty()) return nullptr;
  return std::make_unique<Splitter>(
      dataset_, training_rows, protocol_.make_inner_protocol(experiment_->tuning.fold_count), seed);
}

uint64_t DatasetEvaluation::compute_split_seed(SplitId id) const {
  constexpr uint64_t fitting_stream = 0;
  return Random::at(Random::at(Random::at(experiment_->seed, fitting_stream), id.repeat), id.fold);
}

Hash DatasetEvaluation::compute_task_key(size_t model_index, size_t split_index) const {
  return model_keys_[model_index].combine(split_index);
}

OutputMask DatasetEvaluation::get_score_outputs() const {
  OutputMask outputs = experiment_->save.stages ? staged_errors_output : 0;
  for (const Metric& metric : metrics_) {
    if (metric.uses_training_rows)
      outputs |= make_output_mask(first_training_score_bit + metric.get_storage_index());
  }
  return outputs;
}

size_t DatasetEvaluation::count_fits_per_task(size_t model_index) const {
  const ModelSpec& spec = experiment_->models[model_index];
  if (!spec.is_tuned) return 1;
  return 1 + spec.candidates.size() *
                 (dataset_.validation_rows.empty() ? experiment_->tuning.fold_count : 1);
}

bool DatasetEvaluation::is_optimistic(size_t model_index) const {
  const ScoredRows scored_rows = protocol_.descriptor->scored_rows;
  if (scored_rows == ScoredRows::training) return true;
  const bool uses_validation = uses_validation_rows(experiment_->models[model_index]);
  if (scored_rows == ScoredRows::validation) return uses_validation;
  // The test file may be identical to the training or validation file.
  const std::vector<SourceFile>& files = dataset_.files;
  if (scored_rows != ScoredRows::test_file || files.size() < 2) return false;
  return files.back().hash == files.front().hash ||
         (files.back().hash == files[1].hash && files.size() > 2 && uses_validation);
}

void DatasetEvaluation::release_features() {
  dataset_.features = DataTable(dataset_.features.get_schema(), 0);
}

void DatasetEvaluation::restore_features() {
  if (dataset_.features.get_row_count() > 0) return;
  Dataset reloaded = read_dataset();
  if (reloaded.hash != dataset_.hash) {
    throw InputError(
        spec_->location, "file-changed"_code,
        format_text("a file of dataset '{}' changed during the run; run the experiment again",
                    get_name()));
  }
  dataset_.features = std::move(reloaded.features);
}

size_t ExperimentPlan::count_tasks() const {
  size_t task_count = 0;
  for (const auto& evaluation : evaluations)
    task_count += evaluation->get_splitter().get_split_count() * experiment.models.size();
  return task_count;
}

std::unique_ptr<ExperimentPlan> make_plan(const fs::path& file,
                                          const std::vector<std::string>& overrides,
                                          const PluginRegistry& registry) {
  const size_t budget_bytes = std::min<size_t>(get_memory_limit() / 8, size_t{256} << 20U);
  DiagnosticList diagnostics;
  auto plan = std::make_unique<ExperimentPlan>();
  const Experiment& experiment = plan->experiment =
      read_experiment(file, overrides, registry, diagnostics);
  size_t feature_bytes = 0;
  for (const DatasetSpec& spec : experiment.datasets) {
    try {
      DatasetEvaluation& evaluation = *plan->evaluations.emplace_back(
          std::make_unique<DatasetEvaluation>(experiment, spec, registry));
      feature_bytes += evaluation.get_dataset().features.get_byte_count();
      if (feature_bytes > budget_bytes && plan->evaluations.size() > 1)
        evaluation.release_features();
    } catch (const InputError& error) {
      diagnostics.add(error);
    }
  }
  if (plan->count_tasks() > max_task_count) {
    diagnostics.add(
        experiment.protocol ? experiment.protocol->location : SourceLocation{file.string()},
        "limit-exceeded"_code,
        format_text("the experiment has {} tasks, which exceeds the limit of {}; reduce the number "
                    "of splits, models or swept values",
                    plan->count_tasks(), max_task_count));
  }
  diagnostics.throw_if_not_empty();
  return plan;
}

}  // namespace melon::core
