// melon predict: streams the predictions of a saved model for a data file as CSV.
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "plugin/registry.hpp"

namespace melon::core {

struct PredictRequest {
  fs::path model_path;
  fs::path data_path;
  std::vector<std::string> overrides;  // dataset keys, as "KEY=VALUE"
  std::optional<std::vector<std::string>> kept_columns;
};

// Returns the notices. Throws InputError for invalid input.
std::vector<std::string> predict_file(const PredictRequest& request, const PluginRegistry& registry,
                                      FILE* output);

}  // namespace melon::core
