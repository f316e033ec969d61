#include "experiment/experiment.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "dataset/spec_parser.hpp"
#include "experiment/entry_names.hpp"
#include "experiment/model_expansion.hpp"
#include "experiment/overrides.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"
#include "text/yaml_fields.hpp"

namespace melon::core {
namespace {

constexpr size_t max_seed = (size_t{1} << 53U) - 1;
constexpr size_t max_name_bytes = 200;
constexpr size_t max_dataset_count = 10'000;

const std::vector<std::string>& get_top_level_keys() {
  static const std::vector<std::string> keys{
      "name",       "seed",   "dataset", "datasets", "preprocess", "model",     "models",
      "evaluation", "tuning", "metrics", "save",     "compare_to", "time_limit"};
  return keys;
}

void validate_is_mapping(const YamlNode& document) {
  if (document.is_mapping()) return;
  throw InputError(document.location, "invalid-experiment"_code,
                   "expected a mapping with keys such as 'dataset: iris.csv' and 'model: svm'; "
                   "`melon init DATA` writes one for a data file" +
                       format_spelling_hint(document.text, {}));
}

bool is_valid_directory_name(const std::string& name) {
  return !name.empty() && name.size() <= max_name_bytes && name != "." && name != ".." &&
         !name.contains('/') && replace_control_characters(name) == name;
}

std::string read_name(const YamlNode* node, const fs::path& file, DiagnosticList& diagnostics) {
  if (node != nullptr && !is_valid_directory_name(node->text)) {
    report_invalid_value(
        *node,
        format_text("a name for the run directory, with no '/' and at most {} bytes",
                    max_name_bytes),
        diagnostics);
  }
  const std::string name = node != nullptr ? node->text : file.stem().string();
  return is_valid_directory_name(name) ? name : "experiment";
}

// Returns the entries under `key` or its plural: `dataset` or `datasets`, `model` or `models`.
std::span<const YamlNode> find_entries(const YamlNode& document, const std::string& key,
                                       const char* example, DiagnosticList& diagnostics) {
  const YamlNode* singular_node = document.find(key);
  const YamlNode* plural_node = document.find(key + "s");
  if (singular_node != nullptr && plural_node != nullptr) {
    diagnostics.add(plural_node->key_location, "conflicting-keys"_code,
                    format_text("set either '{0}' or '{0}s', not both", key));
  }
  const YamlNode* entries_node = plural_node != nullptr ? plural_node : singular_node;
  if (entries_node != nullptr && !get_items(*entries_node).empty()) return get_items(*entries_node);
  const auto is_misspelled_key = [&](const YamlNode& item) {
    return &item != entries_node && !format_spelling_hint(item.key, {key, key + "s"}).empty();
  };
  if (std::ranges::none_of(document.items, is_misspelled_key)) {
    diagnostics.add(entries_node != nullptr ? entries_node->key_location : document.location,
                    "missing-key"_code,
                    format_text("the experiment needs a {0}, as in '{0}: {1}'", key, example));
  }
  return {};
}

std::vector<DatasetSpec> read_datasets(std::span<const YamlNode> entries,
                                       const fs::path& base_directory,
                                       DiagnosticList& diagnostics) {
  std::vector<DatasetSpec> specs;
  std::vector<std::string> names;
  std::vector<bool> is_explicit_name;
  std::set<std::string> used_names;
  for (const YamlNode& entry : entries) {
    if (diagnostics.is_full()) break;
    const YamlNode* name = entry.find("name");
    for (DatasetSpec& spec : parse_dataset_specs(entry, base_directory, diagnostics)) {
      if (name != nullptr && !used_names.insert(spec.name).second) {
        diagnostics.add(name->location, "duplicate-name"_code,
                        "another dataset has the same name; give each dataset a unique 'name'");
        continue;
      }
      names.push_back(spec.name);
      is_explicit_name.push_back(name != nullptr);
      specs.push_back(std::move(spec));
    }
    if (specs.size() > max_dataset_count) {
      diagnostics.add(
          entry.location, "limit-exceeded"_code,
          format_text("an experiment may have at most {} datasets; split it", max_dataset_count));
      return {};
    }
  }
  make_names_unique(names, is_explicit_name);
  for (size_t i = 0; i < specs.size(); ++i) specs[i].name = names[i];
  return specs;
}

std::optional<Metric> read_metric(const YamlNode& node, DiagnosticList& diagnostics) {
  if (!read_choice(node, list_metric_names(), "metric", diagnostics)) return {};
  std::optional<Metric> metric = find_metric(node.text);
  if (metric) metric->location = node.location;
  return metric;
}

// `protocol` is nullopt if the `evaluation` key is invalid.
std::vector<Metric> read_metrics(const YamlNode& node, const std::optional<Protocol>& protocol,
                                 DiagnosticList& diagnostics) {
  const bool is_bias_variance = protocol && protocol->descriptor->decomposes_loss;
  std::vector<Metric> metrics;
  if (get_items(node).empty())
    report_invalid_value(node, "a list such as [accuracy, auc]", diagnostics);
  for (const YamlNode& item : read_distinct_items(node, diagnostics)) {
    const std::optional<Metric> metric = read_metric(item, diagnostics);
    if (!metric) continue;
    if (!protocol || metric->is_bias_variance_metric() == is_bias_variance) {
      metrics.push_back(*metric);
    } else if (is_bias_variance) {
      diagnostics.add(item.location, "metric-protocol-mismatch"_code,
                      "bias_variance supports only the metrics bias2, variance and loss");
    } else {
      diagnostics.add(item.location, "metric-protocol-mismatch"_code,
                      metric->name + " needs 'evaluation: bias_variance'");
    }
  }
  return metrics;
}

TuningSpec read_tuning(const YamlNode& node, DiagnosticList& diagnostics) {
  TuningSpec tuning{.location = node.location};
  if (!node.is_mapping())
    report_invalid_value(node, "a mapping such as {folds: 5, metric: auc}", diagnostics);
  check_known_keys(node, {"folds", "metric"}, "tuning", diagnostics);
  if (const YamlNode* fold_count = node.find("folds")) {
    tuning.fold_count =
        read_count(*fold_count, 2, max_task_count, diagnostics).value_or(tuning.fold_count);
  }
  if (const YamlNode* metric = node.find("metric"))
    tuning.metric = read_metric(*metric, diagnostics);
  if (tuning.metric && !tuning.metric->is_test_metric()) {
    diagnostics.add(
        tuning.metric->location, "invalid-tuning-metric"_code,
        tuning.metric->name +
            " does not score held-out rows, so it cannot choose among candidates; use a "
            "metric such as accuracy or rmse");
    tuning.metric.reset();
  }
  return tuning;
}

SaveOptions read_save_options(const YamlNode& node, DiagnosticList& diagnostics) {
  SaveOptions options;
  const std::array outputs{&options.predictions, &options.models, &options.stages};
  for (const YamlNode& item : read_distinct_items(node, diagnostics)) {
    const auto output =
        read_choice(item, {"predictions", "models", "stages"}, "output", diagnostics);
    if (output) *outputs[*output] = true;
  }
  return options;
}

std::optional<size_t> read_compare_to(const YamlNode& node, const Experiment& experiment,
                                      DiagnosticList& diagnostics) {
  std::vector<std::string> names;
  names.reserve(experiment.models.size());
  for (const ModelSpec& model : experiment.models) names.push_back(model.name);
  if (std::count(names.begin(), names.end(), node.text) > 0) {
    return read_choice(node, names, "model", diagnostics);
  }
  std::map<std::string, std::string> first_model_by_family;
  for (const ModelSpec& model : experiment.models)
    first_model_by_family.emplace(model.family, model.name);
  if (const auto first_model = first_model_by_family.find(node.text);
      first_model != first_model_by_family.end()) {
    diagnostics.add(
        node.location, "ambiguous-model"_code,
        format_text("{} is a sweep of several models; name one of them, such as \"{}\"",
                    node.format_for_message(), replace_control_characters(first_model->second)));
    return {};
  }
  for (const ModelFamily& family : experiment.families) {
    if (first_model_by_family.contains(family.name)) continue;
    if (node.text.starts_with(family.name)) return {};  // this family's errors are already reported
    names.push_back(family.name);
  }
  return read_choice(node, names, "model", diagnostics);
}

std::optional<double> read_time_limit(const YamlNode& node, DiagnosticList& diagnostics) {
  constexpr double max_seconds = 1e9;
  if (node.is_none()) return {};
  const double seconds = node.to_real().value_or(0);
  if (seconds > 0 && seconds <= max_seconds) return seconds;
  report_invalid_value(node, "a number of seconds (above 0 and at most 1e9) or none", diagnostics);
  return {};
}

}  // namespace

Experiment read_experiment(YamlNode document, const fs::path& file, const PluginRegistry& registry,
                           DiagnosticList& diagnostics) {
  validate_is_mapping(document);
  check_known_keys(document, get_top_level_keys(), "an experiment", diagnostics);
  Experiment experiment;
  experiment.name = read_name(document.find("name"), file, diagnostics);
  if (const YamlNode* seed = document.find("seed")) {
    experiment.seed = read_count(*seed, 0, max_seed, diagnostics).value_or(0);
  }
  experiment.datasets = read_datasets(find_entries(document, "dataset", "iris.csv", diagnostics),
                                      file.parent_path(), diagnostics);

  std::optional<Protocol> protocol = Protocol{};
  if (const YamlNode* evaluation = document.find("evaluation")) {
    protocol = experiment.protocol = read_protocol(*evaluation, diagnostics);
  }
  const YamlNode steps = document.extract_item("preprocess").value_or(YamlNode{});
  read_models(get_items(steps), find_entries(document, "model", "svm", diagnostics), registry,
              experiment, diagnostics);

  for (const YamlNode& item : document.items) {
    if (item.key == "tuning") experiment.tuning = read_tuning(item, diagnostics);
    if (item.key == "metrics") experiment.metrics = read_metrics(item, protocol, diagnostics);
    if (item.key == "save") experiment.save = read_save_options(item, diagnostics);
    if (item.key == "time_limit") experiment.time_limit = read_time_limit(item, diagnostics);
    if (item.key == "compare_to") {
      experiment.compare_to = read_compare_to(item, experiment, diagnostics);
    }
  }
  return experiment;
}

Experiment read_experiment(const fs::path& file, const std::vector<std::string>& overrides,
                           const PluginRegistry& registry, DiagnosticList& diagnostics) {
  YamlNode document = parse_yaml(read_file(file, max_yaml_bytes), file.string(), diagnostics);
  validate_is_mapping(document);
  for (const std::string& assignment : overrides) apply_override(document, assignment, diagnostics);
  return read_experiment(std::move(document), file, registry, diagnostics);
}

}  // namespace melon::core
