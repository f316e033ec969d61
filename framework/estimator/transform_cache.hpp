// Fits pipelines, for top-level models and for the members of wrappers alike. The transformed
// tables are cached as a tree, in which pipelines with a common prefix share stages. Every step is
// fitted only on the training rows.
#pragma once

#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "estimator/fitted_pipeline.hpp"
#include "plugin/pipeline.hpp"

namespace melon::core {

// The tables after a sequence of steps.
struct TransformStage {
  DataTable training;
  DataTable validation;
  DataTable test;
  bool has_missing_values = false;
  std::unique_ptr<FittedStep> step;  // the last step of the sequence; null at the root
  uint64_t seed = 0;                 // the seed of `step`
  std::set<std::string> notices;
  double seconds = 0;

  std::mutex mutex;
  bool is_built = false;
  std::exception_ptr failure;
  std::map<std::string, std::unique_ptr<TransformStage>> children;  // keyed by the next step's YAML
};

struct PipelineFit {
  FittedPipeline pipeline;
  const TransformStage* stage;  // the model's input tables, including the test rows
  std::set<std::string> notices;
  double seconds;
};

// The rows that pipelines are fitted on. A table of absent validation or test rows has 0 rows.
class PipelineInput {
 public:
  virtual ~PipelineInput() = default;

  // Sets the three tables of `root`, which share one schema, and its has_missing_values and
  // notices.
  virtual void load_tables(TransformStage& root, bool include_test_rows) = 0;
  // Called only with TransformOptions::defer_test_rows.
  virtual DataTable load_test_table(const SchemaPtr& schema) const = 0;
  // Returns the training input with the given tables, which replace those of load_tables.
  virtual Training make_training(Table training, Table validation) const = 0;
};

struct TransformOptions {
  uint64_t seed = 0;
  // The pipeline will predict other rows than its test rows, so impute is inserted even if no
  // value is missing.
  bool expects_new_rows = false;
  // Frees the training table after the fit, and only then transforms the test rows. Requires a
  // single pipeline.
  bool defer_test_rows = false;
};

class TransformCache {
 public:
  // `pipelines` lists every pipeline that may be fitted. They and `input` must outlive the cache.
  TransformCache(PipelineInput& input, std::vector<const Pipeline*> pipelines,
                 TransformOptions options)
      : input_(&input), pipelines_(std::move(pipelines)), options_(options) {}

  // Thread-safe.
  PipelineFit fit(const Pipeline& pipeline, bool will_describe, const CallContext& context);

 private:
  struct PipelineCursor;

  PipelineCursor fit_steps(const Pipeline& pipeline, const CallContext& context);
  bool transform_test_rows(PipelineCursor& cursor);
  void advance_cursor(PipelineCursor& cursor, const Estimator& step, bool is_inserted);
  void insert_required_steps(PipelineCursor& cursor, const Estimator& next_estimator);
  FittedStep fit_step(const Estimator& step, const TransformStage& stage,
                      const CallContext& context) const;
  Training make_training(const TransformStage& stage) const;
  bool is_step_shared_by_all(const Pipeline& pipeline, size_t step_index) const;

  PipelineInput* input_;
  std::vector<const Pipeline*> pipelines_;
  TransformOptions options_;
  SchemaPtr input_schema_;
  std::unique_ptr<TransformStage> root_ = std::make_unique<TransformStage>();
};

}  // namespace melon::core
