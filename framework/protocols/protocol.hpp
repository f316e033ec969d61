// The `evaluation` key: how rows are split into training and test rows. Each protocol is a row of
// the table in protocol_descriptor.cpp.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "input/core/dataset_spec.hpp"
#include "protocols/protocol_descriptor.hpp"

namespace melon::core {

inline constexpr size_t max_task_count = 10'000'000;

struct Protocol : ProtocolParameters {
  const ProtocolDescriptor* descriptor = &get_protocol_descriptor("kfold");
  SourceLocation location = {};

  std::string get_name() const { return descriptor->name; }
  // Example: "{type: kfold, folds: 10, repeats: 1, stratify: true}".
  std::string to_yaml() const;
  // Returns the protocol that tuning applies to the training rows of one split.
  Protocol make_inner_protocol(size_t inner_fold_count) const;
  // Returns the test of two models on one dataset, or null if there is no valid test.
  const PairedTest* select_paired_test() const;
  // True if the rows are related by group or by time, so a random subset is not a valid holdout.
  bool has_dependent_rows() const;
  // True if each model is trained on several fractions of each split's training rows.
  bool is_learning_curve() const { return !fractions.empty(); }
};

// Returns the protocol `name` with its default parameters.
Protocol make_protocol(std::string_view name);
// Returns the protocol of an experiment that has no `evaluation` key.
Protocol make_default_protocol(const DatasetSpec& dataset);

// Reads a protocol name, or a mapping of `type` (default: kfold) and parameters. Returns nullopt if
// it adds a diagnostic.
std::optional<Protocol> read_protocol(const YamlNode& node, DiagnosticList& diagnostics);

}  // namespace melon::core
