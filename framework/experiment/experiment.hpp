// An experiment file, parsed and validated as far as is possible without reading its datasets.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "input/core/dataset_spec.hpp"
#include "metrics/metric.hpp"
#include "plugin/pipeline.hpp"
#include "protocols/protocol.hpp"
#include "text/yaml.hpp"

namespace melon::core {

// (Parameter name, value) pairs: {"C", "10"}, {"base.max_depth", "2"}, {"pca.n_components", "5"}.
using ParameterValues = std::vector<std::pair<std::string, std::string>>;

// Example: "C=10, gamma=0.1".
std::string format_parameter_values(const ParameterValues& parameter_values,
                                    std::string_view separator = ", ");

// One pipeline configuration: the shared steps, then the model's own steps, then the model.
struct Candidate : Pipeline {
  ParameterValues tuned_values = {};
};

// One row of the results table. A sweep or a learning curve produces one ModelSpec per value.
struct ModelSpec {
  std::string name;    // "boosted[n_estimators=10]", "svm[fraction=0.2]"; unique
  std::string family;  // "boosted"
  ParameterValues swept_values = {};
  double training_fraction = 1;  // for learning_curve; `swept_values` then ends with "fraction"
  std::vector<Candidate> candidates;  // at least one
  bool is_tuned = false;
  SourceLocation location = {};
};

std::vector<const Candidate*> collect_candidates(const std::vector<const ModelSpec*>& models);

// An entry of `models` before grid expansion, with its ranges converted to lists.
struct ModelFamily {
  std::string name;
  std::vector<YamlNode> steps;  // excludes the shared steps
  YamlNode model;
};

struct SignLabelsSpec {
  SourceLocation location;
  std::vector<LocatedString> positive_classes = {};
};

struct TuningSpec {
  size_t fold_count = 5;
  std::optional<Metric> metric = {};  // default: the first metric that is_test_metric()
  SourceLocation location = {};
};

struct SaveOptions {
  bool predictions = false;
  bool models = false;
  bool stages = false;
};

struct Experiment {
  std::string name;  // valid as a directory name
  uint64_t seed = 0;
  std::vector<DatasetSpec> datasets;  // with unique names
  std::optional<SignLabelsSpec> sign_labels;
  std::vector<ModelSpec> models;
  std::optional<Protocol> protocol;  // default: test if the dataset has a test file, else kfold
  TuningSpec tuning;
  std::vector<Metric> metrics;  // empty: the default for the task type and the protocol
  SaveOptions save;
  std::optional<size_t> compare_to;  // an index into `models`
  std::optional<double> time_limit;
  // The entries that `models` was expanded from.
  std::vector<YamlNode> shared_steps;
  std::vector<ModelFamily> families;
};

// `overrides` are the "KEY=VALUE" arguments of --set. Adds every error to `diagnostics` and returns
// the valid datasets and models, so that those can still be validated against the data. Throws
// InputError only if the file cannot be read or is not a YAML mapping.
Experiment read_experiment(const fs::path& file, const std::vector<std::string>& overrides,
                           const PluginRegistry& registry, DiagnosticList& diagnostics);

// Overload for a `document` already parsed. `file` gives the default name and the base directory.
Experiment read_experiment(YamlNode document, const fs::path& file, const PluginRegistry& registry,
                           DiagnosticList& diagnostics);

}  // namespace melon::core
