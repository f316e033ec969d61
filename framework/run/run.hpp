// Implements `melon run`. The calling process only supervises: a worker process loads the plugins,
// reads the data and writes the run directory.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "run/storage/shard.hpp"
#include "system/files.hpp"

namespace melon::core {

inline constexpr int exit_success = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_invalid_input = 2;
inline constexpr int exit_interrupted = 130;

struct RunOptions {
  std::string output_directory = {};  // empty: runs/NAME
  size_t thread_count = 0;            // 0: all cores
  std::vector<std::string> overrides = {};
  std::vector<std::string> plugin_directories = {};
  Shard shard = {};
  bool dry_run = false;
  bool fresh = false;
  bool fail_fast = false;
  bool gather_only = false;  // run no tasks; a task missing from the stores counts as failed
  bool write_report = true;
  bool quiet = false;
  bool verbose = false;
  bool print_summary = true;  // the score table

  template <class Archive>
  void serialize(Archive& archive) {
    archive(output_directory, thread_count, overrides, plugin_directories, shard.number,
            shard.count, dry_run, fresh, fail_fast, gather_only, write_report, quiet, verbose,
            print_summary);
  }
};

// Prints results, notices and errors, and returns the exit status. With several `files`,
// `options.output_directory` gets one run directory per file, and all files are validated before
// the first one runs.
int run_experiments(const std::vector<std::string>& files, const RunOptions& options);

}  // namespace melon::core
