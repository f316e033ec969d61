// Submits an experiment to Slurm as a job array of shards, followed by a job that gathers their
// results.
#pragma once

#include <string>
#include <vector>

#include "run/run.hpp"

namespace melon::core {

struct ExperimentPlan;

// Returns the exit status. With `options.dry_run`, prints the two scripts instead of submitting
// them.
int submit_to_slurm(const std::string& experiment_file, const RunOptions& options,
                    size_t shard_count, const std::vector<std::string>& sbatch_options);

// Runs in the worker. Copies the resolved experiment, its plugins and the melon executable into a
// subdirectory of `run_directory`, and returns that subdirectory. It is named after the hash of its
// contents, so a later submission does not affect jobs that are still queued.
fs::path stage_submission(const ExperimentPlan& plan, const fs::path& run_directory, bool dry_run);

}  // namespace melon::core
