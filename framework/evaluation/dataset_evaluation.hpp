// An experiment bound to its data: a DatasetEvaluation per dataset, collected in an ExperimentPlan.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dataset/dataset.hpp"
#include "evaluation/task.hpp"
#include "experiment/experiment.hpp"
#include "protocols/splits.hpp"

namespace melon::core {

// `model_index` is an index into the experiment's models. The const methods are thread-safe.
class DatasetEvaluation {
 public:
  // With `fitting`, no splitter is created; the protocol only names columns and configures tuning.
  enum class Purpose { scoring, fitting };

  // Reads the dataset. Throws InputError with every incompatibility between it and `experiment`.
  DatasetEvaluation(const Experiment& experiment, const DatasetSpec& spec,
                    const PluginRegistry& registry, Purpose purpose = Purpose::scoring);
  DatasetEvaluation(const DatasetEvaluation&) = delete;
  DatasetEvaluation& operator=(const DatasetEvaluation&) = delete;

  const Experiment& get_experiment() const { return *experiment_; }
  const PluginRegistry& get_registry() const { return *registry_; }
  const DatasetSpec& get_spec() const { return *spec_; }
  const std::string& get_name() const { return spec_->name; }
  // With sign_labels applied. After release_features(), the features have a schema but no rows.
  const Dataset& get_dataset() const { return dataset_; }
  const Protocol& get_protocol() const { return protocol_; }
  const Splitter& get_splitter() const { return *splitter_; }
  const std::vector<Metric>& get_metrics() const { return metrics_; }
  const Metric& get_tuning_metric() const { return tuning_metric_; }
  // Notices from reading the dataset, and warnings to show before any fit.
  const std::vector<std::string>& get_notices() const { return notices_; }

  bool has_missing_values() const { return has_missing_values_; }
  // Returns the splitter for tuning within `training_rows`, or null if tuning uses the validation
  // rows.
  std::unique_ptr<Splitter> make_inner_splitter(const std::vector<RowIndex>& training_rows,
                                                uint64_t seed) const;
  // Depends only on the experiment's seed and `id`.
  uint64_t compute_split_seed(SplitId id) const;

  // Every plugin that the model's tasks may call.
  const std::vector<const Plugin*>& get_plugins(size_t model_index) const {
    return plugins_[model_index];
  }
  // A hash of all inputs of the task's result, except the melon binary and the numeric libraries.
  Hash compute_task_key(size_t model_index, size_t split_index) const;
  // Returns the bits of the staged errors and training scores that the experiment requests.
  OutputMask get_score_outputs() const;
  // Includes the inner fits of tuning.
  size_t count_fits_per_task(size_t model_index) const;
  // Returns whether the model's test rows are also used for training or validation.
  bool is_optimistic(size_t model_index) const;

  // Frees the feature table, so that large datasets are not all in memory at once. No task may be
  // running.
  void release_features();
  // Reloads the features if they were released. Throws InputError if a file has changed.
  void restore_features();

 private:
  Dataset read_dataset() const;
  void select_metrics();
  void make_splitter(DiagnosticList& diagnostics);
  void check_inner_splits(const ModelSpec& model, DiagnosticList& diagnostics) const;
  void prepare_model(const ModelSpec& model);

  const Experiment* experiment_;
  const DatasetSpec* spec_;
  const PluginRegistry* registry_;
  Protocol protocol_;
  Dataset dataset_;
  std::unique_ptr<Splitter> splitter_;
  std::vector<Metric> metrics_;
  Metric tuning_metric_;
  std::vector<std::string> notices_;
  std::vector<std::vector<const Plugin*>> plugins_;
  std::vector<Hash> model_keys_;
  bool has_missing_values_ = false;
};

struct ExperimentPlan {
  Experiment experiment;
  std::vector<std::unique_ptr<DatasetEvaluation>> evaluations;

  size_t count_tasks() const;
};

// Validates everything that can be validated before the first fit, and throws InputError with all
// the diagnostics. Releases the features of datasets that exceed the memory budget.
std::unique_ptr<ExperimentPlan> make_plan(const fs::path& file,
                                          const std::vector<std::string>& overrides,
                                          const PluginRegistry& registry);

}  // namespace melon::core
