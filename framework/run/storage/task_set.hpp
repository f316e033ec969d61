// The tasks of a plan, and the keys under which their results are stored.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "evaluation/dataset_evaluation.hpp"
#include "results/report_data.hpp"
#include "run/storage/shard.hpp"
#include "run/storage/task_outputs.hpp"
#include "run/storage/task_store.hpp"

namespace melon::core {

struct Task {
  uint32_t dataset_index;
  uint32_t split_index;
  uint32_t model_index;
};

// The task and fit counts of one run or shard.
struct Workload {
  size_t task_count = 0;
  size_t fit_count = 0;
  size_t stored_task_count = 0;
  // The tasks that still have to run, ordered by dataset, then split, then model.
  std::vector<Task> pending_tasks = {};
  size_t pending_fit_count = 0;
};

class TaskSet {
 public:
  // If `should_write_report`, tasks also store the outputs that the report needs.
  TaskSet(ExperimentPlan& plan, bool should_write_report);

  ExperimentPlan& get_plan() const { return *plan_; }
  DatasetEvaluation& get_evaluation(Task task) const {
    return *plan_->evaluations[task.dataset_index];
  }
  Hash get_task_key(Task task) const;
  // Returns a key shared by all tasks with the same model and dataset as `task`.
  Hash get_model_key(Task task) const {
    return get_task_key({task.dataset_index, 0, task.model_index});
  }
  OutputMask get_requested_outputs(Task task) const {
    return select_outputs(
        get_evaluation(task), task.split_index,
        should_write_report_ && task.dataset_index < reporting::max_plotted_dataset_count);
  }
  // Returns a name such as "iris, svm, fold 3".
  std::string format_task_name(Task task) const;

  // Visits the tasks of `shard`, ordered by dataset, then split, then model.
  void for_each_task(Shard shard, const std::function<void(Task)>& visit) const;
  Workload compute_workload(const TaskStore& store, Shard shard) const;

 private:
  ExperimentPlan* plan_;
  bool should_write_report_;
  // By dataset and model: the hash of the executable and the library versions.
  std::vector<std::vector<Hash>> build_hashes_;
};

// Returns "fold 3", or "repeat 2, fold 3" if the protocol has repeats.
std::string format_split_name(const DatasetEvaluation& evaluation, SplitId split_id);

}  // namespace melon::core
