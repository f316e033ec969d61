// Writes the run directory's result files from the task store.
#pragma once

#include "results/comparison.hpp"
#include "run/storage/task_set.hpp"

namespace melon::core {

struct RunResults {
  AllScores scores;
  Comparisons comparisons;
  std::vector<std::string> notices;  // about the run as a whole
};

// Replaces the results of any earlier run. A task that is missing from `store` counts as failed.
RunResults write_results(const TaskSet& tasks, TaskStore& store, const fs::path& run_directory,
                         bool should_write_report);

}  // namespace melon::core
