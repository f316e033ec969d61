#include "plugin/estimator.hpp"

#include "plugin/parameter_conditions.hpp"
#include "plugin/pipeline.hpp"
#include "text/format.hpp"

namespace melon::core {

Estimator::Estimator(const Plugin& plugin, std::vector<ParameterValue> parameter_values,
                     bool allow_regressor_as_classifier)
    : plugin_(&plugin), parameter_values_(std::move(parameter_values)) {
  for (const ParameterValue& value : parameter_values_) {
    abi_values_.push_back({sizeof(melon_value), value.type, value.number, value.list.size(),
                           value.list.data(), value.child.get()});
  }
  for (const melon_value& value : abi_values_) abi_value_pointers_.push_back(&value);

  native_capabilities_ = plugin.get_capabilities(get_abi_values());
  if (plugin.abi.transform == nullptr) native_capabilities_ &= ~melon_capabilities{MELON_TRANSFORM};
  if (plugin.abi.predict == nullptr) {
    native_capabilities_ &=
        ~melon_capabilities{MELON_CLASSIFICATION | MELON_REGRESSION | MELON_SIGNED_LABELS};
  }
  capabilities_ = native_capabilities_ | MELON_WEIGHTS;
  if (!has_capability(MELON_CLASSIFICATION)) {
    capabilities_ &= ~melon_capabilities{MELON_PROBABILITIES};
    if (has_capability(MELON_SIGNED_LABELS) ||
        (allow_regressor_as_classifier && has_capability(MELON_REGRESSION))) {
      capabilities_ |= MELON_CLASSIFICATION;
    }
  }
}

bool Estimator::should_balance_classes() const {
  return parameter_values_.size() > plugin_->abi.parameter_count &&
         parameter_values_.back().text == "balanced";
}

uint32_t Estimator::get_plugin_task_type(uint32_t task_type) const {
  if (!has_capability(task_type)) return 0;
  if ((native_capabilities_ & task_type) != 0) return task_type;
  return (native_capabilities_ & MELON_SIGNED_LABELS) != 0 ? MELON_SIGNED_LABELS : MELON_REGRESSION;
}

bool Estimator::is_parameter_applicable(size_t parameter_index, uint32_t task_type) const {
  const uint32_t task_types = plugin_->parameters[parameter_index].jobs;
  return parameter_values_[parameter_index].is_condition_met &&
         (task_types == 0 || (task_types & (task_type | get_plugin_task_type(task_type))) != 0);
}

std::vector<Diagnostic> Estimator::collect_unused_parameters(uint32_t task_type,
                                                             bool include_unmet_conditions) const {
  std::vector<Diagnostic> diagnostics;
  for (size_t i = 0; i < parameter_values_.size(); ++i) {
    const ParameterValue& value = parameter_values_[i];
    const melon_parameter& parameter = plugin_->parameters[i];
    if (!value.location || (!value.is_condition_met && !include_unmet_conditions)) continue;
    if (!is_parameter_applicable(i, task_type)) {
      const std::string condition = value.is_condition_met
                                        ? "for " + format_task_types(parameter.jobs)
                                        : "when " + format_condition(parameter.when);
      diagnostics.push_back({*value.location, "unused-parameter"_code,
                             format_text("{} uses '{}' only {}; remove it", plugin_->name,
                                         parameter.name, condition)});
    } else if (value.child) {
      for (const EstimatorPtr& step : value.child->steps)
        diagnostics.append_range(
            step->collect_unused_parameters(MELON_TRANSFORM, include_unmet_conditions));
      diagnostics.append_range(
          value.child->model->collect_unused_parameters(task_type, include_unmet_conditions));
    }
  }
  return diagnostics;
}

std::string Estimator::to_yaml(uint32_t task_type) const {
  std::string text = "{type: " + plugin_->name;
  for (size_t i = 0; i < parameter_values_.size(); ++i) {
    if (!is_parameter_applicable(i, task_type)) continue;
    const ParameterValue& value = parameter_values_[i];
    text += format_text(", {}: {}", plugin_->parameters[i].name,
                        value.child ? value.child->to_yaml(task_type) : value.text);
  }
  return text + "}";
}

}  // namespace melon::core
