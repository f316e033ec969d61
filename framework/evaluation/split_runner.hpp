// Runs the tasks of one split. Preprocessing steps that they share are fitted once.
#pragma once

#include <memory>
#include <vector>

#include "estimator/fitted_pipeline.hpp"
#include "evaluation/dataset_evaluation.hpp"
#include "evaluation/task_output.hpp"

namespace melon::core {

// Holds the split's tables, so keep it alive only while its tasks run. Construction is cheap: the
// first task that needs the tables builds them.
class SplitRunner {
 public:
  // `model_indices` lists the models that will be run, once each. The features of `evaluation` must
  // be in memory.
  SplitRunner(const DatasetEvaluation& evaluation, size_t split_index,
              const std::vector<size_t>& model_indices, OutputRequest request);
  ~SplitRunner();

  // Thread-safe for distinct models. A failure is returned in the result, not thrown.
  TaskResult run_model(size_t model_index, const TaskOptions& options);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Tunes and fits the model on all training rows of `evaluation`. The result contains `output`
// and no predictions.
TaskResult fit_on_all_rows(const DatasetEvaluation& evaluation, size_t model_index,
                           const TaskOutput& output, const TaskOptions& options);

}  // namespace melon::core
