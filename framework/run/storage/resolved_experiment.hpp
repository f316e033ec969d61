// Generates the run directory's experiment.yaml.
#pragma once

#include <string>

#include "evaluation/dataset_evaluation.hpp"

namespace melon::core {

// Returns the experiment as YAML with all applicable defaults filled in, `tune` and `sweep`
// preserved, and automatically inserted steps listed in comments. Saved in `directory`, it yields
// the same tasks with the same names.
std::string format_resolved_experiment(const ExperimentPlan& plan, const fs::path& directory);

}  // namespace melon::core
