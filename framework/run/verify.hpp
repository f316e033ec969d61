// Reruns a run directory's experiment from scratch and compares the results.
#pragma once

#include "run/run.hpp"

namespace melon::core {

// Prints which data files, plugins and scores differ, and returns the exit status. Does not modify
// `run_directory`. Uses only `thread_count`, `overrides`, `plugin_directories` and `quiet` from
// `options`.
int verify_run(const fs::path& run_directory, RunOptions options);

}  // namespace melon::core
