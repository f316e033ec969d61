// Parses and expands the keys `preprocess`, `model` and `models`.
#pragma once

#include <span>

#include "experiment/experiment.hpp"

namespace melon::core {

// Fills sign_labels, shared_steps, families and models of `experiment`. experiment.protocol must
// already be set, because the fractions of a learning curve act as an additional sweep.
void read_models(std::span<const YamlNode> shared_steps, std::span<const YamlNode> entries,
                 const PluginRegistry& registry, Experiment& experiment,
                 DiagnosticList& diagnostics);

}  // namespace melon::core
