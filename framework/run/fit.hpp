// melon fit: fits one pipeline of an experiment on all training rows and saves it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evaluation/task.hpp"
#include "plugin/registry.hpp"

namespace melon::core {

struct FitRequest {
  fs::path experiment_path;
  fs::path output_path;
  std::vector<std::string> overrides;
  std::optional<std::string> model_name;  // required if the experiment has several models
  std::optional<std::string> dataset_name;
};

struct FitOutcome {
  std::string summary;  // one line
  std::vector<std::string> notices;
};

// Throws InputError for invalid input, and Error if the fit fails. Writes nothing in either case.
FitOutcome fit_and_save_model(const FitRequest& request, const PluginRegistry& registry,
                              const TaskOptions& task_options);

}  // namespace melon::core
