// Everything that differs between protocols. Code outside this directory depends on the fields of
// ProtocolDescriptor, never on a protocol's name.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/significance.hpp"
#include "text/diagnostics.hpp"

namespace melon::core {

class Splitter;
struct SplitMethod;

// The values of the keys of `evaluation`. A protocol ignores the fields whose keys it does not
// accept.
struct ProtocolParameters {
  size_t fold_count = 10;
  size_t repeat_count = 1;
  bool stratify = true;
  double test_fraction = 0.3;
  std::optional<LocatedString> group = {};  // also the `column` of `predefined`
  std::optional<LocatedString> order = {};
  std::vector<double> fractions = {};
};

// The rows that a protocol scores.
enum class ScoredRows {
  resampled,  // training rows that each split holds out
  test_file,
  validation,
  training,  // the rows that the model was fitted on, so every score is optimistic
};

struct RequiredKey {
  std::string name;
  std::string description;  // completes the message for a missing key
};

struct ProtocolDescriptor {
  std::string name;

  // The accepted keys other than `type`. Task keys depend on their order.
  std::vector<std::string> keys = {};
  std::optional<RequiredKey> required_key = {};
  ProtocolParameters defaults = {};
  size_t min_fold_count = 2;
  size_t min_repeat_count = 1;

  const SplitMethod* split_method = nullptr;
  ScoredRows scored_rows = ScoredRows::resampled;
  bool is_time_ordered = false;  // every training row precedes the test rows

  std::string inner_protocol_name = "kfold";  // for tuning
  bool inner_protocol_keeps_group = true;

  // Each metric is computed once, on the predictions of all splits.
  bool pools_predictions = false;
  // All splits have the same test rows, and only the bias-variance metrics are accepted.
  bool decomposes_loss = false;
  std::vector<std::string> default_metric_names = {};  // empty: the task type's default metric

  bool compares_models = true;  // false: neither significance tests nor verdicts
  // Selects the test of two models on one dataset. Null if there is no valid test.
  const PairedTest* (*select_paired_test)(const ProtocolParameters&) = nullptr;

  // Returns a noun phrase for the scored rows, such as "stratified 10-fold cross-validation".
  std::string (*describe_splits)(const Splitter&) = nullptr;
};

std::span<const ProtocolDescriptor> get_protocol_descriptors();
// Throws std::invalid_argument if there is no protocol `name`.
const ProtocolDescriptor& get_protocol_descriptor(std::string_view name);

}  // namespace melon::core
