// A plugin with its parameters set.
#pragma once

#include <melon/abi.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plugin/registry.hpp"

namespace melon::core {

class ChildPipeline;
class Estimator;
using EstimatorPtr = std::shared_ptr<const Estimator>;

// The validated value of one parameter.
struct ParameterValue {
  uint32_t type = 0;
  double number = 0;
  std::vector<int64_t> list = {};
  std::shared_ptr<const ChildPipeline> child = {};
  std::string text = {};                        // canonical YAML; empty for a child estimator
  std::optional<SourceLocation> location = {};  // where the user set it; nullopt for a default
  bool is_condition_met = true;                 // its `when` condition holds
};

// `task_type` is the one that the host requests: MELON_CLASSIFICATION, MELON_REGRESSION or
// MELON_TRANSFORM.
class Estimator {
 public:
  // `allow_regressor_as_classifier` is true after the sign_labels step.
  Estimator(const Plugin& plugin, std::vector<ParameterValue> parameter_values,
            bool allow_regressor_as_classifier);
  Estimator(const Estimator&) = delete;
  Estimator& operator=(const Estimator&) = delete;

  const Plugin& get_plugin() const { return *plugin_; }
  // One value per element of get_plugin().parameters.
  const std::vector<ParameterValue>& get_parameter_values() const { return parameter_values_; }
  const melon_value* const* get_abi_values() const { return abi_value_pointers_.data(); }
  melon_capabilities get_native_capabilities() const { return native_capabilities_; }
  // Includes the capabilities that the host emulates.
  melon_capabilities get_capabilities() const { return capabilities_; }
  bool has_capability(melon_capabilities capability) const {
    return (capabilities_ & capability) != 0;
  }
  bool should_balance_classes() const;

  // Returns the task type that is passed to the plugin, or 0 if `task_type` is unsupported.
  uint32_t get_plugin_task_type(uint32_t task_type) const;
  bool is_parameter_applicable(size_t parameter_index, uint32_t task_type) const;
  // Reports the parameters that the user set, here or in a child, but that do not apply.
  std::vector<Diagnostic> find_unused_parameters(uint32_t task_type) const {
    return collect_unused_parameters(task_type, true);
  }
  // Reports only parameters of another task type, because a sweep may leave a `when` condition
  // unmet.
  std::vector<Diagnostic> find_task_type_mismatches(uint32_t task_type) const {
    return collect_unused_parameters(task_type, false);
  }
  // Returns "{type: svm, C: 1, ...}" with every applicable parameter. Estimators with equal text
  // give equal fits.
  std::string to_yaml(uint32_t task_type) const;

 private:
  std::vector<Diagnostic> collect_unused_parameters(uint32_t task_type,
                                                    bool include_unmet_conditions) const;

  const Plugin* plugin_;
  std::vector<ParameterValue> parameter_values_;
  std::vector<melon_value> abi_values_;
  std::vector<const melon_value*> abi_value_pointers_;
  melon_capabilities native_capabilities_;
  melon_capabilities capabilities_;
};

// The wrapper that extends a signed-label model to more than two classes.
inline constexpr const char* one_vs_rest_plugin_name = "one_vs_rest";

}  // namespace melon::core
