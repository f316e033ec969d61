#include "plugin/pipeline.hpp"

#include <algorithm>

#include "text/strings.hpp"

namespace melon::core {

std::vector<const Estimator*> Pipeline::list_estimators() const {
  std::vector<const Estimator*> estimators;
  estimators.reserve(steps.size() + 1);
  for (const EstimatorPtr& step : steps) estimators.push_back(step.get());
  estimators.push_back(model.get());
  return estimators;
}

bool Pipeline::uses_validation_rows() const {
  return std::ranges::any_of(list_estimators(), [](const Estimator* estimator) {
    return estimator->has_capability(MELON_VALIDATION_ROWS);
  });
}

bool Pipeline::is_scale_sensitive() const {
  for (const Estimator* estimator : list_estimators()) {
    if (estimator->has_capability(MELON_SCALE_SENSITIVE)) return true;
    const std::string& name = estimator->get_plugin().name;
    if (name != impute_plugin_name && name != one_hot_plugin_name) break;
  }
  return false;
}

std::string Pipeline::to_yaml(uint32_t task_type) const {
  std::string text = model->to_yaml(task_type);
  if (steps.empty()) return text;
  std::vector<std::string> step_texts;
  step_texts.reserve(steps.size());
  for (const EstimatorPtr& step : steps) step_texts.push_back(step->to_yaml(MELON_TRANSFORM));
  return text.insert(text.size() - 1, ", preprocess: [" + join_strings(step_texts) + "]");
}

std::vector<const Plugin*> Pipeline::list_required_plugins(const PluginRegistry& registry,
                                                           size_t class_count,
                                                           bool has_categories) const {
  std::vector<const Plugin*> plugins;
  for (const Estimator* estimator : list_estimators()) {
    // Any step may output missing values, and one that changes the columns may output categories.
    for (const char* name : list_inserted_steps(*estimator, {true, has_categories}))
      plugins.push_back(&registry.load_plugin(name));
    plugins.push_back(&estimator->get_plugin());
    if (class_count > 2 &&
        estimator->get_plugin_task_type(MELON_CLASSIFICATION) == MELON_SIGNED_LABELS) {
      plugins.push_back(&registry.load_plugin(one_vs_rest_plugin_name));
    }
    for (const ParameterValue& value : estimator->get_parameter_values()) {
      // A wrapper may build tables of its own for its child.
      if (value.child)
        plugins.append_range(value.child->list_required_plugins(
            registry, class_count, has_categories || !value.child->steps.empty()));
    }
    has_categories = has_categories || estimator->get_plugin().abi.output_columns != nullptr;
  }
  return plugins;
}

ChildPipeline::ChildPipeline(Pipeline pipeline)
    : Pipeline(std::move(pipeline)),
      melon_child{sizeof(melon_child), model->get_capabilities(),
                  model->get_plugin().name.c_str()} {
  if (steps.empty()) return;
  capabilities &= ~melon_capabilities{MELON_TRANSFORM | MELON_SCALE_SENSITIVE};
  capabilities |= MELON_MISSING | MELON_CATEGORICAL;
  if (is_scale_sensitive()) capabilities |= MELON_SCALE_SENSITIVE;
  if (uses_validation_rows()) capabilities |= MELON_VALIDATION_ROWS;
}

std::vector<const char*> list_inserted_steps(const Estimator& estimator, TableContents contents) {
  std::vector<const char*> names;
  if (contents.may_have_missing_values && !estimator.has_capability(MELON_MISSING))
    names.push_back(impute_plugin_name);
  if (contents.has_categories && !estimator.has_capability(MELON_CATEGORICAL))
    names.push_back(one_hot_plugin_name);
  return names;
}

std::vector<PlannedEstimator> plan_pipeline(const Pipeline& pipeline, bool has_categories) {
  std::vector<PlannedEstimator> plan;
  TableContents contents{true, has_categories};
  const auto add_estimator = [&](const std::string& plugin_name, std::optional<size_t> index) {
    plan.push_back({plugin_name, index});
    if (plugin_name == impute_plugin_name) contents.may_have_missing_values = false;
    if (plugin_name == one_hot_plugin_name) contents.has_categories = false;
  };
  for (size_t index = 0; const Estimator* estimator : pipeline.list_estimators()) {
    for (const char* name : list_inserted_steps(*estimator, contents)) add_estimator(name, {});
    add_estimator(estimator->get_plugin().name, index++);
  }
  return plan;
}

}  // namespace melon::core
