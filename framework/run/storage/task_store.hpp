// Task results indexed by task key, across all store files of a run directory.
#pragma once

#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "evaluation/task.hpp"
#include "run/storage/task_store_file.hpp"

namespace melon::core {

class TaskStore {
 public:
  // Reads results from `files` and appends new ones to `output_file`, which is created on the first
  // write.
  TaskStore(std::vector<fs::path> files, const fs::path& output_file, int64_t attempt_id,
            std::string cpu_path);
  ~TaskStore();

  // Returns true if the task need not run: it succeeded with `outputs`, or it failed in this
  // attempt. Must not be called concurrently with add_result.
  bool is_finished(const Hash& key, OutputMask outputs) const;
  bool has_failed(const Hash& key, OutputMask outputs) const;

  // Thread-safe. A background thread writes the result shortly afterwards. Throws if an earlier
  // write failed.
  void add_result(const Hash& key, TaskResult result);
  // Blocks until all added results are written.
  void flush();

  // Returns the task's result restricted to `outputs`, else its latest failure, else null. Not
  // thread-safe; call it only after the last add_result.
  std::shared_ptr<const TaskResult> get_result(const Hash& key, OutputMask outputs);
  // Returns the CPU paths on which the results returned by get_result were computed.
  const std::set<std::string>& get_cpu_paths() const { return cpu_paths_; }

 private:
  struct Entry {
    OutputMask outputs;
    int64_t failed_attempt_id;
    size_t file_index;
    int64_t row_id = 0;
    std::shared_ptr<const TaskResult> cached_result = {};  // avoids reading it from the file
  };
  struct PendingWrite {
    StoredTaskHeader task;
    std::shared_ptr<const TaskResult> result;
    Entry* entry;
  };
  struct Backlog {
    std::vector<PendingWrite> results;
    size_t byte_count = 0;
    double task_seconds = 0;  // total compute time of the results
  };
  struct KeyHasher {
    size_t operator()(const Hash& key) const noexcept { return key.low; }
  };

  const Entry* find_entry(const Hash& key, OutputMask outputs) const;
  bool should_write_backlog() const;
  void run_writer_loop();
  void write_results(const std::vector<PendingWrite>& results);

  std::vector<fs::path> files_;  // the last one is `output_file`
  int64_t attempt_id_;
  std::string cpu_path_;
  std::unordered_multimap<Hash, Entry, KeyHasher> entries_;
  std::vector<std::unique_ptr<TaskStoreFile>> readers_;
  std::string read_buffer_;
  std::set<std::string> cpu_paths_;

  std::mutex mutex_;
  std::condition_variable write_requested_;
  std::condition_variable write_completed_;
  Backlog backlog_;
  size_t cached_bytes_ = 0;
  size_t unwritten_count_ = 0;  // results in the backlog or being written
  bool flush_requested_ = false;
  bool is_closing_ = false;
  std::exception_ptr write_error_;
  bool is_durable_ = false;
  std::unique_ptr<TaskStoreFile> writer_;
  std::thread writer_thread_;
};

}  // namespace melon::core
