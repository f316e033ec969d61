// Runs tasks on the worker's threads and publishes the running ones to the supervisor.
#pragma once

#include "run/storage/task_set.hpp"
#include "run/worker.hpp"

namespace melon::core {

// Runs every task in `workload.pending_tasks` and adds its result to `store`.
void run_tasks(const TaskSet& tasks, const Workload& workload, TaskStore& store,
               SupervisorConnection& supervisor);

}  // namespace melon::core
