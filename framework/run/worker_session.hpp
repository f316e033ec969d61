// Starts one worker process and monitors it until it exits.
#pragma once

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "run/progress_display.hpp"
#include "run/worker_protocol.hpp"

namespace melon::core {

// During its lifetime, SIGINT and SIGTERM only set the flag that is_interrupted returns.
class InterruptGuard {
 public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

  static bool is_interrupted();

 private:
  sighandler_t previous_sigint_handler_;
  sighandler_t previous_sigterm_handler_;
};

struct InFlightTask {
  Hash task_key;
  Hash model_key;
};

// How one worker process ended.
struct WorkerExit {
  std::optional<int> exit_status;  // nullopt if the worker crashed or was killed
  std::vector<std::string> replies;
  std::string cause;
  std::string loading_plugin_path;  // empty unless a plugin was being loaded
  std::vector<InFlightTask> in_flight_tasks;
  bool timed_out = false;
  bool was_serial = false;
  bool has_started_tasks = false;
};

// Prints the worker's messages and progress. Kills the worker if a task exceeds the time limit or
// if InterruptGuard::is_interrupted() becomes true.
WorkerExit run_worker_session(const WorkerRequest& request, ProgressDisplay& progress);

}  // namespace melon::core
