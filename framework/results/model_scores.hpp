// Aggregates task predictions into one model's scores on one dataset.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "evaluation/dataset_evaluation.hpp"
#include "metrics/metric_accumulator.hpp"

namespace melon::core {

struct TaskFailure {
  SplitId split;
  std::string cause;
};

struct ModelScores {
  std::vector<MetricScores> metrics;  // parallel to DatasetEvaluation::get_metrics()
  std::vector<TaskFailure> failures;
  bool is_optimistic = false;
  std::vector<std::string> notices;
  // For the significance tests.
  std::vector<bool> is_correct;       // per test row, if the test compares rows
  double test_to_training_ratio = 0;  // total test rows / total training rows
};

class ModelScorer {
 public:
  ModelScorer(const DatasetEvaluation& evaluation, size_t model_index);
  ~ModelScorer();

  // Call once per split, in split index order, including for failed tasks.
  void add_task_result(const Split& split, const TaskResult& result);
  ModelScores finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Indexed by dataset, then by model.
using AllScores = std::vector<std::vector<ModelScores>>;

// Returns the majority class of the scored rows and its fraction of their total weight.
std::pair<size_t, double> find_majority_class(const DatasetEvaluation& evaluation);

}  // namespace melon::core
