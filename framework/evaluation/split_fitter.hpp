// Fits pipelines on one split of a dataset.
#pragma once

#include "estimator/transform_cache.hpp"
#include "evaluation/dataset_evaluation.hpp"
#include "evaluation/task_output.hpp"
#include "metrics/metric_computation.hpp"

namespace melon::core {

class SplitFitter : private PipelineInput {
 public:
  // `candidates` lists every candidate that may be fitted.
  SplitFitter(const DatasetEvaluation& evaluation, Split split,
              const std::vector<const Candidate*>& candidates, uint64_t seed,
              const FitRequirements& requirements);
  SplitFitter(const SplitFitter&) = delete;
  SplitFitter& operator=(const SplitFitter&) = delete;

  const Split& get_split() const { return split_; }
  uint64_t get_seed() const { return seed_; }
  // Valid after the first fit.
  GroundTruth get_training_ground_truth() const;

  // Thread-safe.
  PipelineFit fit(const Candidate& candidate, bool will_describe, const CallContext& context) {
    return transform_cache_.fit(candidate, will_describe, context);
  }

 private:
  bool can_defer_test_rows(size_t candidate_count) const;

  void load_tables(TransformStage& root, bool include_test_rows) override;
  DataTable load_test_table(const SchemaPtr& schema) const override;
  Training make_training(Table training, Table validation) const override;

  const DatasetEvaluation* evaluation_;
  Split split_;
  uint64_t seed_;
  std::vector<double> targets_;
  std::vector<double> weights_;
  std::vector<double> validation_targets_;
  std::vector<double> validation_weights_;
  TransformCache transform_cache_;
};

}  // namespace melon::core
