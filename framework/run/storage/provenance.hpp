// What results depend on besides the experiment: the melon executable, the numeric libraries and
// the CPU.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "evaluation/dataset_evaluation.hpp"

namespace melon::core {

using LibraryVersions = std::vector<std::pair<std::string, std::string>>;

// Returns the hash of the running executable's contents.
const Hash& get_executable_hash();

// Returns the versions of melon and of the numeric libraries that it and `plugins` use.
LibraryVersions get_library_versions(const std::vector<const Plugin*>& plugins);

// Returns every plugin that `plan` may run, sorted by name.
std::vector<const Plugin*> collect_plan_plugins(const ExperimentPlan& plan);

}  // namespace melon::core
