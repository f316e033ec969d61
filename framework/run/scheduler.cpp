#include "run/scheduler.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "evaluation/split_runner.hpp"
#include "system/parallel.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

// Keeps each split's shared state alive from the start of its first task in `task_list` to the end
// of its last one.
class ActiveSplitCache {
 public:
  ActiveSplitCache(const TaskSet& tasks, std::span<const Task> task_list)
      : tasks_(tasks), task_list_(task_list) {}

  TaskResult run_task(size_t index, const TaskOptions& options) {
    return acquire_split_runner(index)->run_model(task_list_[index].model_index, options);
  }

 private:
  struct ActiveSplit {
    std::shared_ptr<SplitRunner> runner;
    size_t unstarted_task_count = 0;
  };

  static std::pair<uint32_t, uint32_t> get_split_key(Task task) {
    return {task.dataset_index, task.split_index};
  }

  std::shared_ptr<SplitRunner> acquire_split_runner(size_t index) {
    const Task task = task_list_[index];
    const std::scoped_lock lock(mutex_);
    ActiveSplit& active_split = active_splits_[get_split_key(task)];
    if (!active_split.runner) {
      std::vector<size_t> model_indices;
      for (const Task split_task :
           std::ranges::equal_range(task_list_, get_split_key(task), {}, get_split_key))
        model_indices.push_back(split_task.model_index);
      active_split = {std::make_shared<SplitRunner>(
                          tasks_.get_evaluation(task), task.split_index, model_indices,
                          make_output_request(tasks_.get_requested_outputs(task))),
                      model_indices.size()};
    }
    std::shared_ptr<SplitRunner> runner = active_split.runner;
    if (--active_split.unstarted_task_count == 0) active_splits_.erase(get_split_key(task));
    return runner;
  }

  const TaskSet& tasks_;
  std::span<const Task> task_list_;
  std::mutex mutex_;
  std::map<std::pair<uint32_t, uint32_t>, ActiveSplit> active_splits_;
};

class TaskScheduler {
 public:
  TaskScheduler(const TaskSet& tasks, TaskStore& store, SupervisorConnection& supervisor)
      : tasks_(tasks),
        store_(store),
        supervisor_(supervisor),
        run_status_(supervisor.get_shared_state().get_run_status()),
        is_only_task_(tasks.get_plan().count_tasks() == 1) {
    const WorkerRequest& request = supervisor.get_request();
    in_flight_task_keys_.insert_range(request.in_flight_task_keys);
    serial_model_keys_.insert_range(request.serial_model_keys);
    for (const auto& [task_key, cause] : request.crashed_tasks) crash_causes_[task_key] = cause;
  }

  // The features of every dataset in `task_list` must be in memory.
  void schedule_tasks(const std::vector<Task>& task_list) {
    std::vector<Task> crash_candidates;
    std::vector<Task> parallel_task_list;
    for (const Task task : task_list) {
      const Hash key = tasks_.get_task_key(task);
      if (crash_causes_.contains(key)) {
        record_result(task, make_crash_result(task, crash_causes_[key]));
      } else if (in_flight_task_keys_.contains(key)) {
        crash_candidates.push_back(task);
      } else if (serial_model_keys_.contains(tasks_.get_model_key(task))) {
        serial_tasks_.push_back(task);
      } else {
        parallel_task_list.push_back(task);
      }
    }
    run_serially(crash_candidates);
    ActiveSplitCache splits(tasks_, parallel_task_list);
    parallel_for_tasks(parallel_task_list.size(),
                       [&](size_t i) { run_task(parallel_task_list[i], splits, i); });
    run_serially(std::exchange(serial_tasks_, {}));
  }

 private:
  void run_serially(const std::vector<Task>& task_list) {
    run_status_.is_serial = true;
    for (const Task& task : task_list) {
      store_.flush();
      ActiveSplitCache split(tasks_, {&task, 1});
      run_task(task, split, 0);
    }
    if (!task_list.empty()) store_.flush();
    run_status_.is_serial = false;
  }

  void run_task(Task task, ActiveSplitCache& splits, size_t index) {
    SharedWorkerState::TaskSlot& slot = acquire_slot(task);
    TaskResult result = splits.run_task(index, make_task_options(task));
    // The task that exhausted memory may have leaked it, so the worker must restart.
    if (result.status == MELON_OUT_OF_MEMORY) supervisor_.abort_worker(result.error_message);
    slot.sequence_number = 0;
    // An allocation that the memory check rejected may succeed once the other tasks have ended.
    if (!run_status_.is_serial && result.status == MELON_MEMORY_REFUSED) {
      const std::scoped_lock lock(mutex_);
      serial_tasks_.push_back(task);
    } else {
      record_result(task, std::move(result));
    }
  }

  // There is one slot per thread, so a free slot always exists.
  SharedWorkerState::TaskSlot& acquire_slot(Task task) {
    const uint64_t sequence_number = ++last_sequence_number_;
    const std::span<SharedWorkerState::TaskSlot> slots =
        supervisor_.get_shared_state().get_task_slots();
    for (size_t i = 0;; i = (i + 1) % slots.size()) {
      if (uint64_t expected_sequence_number = 0; slots[i].sequence_number.compare_exchange_strong(
              expected_sequence_number, sequence_number)) {
        slots[i].task_key = tasks_.get_task_key(task);
        slots[i].model_key = tasks_.get_model_key(task);
        return slots[i];
      }
    }
  }

  TaskOptions make_task_options(Task task) const {
    const RunOptions& options = supervisor_.get_options();
    if (options.quiet || !(options.verbose || is_only_task_))
      return {.is_exclusive = run_status_.is_serial};
    const std::string prefix = is_only_task_ ? "" : tasks_.format_task_name(task) + ": ";
    return {.is_exclusive = run_status_.is_serial,
            .write_log = [this, prefix](const std::string& line) {
              supervisor_.send_message(WorkerMessage::Kind::notice,
                                       prefix + replace_control_characters(line) + '\n');
            }};
  }

  TaskResult make_crash_result(Task task, const std::string& cause) const {
    std::vector<std::string> plugin_names;
    for (const Plugin* plugin : tasks_.get_evaluation(task).get_plugins(task.model_index))
      plugin_names.push_back(plugin->name);
    TaskResult result;
    result.error_message =
        format_text("{} (in a serial run; plugins: {})", cause, join_strings(plugin_names));
    return result;
  }

  void record_result(Task task, TaskResult result) {
    const std::string error_message = result.error_message;
    result.outputs = tasks_.get_requested_outputs(task);
    store_.add_result(tasks_.get_task_key(task), std::move(result));
    ++run_status_.finished_task_count;
    if (error_message.empty() || !supervisor_.get_options().fail_fast) return;
    const std::scoped_lock lock(mutex_);  // only the first failure is reported
    store_.flush();
    supervisor_.send_message(
        WorkerMessage::Kind::error,
        format_text("error: {}: {}\nStopped by --fail-fast. Finished tasks are "
                    "stored, and no tables are written.\n",
                    tasks_.format_task_name(task), replace_control_characters(error_message)));
    supervisor_.exit_with_status(exit_failure);
  }

  const TaskSet& tasks_;
  TaskStore& store_;
  SupervisorConnection& supervisor_;
  SharedWorkerState::RunStatus& run_status_;
  bool is_only_task_;
  std::set<Hash> in_flight_task_keys_;
  std::map<Hash, std::string> crash_causes_;
  std::set<Hash> serial_model_keys_;
  std::atomic<uint64_t> last_sequence_number_ = 0;
  std::mutex mutex_;
  std::vector<Task> serial_tasks_;
};

}  // namespace

void run_tasks(const TaskSet& tasks, const Workload& workload, TaskStore& store,
               SupervisorConnection& supervisor) {
  SharedWorkerState::RunStatus& run_status = supervisor.get_shared_state().get_run_status();
  run_status.time_limit_seconds = tasks.get_plan().experiment.time_limit.value_or(0);
  run_status.finished_task_count = workload.task_count - workload.pending_tasks.size();
  run_status.task_count = workload.task_count;

  // Datasets whose features are in memory run together. The others are then reloaded and run one at
  // a time.
  std::vector<Task> resident_tasks;
  std::map<uint32_t, std::vector<Task>> nonresident_tasks_by_dataset;
  for (const Task task : workload.pending_tasks) {
    const bool has_features =
        tasks.get_evaluation(task).get_dataset().features.get_row_count() != 0;
    (has_features ? resident_tasks : nonresident_tasks_by_dataset[task.dataset_index])
        .push_back(task);
  }
  TaskScheduler scheduler(tasks, store, supervisor);
  scheduler.schedule_tasks(resident_tasks);
  for (const auto& [dataset_index, task_list] : nonresident_tasks_by_dataset) {
    for (const auto& evaluation : tasks.get_plan().evaluations) evaluation->release_features();
    tasks.get_evaluation(task_list.front()).restore_features();
    scheduler.schedule_tasks(task_list);
  }
}

}  // namespace melon::core
