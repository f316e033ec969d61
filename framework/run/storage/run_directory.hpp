// File names in a run directory, and the lock that controls writing to it.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "run/storage/shard.hpp"
#include "system/file_descriptor.hpp"
#include "system/files.hpp"

namespace melon::core {

inline constexpr const char* manifest_file_name = "manifest.json";
inline constexpr const char* experiment_file_name = "experiment.yaml";
// The tables that are byte-identical on every run of an experiment.
inline constexpr std::array deterministic_table_names{
    "summary.csv", "scores.csv", "predictions.csv", "curves.csv", "tuning.csv", "comparison.csv"};

// Throws an InputError unless `directory` does not exist, is empty or is a run directory.
void validate_run_directory(const fs::path& directory);

// Creates `directory` and locks it until the returned descriptor is closed. Different shards can
// hold the lock concurrently; an unsharded run holds it exclusively. Throws an InputError if a
// conflicting lock is held.
FileDescriptor lock_run_directory(const fs::path& directory, Shard shard);

fs::path get_store_path(const fs::path& directory, Shard shard);
// Returns the sorted paths of all task stores, including every shard's.
std::vector<fs::path> list_store_paths(const fs::path& directory);
void remove_store(const fs::path& path);

// `dataset_name` and `model_name` may be any text; they are sanitized.
fs::path get_model_path(const fs::path& directory, std::string_view dataset_name,
                        std::string_view model_name, size_t repeat, size_t fold);

// Removes only the manifest, the tables, the saved models and the report.
void remove_results(const fs::path& directory);

}  // namespace melon::core
