// Runs plugin code in a subprocess, so that a crash or a hang does not affect melon.
#pragma once

#include <functional>
#include <string>

#include "plugin/estimator.hpp"
#include "text/yaml.hpp"

namespace melon::core {

// Runs `function` in a forked subprocess. This process must be single-threaded. Returns the
// exception message or a description of the crash or timeout, or an empty string on success.
std::string run_in_subprocess(const std::function<void()>& function, unsigned timeout_seconds);

// Runs parse_estimator in a subprocess first and then in this process, so that a crash or a hang in
// the plugin is reported as an InputError.
EstimatorPtr parse_estimator_isolated(const YamlNode& node, const PluginRegistry& registry,
                                      unsigned timeout_seconds);

}  // namespace melon::core
