// manifest.json: the versions, data files and plugins that produced a run's results.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "run/storage/provenance.hpp"

namespace melon::core {

struct Manifest {
  struct FileEntry {
    std::string name;  // the dataset name or plugin name
    std::string path;
    std::string hash;
  };

  LibraryVersions versions;
  std::string program_hash;
  std::set<std::string> cpu_paths;
  std::vector<FileEntry> data_files;
  std::vector<FileEntry> plugins;
};

Manifest make_manifest(const ExperimentPlan& plan, std::set<std::string> cpu_paths);
void write_manifest(const fs::path& run_directory, const Manifest& manifest);
// Returns nullopt if `run_directory` has no valid melon manifest. Throws an InputError if the
// manifest has a newer format version.
std::optional<Manifest> read_manifest(const fs::path& run_directory);

}  // namespace melon::core
