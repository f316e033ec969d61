// Communication between the supervisor and its worker. Messages use a dedicated socket, so plugin
// output cannot be mistaken for a message. Per-task state is in shared memory, which needs no
// system call to update and remains readable after the worker crashes.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "run/run.hpp"
#include "system/file_descriptor.hpp"
#include "system/hash.hpp"

namespace melon::core {

template <class Archive>
void serialize(Archive& archive, Hash& hash) {
  archive(hash.high, hash.low);
}

// A task that crashed the worker or timed out while it was the only task running. Tasks and models
// are identified by keys, which stay valid if the experiment file is edited before the worker
// restarts.
struct CrashedTask {
  Hash task_key;
  std::string cause;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(task_key, cause);
  }
};

struct WorkerRequest {
  enum class Action : uint8_t {
    run,
    validate,  // replies with the run directory
    stage,     // for Slurm; replies with the run directory, experiment name and staging directory
  };

  Action action = Action::run;
  std::string experiment_file = {};
  RunOptions options = {};
  bool has_multiple_files = false;  // if true, the run directory is a subdirectory of --out
  // The supervisor's start time. A task that failed under this attempt_id is not retried.
  int64_t attempt_id = 0;
  bool is_restart = false;  // an earlier worker already printed the notices and applied --fresh
  std::vector<Hash> in_flight_task_keys = {};  // tasks that were running when a worker died
  std::vector<CrashedTask> crashed_tasks = {};
  std::vector<Hash> serial_model_keys = {};  // models whose tasks run last, one at a time

  template <class Archive>
  void serialize(Archive& archive) {
    archive(action, experiment_file, options, has_multiple_files, attempt_id, is_restart,
            in_flight_task_keys, crashed_tasks, serial_model_keys);
  }
};

struct WorkerMessage {
  enum class Kind : uint8_t {
    request,
    result,          // for standard output
    notice,          // for standard error, unless --quiet
    error,           // for standard error
    reply,           // returned to the caller of supervise_worker
    plugin_loading,  // the path of the plugin being loaded; empty once it has loaded
    fatal_error,     // why the worker is aborting its running tasks
    done,            // the exit status
  };

  Kind kind;
  std::string text;
};

class MessageChannel {
 public:
  explicit MessageChannel(FileDescriptor socket) : socket_(std::move(socket)) {}

  // Thread-safe. The message is dropped if the peer has closed the socket.
  void send(WorkerMessage::Kind kind, std::string_view text);
  // Blocks until the next message. Returns nullopt if the peer has closed the socket.
  std::optional<WorkerMessage> receive();
  // Returns true if receive() would not block. A signal ends the wait early.
  bool wait_until_readable(int timeout_milliseconds) const;

 private:
  FileDescriptor socket_;
  std::mutex send_mutex_;
};

class SharedWorkerState {
 public:
  struct RunStatus {
    std::atomic<uint64_t> task_count;  // of this run or shard
    std::atomic<uint64_t> finished_task_count;
    std::atomic<double> time_limit_seconds;  // 0: no limit
    std::atomic<bool> is_serial;             // true while tasks run one at a time
  };
  // A running task. The supervisor reads the keys only after the worker has exited.
  struct TaskSlot {
    std::atomic<uint64_t> sequence_number;  // 0 if the slot is free, else unique per task
    Hash task_key;
    Hash model_key;
  };

  // Creates an anonymous in-memory file with a zeroed RunStatus and `slot_count` free slots.
  static FileDescriptor create_memory_file(size_t slot_count);
  explicit SharedWorkerState(const FileDescriptor& file);
  SharedWorkerState(const SharedWorkerState&) = delete;
  SharedWorkerState& operator=(const SharedWorkerState&) = delete;
  ~SharedWorkerState();

  RunStatus& get_run_status() const { return *static_cast<RunStatus*>(memory_); }
  std::span<TaskSlot> get_task_slots() const;

 private:
  size_t byte_count_;
  void* memory_;
};

// The file descriptor numbers that the worker inherits.
inline constexpr int worker_socket_descriptor = 3;
inline constexpr int shared_state_descriptor = 4;

}  // namespace melon::core
