// The process that loads the plugins, reads the data, runs the tasks and writes the run directory.
#pragma once

#include "run/worker_protocol.hpp"

namespace melon::core {

// The worker's connection to its supervisor.
class SupervisorConnection {
 public:
  SupervisorConnection();

  const WorkerRequest& get_request() const { return request_; }
  const RunOptions& get_options() const { return request_.options; }
  const SharedWorkerState& get_shared_state() const { return shared_state_; }
  void send_message(WorkerMessage::Kind kind, std::string_view text) { channel_.send(kind, text); }

  // Both functions end the process immediately and may be called from any thread, even while
  // plugins are running on other threads.
  [[noreturn]] void exit_with_status(int status);
  // The supervisor treats this as a crash of the running tasks.
  [[noreturn]] void abort_worker(std::string_view cause);

 private:
  MessageChannel channel_;
  SharedWorkerState shared_state_;
  WorkerRequest request_;
};

// The entry point of `melon worker`.
[[noreturn]] void run_worker();

}  // namespace melon::core
