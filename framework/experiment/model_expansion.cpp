#include "experiment/model_expansion.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "experiment/entry_names.hpp"
#include "experiment/estimator_variants.hpp"
#include "plugin/estimator_parser.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"
#include "text/yaml_fields.hpp"

namespace melon::core {
namespace {

// The variants of each step in order and, in a complete pipeline, of the model.
using PipelineVariants = std::vector<std::vector<EstimatorVariant>>;

SignLabelsSpec read_sign_labels(const YamlNode& node, DiagnosticList& diagnostics) {
  SignLabelsSpec step{node.location};
  check_known_keys(node, {"positive", "type"}, sign_labels_step_name, diagnostics);
  const YamlNode* positive = node.find("positive");
  if (positive == nullptr) return step;
  if (get_items(*positive).empty())
    report_invalid_value(*positive, "a class, or a list of classes", diagnostics);
  for (const YamlNode& item : read_distinct_items(*positive, diagnostics)) {
    if (auto label = read_string(item, "a class", diagnostics))
      step.positive_classes.push_back(*label);
  }
  return step;
}

void read_shared_steps(std::span<const YamlNode> steps, Experiment& experiment,
                       DiagnosticList& diagnostics) {
  for (const YamlNode& step : steps) {
    if (get_type_name(step) != sign_labels_step_name) {
      experiment.shared_steps.push_back(step);
    } else if (experiment.sign_labels) {
      diagnostics.add(step.location, "duplicate-item"_code,
                      "sign_labels is already in this list; remove one");
    } else {
      experiment.sign_labels = read_sign_labels(step, diagnostics);
    }
  }
}

ModelFamily read_family(const YamlNode& entry, std::string name, DiagnosticList& diagnostics) {
  ModelFamily family{std::move(name), {}, entry};
  if (const std::optional<YamlNode> name_node = family.model.extract_item("name")) {
    read_string(*name_node, "a name for the model", diagnostics);
  }
  const YamlNode steps = family.model.extract_item("preprocess").value_or(YamlNode{});
  family.steps.assign_range(get_items(steps));
  return family;
}

// A second step of the same type in a pipeline gets a suffix (pca_2), as a second model does.
void add_steps(std::vector<YamlNode>& steps, const std::vector<YamlNode>& preceding_steps,
               VariantReader& reader, PipelineVariants& pipeline, DiagnosticList& diagnostics) {
  if (steps.empty()) return;
  if (!check_step_count(preceding_steps.size() + steps.size(), steps.back().location,
                        diagnostics)) {
    pipeline.emplace_back();
    return;
  }
  std::vector<std::string> names;
  names.reserve(preceding_steps.size() + steps.size());
  for (const YamlNode& step : preceding_steps) names.push_back(get_type_name(step));
  for (const YamlNode& step : steps) names.push_back(get_type_name(step));
  make_names_unique(names, std::vector<bool>(names.size()));
  for (size_t i = 0; i < steps.size(); ++i) {
    pipeline.push_back(reader.read_step_variants(steps[i], names[preceding_steps.size() + i]));
  }
}

// Returns one ModelSpec per combination of swept values, each with one candidate per combination of
// tuned values.
std::vector<ModelSpec> combine_variants(const PipelineVariants& pipeline, size_t combination_count,
                                        const ModelFamily& family) {
  std::vector<ModelSpec> specs;
  std::map<ParameterValues, size_t> spec_index_by_swept_values;
  for (size_t index = 0; index < combination_count; ++index) {
    Candidate candidate;
    ParameterValues swept_values;
    size_t stride = combination_count;
    for (const std::vector<EstimatorVariant>& variants : pipeline) {
      stride /= variants.size();
      const EstimatorVariant& variant = variants[index / stride % variants.size()];
      candidate.steps.push_back(variant.estimator);
      candidate.tuned_values.insert(candidate.tuned_values.end(), variant.tuned_values.begin(),
                                    variant.tuned_values.end());
      swept_values.insert(swept_values.end(), variant.swept_values.begin(),
                          variant.swept_values.end());
    }
    candidate.model = candidate.steps.back();
    candidate.steps.pop_back();
    const auto [found, is_new] = spec_index_by_swept_values.try_emplace(swept_values, specs.size());
    if (is_new)
      specs.push_back({"", family.name, swept_values, 1, {}, false, family.model.location});
    ModelSpec& spec = specs[found->second];
    spec.is_tuned = spec.is_tuned || !candidate.tuned_values.empty();
    spec.candidates.push_back(std::move(candidate));
  }
  return specs;
}

std::vector<ModelSpec> expand_training_fractions(std::vector<ModelSpec> specs,
                                                 const std::vector<double>& fractions) {
  if (fractions.empty()) return specs;
  std::vector<ModelSpec> expanded;
  for (const ModelSpec& spec : specs) {
    for (const double fraction : fractions) {
      expanded.push_back(spec);
      expanded.back().training_fraction = fraction;
      expanded.back().swept_values.emplace_back("fraction", format_number(fraction));
    }
  }
  return expanded;
}

std::string format_model_name(const ModelSpec& spec) {
  return spec.swept_values.empty()
             ? spec.family
             : spec.family + "[" + format_parameter_values(spec.swept_values, ",") + "]";
}

std::vector<ModelSpec> expand_family(const PipelineVariants& pipeline, const ModelFamily& family,
                                     const std::vector<double>& fractions, VariantReader& reader) {
  double combination_count = 1;
  for (const std::vector<EstimatorVariant>& variants : pipeline)
    combination_count *= static_cast<double>(variants.size());
  const double total_combination_count =
      combination_count * std::max(1.0, static_cast<double>(fractions.size()));
  // Each ModelSpec stores the family name twice, in `name` and `family`.
  const double name_bytes = total_combination_count * 2 * static_cast<double>(family.name.size());
  if (!reader.reserve_grid_budget(total_combination_count, name_bytes, family.model.location))
    return {};
  return expand_training_fractions(
      combine_variants(pipeline, static_cast<size_t>(combination_count), family), fractions);
}

}  // namespace

void read_models(std::span<const YamlNode> shared_steps, std::span<const YamlNode> entries,
                 const PluginRegistry& registry, Experiment& experiment,
                 DiagnosticList& diagnostics) {
  read_shared_steps(shared_steps, experiment, diagnostics);
  VariantReader reader(registry, experiment.sign_labels.has_value(), diagnostics);
  PipelineVariants pipeline;
  add_steps(experiment.shared_steps, {}, reader, pipeline, diagnostics);
  const size_t shared_step_count = pipeline.size();
  const std::vector<double> fractions = experiment.protocol.value_or(Protocol{}).fractions;

  const std::vector<std::string> names = get_entry_names(entries);
  std::set<std::string> used_names;
  for (size_t i = 0; i < entries.size() && !diagnostics.is_full(); ++i) {
    ModelFamily& family =
        experiment.families.emplace_back(read_family(entries[i], names[i], diagnostics));
    pipeline.resize(shared_step_count);
    add_steps(family.steps, experiment.shared_steps, reader, pipeline, diagnostics);
    pipeline.push_back(reader.read_model_variants(family.model));
    bool is_unique = used_names.insert(family.name).second;
    for (ModelSpec& spec : expand_family(pipeline, family, fractions, reader)) {
      spec.name = format_model_name(spec);
      is_unique = is_unique && (spec.swept_values.empty() || used_names.insert(spec.name).second);
      if (is_unique) experiment.models.push_back(std::move(spec));
    }
    if (!is_unique) {
      const YamlNode* name = entries[i].find("name");
      diagnostics.add(name != nullptr ? name->location : entries[i].location, "duplicate-name"_code,
                      "an earlier model has the same name; give each model a unique 'name'");
    }
  }
}

std::vector<const Candidate*> collect_candidates(const std::vector<const ModelSpec*>& models) {
  std::vector<const Candidate*> candidates;
  for (const ModelSpec* model : models) {
    for (const Candidate& candidate : model->candidates) candidates.push_back(&candidate);
  }
  return candidates;
}

std::string format_parameter_values(const ParameterValues& parameter_values,
                                    std::string_view separator) {
  std::vector<std::string> parts;
  for (const auto& [parameter, value] : parameter_values)
    parts.push_back(format_text("{}={}", parameter, value));
  return join_strings(parts, separator);
}

}  // namespace melon::core
