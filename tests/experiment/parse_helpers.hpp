// Parses experiment text as if the file were in the bundled data/ directory.
#pragma once

#include "experiment/experiment.hpp"
#include "experiment/overrides.hpp"
#include "support/diagnostics.hpp"
#include "support/fitting.hpp"
#include "support/paths.hpp"
#include "text/strings.hpp"

namespace melon::test {

// Throws InputError with all the diagnostics.
inline core::Experiment parse_experiment(const std::string& text,
                                         const std::vector<std::string>& overrides = {}) {
  core::DiagnosticList diagnostics;
  core::YamlNode document = core::parse_yaml(text, "e.yaml", diagnostics);
  for (const std::string& assignment : overrides) apply_override(document, assignment, diagnostics);
  core::Experiment experiment = read_experiment(std::move(document), get_source_path("data/e.yaml"),
                                                get_test_registry(), diagnostics);
  diagnostics.throw_if_not_empty();
  return experiment;
}

// Appends "dataset: iris.csv" to `text`.
inline core::Experiment parse_iris_experiment(const std::string& text,
                                              const std::vector<std::string>& overrides = {}) {
  return parse_experiment(text + "\ndataset: iris.csv", overrides);
}

// Checks that `text` is rejected with a diagnostic that has `code` and contains all of `parts`.
inline void check_diagnostic(const std::string& text, std::string_view code,
                             std::initializer_list<std::string_view> parts,
                             const std::vector<std::string>& overrides = {}) {
  BOOST_TEST_CONTEXT(text.substr(0, 200)) {
    BOOST_TEST(has_diagnostic(
        get_exception_message([&] { parse_iris_experiment(text, overrides); }), code, parts));
  }
}

inline std::string format_model_names(const core::Experiment& experiment) {
  std::vector<std::string> names;
  names.reserve(experiment.models.size());
  for (const core::ModelSpec& model : experiment.models) names.push_back(model.name);
  return core::join_strings(names, " ");
}

inline std::string get_model_yaml(const core::Experiment& experiment, size_t model_index = 0,
                                  size_t candidate_index = 0) {
  return experiment.models.at(model_index)
      .candidates.at(candidate_index)
      .model->to_yaml(MELON_CLASSIFICATION);
}

}  // namespace melon::test
