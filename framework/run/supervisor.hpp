// Executes a WorkerRequest in a worker process, and restarts the worker as often as needed.
#pragma once

#include <string>
#include <vector>

#include "run/worker_protocol.hpp"

namespace melon::core {

struct SupervisionOutcome {
  int exit_status = exit_success;
  std::vector<std::string> replies = {};
};

// Prints the worker's messages. If the worker dies, a new one reruns the in-flight tasks one at a
// time. A task that crashes the worker while running alone is recorded as failed, and the run
// continues.
SupervisionOutcome supervise_worker(WorkerRequest request);

}  // namespace melon::core
