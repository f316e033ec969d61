#include "run/storage/resolved_experiment.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "experiment/parameter_grid.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

// The estimators that `tune` and `sweep` expand one step or model of the experiment file into.
using EstimatorVariants = std::vector<const Estimator*>;
using PipelineVariants = std::vector<const Pipeline*>;

std::string format_child(const YamlNode& source_node, const std::vector<const Pipeline*>& variants,
                         const std::set<uint32_t>& task_types);

// Returns "key: value" entries. A default is omitted unless it applies to all `task_types`, because
// validation would otherwise reject it.
std::vector<std::string> format_parameters(const YamlNode& source_node,
                                           const EstimatorVariants& variants,
                                           const std::set<uint32_t>& task_types) {
  const Plugin& plugin = variants.front()->get_plugin();
  std::vector<std::string> entries{"type: " + format_yaml_scalar(plugin.name)};
  // Keys keep their order from `source_node`, because the order of the grid axes determines the
  // result row names and which candidate wins a tie.
  std::vector<std::string> keys;
  keys.reserve(source_node.items.size());
  for (const YamlNode& item : source_node.items) keys.push_back(item.key);
  const auto get_key_position = [&](size_t i) {
    return std::find(keys.begin(), keys.end(), plugin.parameters[i].name) - keys.begin();
  };
  std::multimap<ptrdiff_t, size_t> indices_by_position;
  for (size_t i = 0; i < plugin.parameters.size(); ++i)
    indices_by_position.emplace(get_key_position(i), i);

  for (const auto& [key_position, i] : indices_by_position) {
    const char* name = plugin.parameters[i].name;
    const YamlNode* parameter_node = source_node.find(name);
    const ParameterValue* setting = nullptr;
    std::vector<const Pipeline*> children;
    for (const Estimator* variant : variants) {
      const auto is_applicable = [&, index = i](uint32_t task_type) {
        return variant->is_parameter_applicable(index, task_type);
      };
      if (parameter_node != nullptr
              ? !variant->get_parameter_values()[i].is_condition_met
              : !std::all_of(task_types.begin(), task_types.end(), is_applicable)) {
        continue;
      }
      setting = &variant->get_parameter_values()[i];
      if (setting->child) children.push_back(setting->child.get());
    }
    if (setting == nullptr) continue;
    std::string value = setting->text;
    if (parameter_node != nullptr && find_axis(*parameter_node) != nullptr) {
      value = format_flow_yaml(*parameter_node);
    } else if (setting->child) {
      value = format_child(parameter_node != nullptr ? *parameter_node : YamlNode{}, children,
                           task_types);
    }
    entries.push_back(format_text("{}: {}", name, value));
  }
  return entries;
}

// `step_index` is relative to the whole pipeline, including the shared steps.
std::string format_step(const YamlNode& source_node, size_t step_index,
                        const PipelineVariants& candidates) {
  EstimatorVariants variants;
  for (const Pipeline* candidate : candidates)
    variants.push_back(candidate->steps[step_index].get());
  return "{" + join_strings(format_parameters(source_node, variants, {MELON_TRANSFORM})) + "}";
}

EstimatorVariants list_models(const PipelineVariants& candidates) {
  EstimatorVariants models;
  for (const Pipeline* candidate : candidates) models.push_back(candidate->model.get());
  return models;
}

std::string format_child(const YamlNode& source_node, const PipelineVariants& variants,
                         const std::set<uint32_t>& task_types) {
  std::vector<std::string> entries =
      format_parameters(source_node, list_models(variants), task_types);
  const YamlNode* steps_node = source_node.find("preprocess");
  std::vector<std::string> steps;
  steps.reserve(variants.front()->steps.size());
  for (size_t i = 0; i < variants.front()->steps.size(); ++i)
    steps.push_back(
        format_step(steps_node != nullptr ? steps_node->items[i] : YamlNode{}, i, variants));
  if (!steps.empty())
    entries.insert(entries.begin() + 1, "preprocess: [" + join_strings(steps) + "]");
  return "{" + join_strings(entries) + "}";
}

// Returns one YAML comment line for each distinct pipeline that has automatically inserted steps.
std::string format_inserted_step_comments(const PipelineVariants& candidates,
                                          const ExperimentPlan& plan) {
  std::set<bool> has_categories_values;
  for (const auto& evaluation : plan.evaluations) {
    has_categories_values.insert(
        evaluation->get_dataset().features.get_schema()->has_categorical_columns());
  }
  std::set<std::string> lines;
  for (const Pipeline* candidate : candidates) {
    for (const bool has_categories : has_categories_values) {
      std::vector<std::string> step_names;
      for (const auto& [plugin_name, index] : plan_pipeline(*candidate, has_categories))
        step_names.push_back(index ? plugin_name : plugin_name + " (inserted)");
      if (step_names.size() == candidate->steps.size() + 1) continue;
      const char* qualifier = has_categories ? " with categories" : " without categories";
      lines.insert(format_text("    # The pipeline{}: {}\n",
                               has_categories_values.size() > 1 ? qualifier : "",
                               join_strings(step_names, " -> ")));
    }
  }
  return join_strings({lines.begin(), lines.end()}, "");
}

std::string format_model_family(const ModelFamily& family, const PipelineVariants& candidates,
                                const ExperimentPlan& plan) {
  std::set<uint32_t> task_types;
  for (const auto& evaluation : plan.evaluations)
    task_types.insert(evaluation->get_dataset().task_type);
  std::string text = "  - name: " + format_yaml_scalar(family.name) + "\n";
  text += format_inserted_step_comments(candidates, plan);
  if (!family.steps.empty()) text += "    preprocess:\n";
  for (size_t i = 0; i < family.steps.size(); ++i) {
    const size_t step_index = plan.experiment.shared_steps.size() + i;
    text += "      - " + format_step(family.steps[i], step_index, candidates) + "\n";
  }
  for (const std::string& line :
       format_parameters(family.model, list_models(candidates), task_types)) {
    text += "    " + line + "\n";
  }
  return text;
}

std::string format_pipelines(const ExperimentPlan& plan) {
  const Experiment& experiment = plan.experiment;
  std::map<std::string, PipelineVariants> candidates_by_family;
  for (const ModelSpec& model : experiment.models) {
    for (const Candidate& candidate : model.candidates)
      candidates_by_family[model.family].push_back(&candidate);
  }
  std::string text;
  for (size_t i = 0; i < experiment.shared_steps.size(); ++i) {
    text += "  - " +
            format_step(experiment.shared_steps[i], i, candidates_by_family.begin()->second) + "\n";
  }
  if (experiment.sign_labels) {
    std::vector<std::string> labels;
    for (const LocatedString& label : experiment.sign_labels->positive_classes) {
      labels.push_back(format_yaml_scalar(label.text));
    }
    text += labels.empty() ? "  - sign_labels\n"
                           : "  - {type: sign_labels, positive: [" + join_strings(labels) + "]}\n";
  }
  text = (text.empty() ? "preprocess: []\n" : "preprocess:\n") + text + "models:\n";
  for (const ModelFamily& family : experiment.families) {
    text += format_model_family(family, candidates_by_family.at(family.name), plan);
  }
  return text;
}

// Returns "key: value" if all datasets have the same value. Otherwise the values cannot be written
// as one key, so it returns one YAML comment per dataset.
std::string format_shared_setting(const char* key, const ExperimentPlan& plan,
                                  std::string (*format_value)(const DatasetEvaluation&)) {
  std::set<std::string> values;
  std::string comments;
  for (const auto& evaluation : plan.evaluations) {
    values.insert(format_value(*evaluation));
    comments +=
        format_text("# {} of {}: {}\n", key, replace_control_characters(evaluation->get_name()),
                    format_value(*evaluation));
  }
  return values.size() == 1 ? format_text("{}: {}\n", key, *values.begin()) : comments;
}

std::string format_metrics(const DatasetEvaluation& evaluation) {
  std::vector<std::string> names;
  for (const Metric& metric : evaluation.get_metrics()) names.push_back(metric.name);
  return "[" + join_strings(names) + "]";
}

std::string format_save_options(const SaveOptions& save_options) {
  std::vector<std::string> names;
  if (save_options.predictions) names.emplace_back("predictions");
  if (save_options.models) names.emplace_back("models");
  if (save_options.stages) names.emplace_back("stages");
  return "[" + join_strings(names) + "]";
}

}  // namespace

std::string format_resolved_experiment(const ExperimentPlan& plan, const fs::path& directory) {
  const Experiment& experiment = plan.experiment;
  std::string text = format_text(
      "# The experiment as melon ran it, with every default that applies.\n"
      "name: {}\nseed: {}\ndatasets:\n",
      format_yaml_scalar(experiment.name), experiment.seed);
  for (const auto& evaluation : plan.evaluations) {
    text += "  - " +
            format_resolved_yaml(evaluation->get_spec(), evaluation->get_dataset(), directory) +
            "\n";
  }
  text += format_pipelines(plan);
  text += format_shared_setting("evaluation", plan, [](const DatasetEvaluation& evaluation) {
    return evaluation.get_protocol().to_yaml();
  });
  if (std::any_of(experiment.models.begin(), experiment.models.end(),
                  [](const ModelSpec& model) { return model.is_tuned; })) {
    text += format_text("tuning:\n  folds: {}\n  ", experiment.tuning.fold_count) +
            format_shared_setting("metric", plan, [](const DatasetEvaluation& evaluation) {
              return evaluation.get_tuning_metric().name;
            });
  }
  text += format_shared_setting("metrics", plan, format_metrics);
  text += "save: " + format_save_options(experiment.save) + "\n";
  if (experiment.compare_to) {
    text +=
        "compare_to: " + format_yaml_scalar(experiment.models[*experiment.compare_to].name) + "\n";
  }
  return text + format_text("time_limit: {}\n",
                            experiment.time_limit ? format_number(*experiment.time_limit) : "none");
}

}  // namespace melon::core
