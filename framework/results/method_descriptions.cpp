#include "results/method_descriptions.hpp"

#include <algorithm>

#include "text/format.hpp"
#include "text/number_formatting.hpp"
#include "text/phrases.hpp"
#include "text/strings.hpp"

namespace melon::core::reporting {
namespace {

std::string describe_splits(const DatasetEvaluation& evaluation) {
  using Kind = Protocol::Kind;
  const Protocol& protocol = evaluation.get_protocol();
  const bool is_stratified = protocol.stratify && !evaluation.get_dataset().classes.empty();
  std::string kfold_text = format_text("{}{}-fold cross-validation",
                                       is_stratified ? "stratified " : "", protocol.fold_count);
  const std::string test_fraction_text =
      format_significant(100 * protocol.test_fraction) + "% of the rows";
  switch (protocol.kind) {
    case Kind::test:
      return "a separate test set";
    case Kind::kfold:
      return kfold_text;
    case Kind::holdout:
      return format_text("a {}hold-out of {}", is_stratified ? "stratified " : "",
                         test_fraction_text);
    case Kind::loo:
      return "leave-one-out cross-validation";
    case Kind::bootstrap:
      return "the rows that a bootstrap sample leaves out";
    case Kind::predefined:
      return format_count(evaluation.get_splitter().get_split_count(), "predefined fold");
    case Kind::forward:
      return format_count(protocol.fold_count, "forward fold") +
             ", each trained on the rows before it";
    case Kind::train:
      return "the training rows themselves";
    case Kind::validation:
      return "the validation rows";
    case Kind::learning_curve:
      return kfold_text + ", trained on growing fractions of each split";
    case Kind::bias_variance:
      return format_text("a hold-out of {}, trained on a bootstrap sample of the rest",
                         test_fraction_text);
  }
  return protocol.get_name();
}

std::string describe_child(const std::vector<const Pipeline*>& variants, uint32_t task_type);

// `variants` holds the estimator of each candidate at one pipeline position. A parameter that
// differs between them is listed with all its values.
std::string describe_estimator(const std::vector<const Estimator*>& variants, uint32_t task_type) {
  const Plugin& plugin = variants.front()->get_plugin();
  std::vector<std::string> parameters;
  for (size_t p = 0; p < plugin.parameters.size(); ++p) {
    std::vector<std::string> values;
    std::vector<const Pipeline*> children;
    for (const Estimator* variant : variants) {
      if (&variant->get_plugin() != &plugin || !variant->is_parameter_applicable(p, task_type))
        continue;
      const ParameterValue& setting = variant->get_parameter_values()[p];
      if (setting.child) {
        children.push_back(setting.child.get());
      } else if (std::find(values.begin(), values.end(), setting.text) == values.end()) {
        values.push_back(setting.text);
      }
    }
    if (!children.empty()) values = {describe_child(children, task_type)};
    if (values.empty()) continue;
    parameters.push_back(format_text(
        "{} {}", plugin.parameters[p].name,
        values.size() > 1 ? "tuned over " + format_list(values, 12) : "= " + values.front()));
  }
  return parameters.empty() ? plugin.name
                            : plugin.name + " (" + join_strings(parameters, "; ") + ")";
}

// Describes the estimator at `index` of list_estimators() in the variants that have one there.
std::string describe_position(const std::vector<const Pipeline*>& variants, size_t index,
                              uint32_t task_type) {
  const size_t step_count = variants.front()->steps.size();
  std::vector<const Estimator*> estimators;
  for (const Pipeline* variant : variants) {
    if (variant->steps.size() == step_count)
      estimators.push_back(variant->list_estimators()[index]);
  }
  return describe_estimator(estimators, index < step_count ? uint32_t{MELON_TRANSFORM} : task_type);
}

std::string describe_child(const std::vector<const Pipeline*>& variants, uint32_t task_type) {
  std::vector<std::string> parts;
  for (size_t index = 0; index <= variants.front()->steps.size(); ++index)
    parts.push_back(describe_position(variants, index, task_type));
  return join_strings(parts, " → ");
}

}  // namespace

std::string describe_protocol(const DatasetEvaluation& evaluation) {
  const Protocol& protocol = evaluation.get_protocol();
  std::string text = describe_splits(evaluation);
  if (protocol.group) text += ", grouped by " + protocol.group->text;
  if (protocol.order) text += ", in the order of " + protocol.order->text;
  const size_t repeat_count =
      evaluation.get_splitter().get_split_count() / evaluation.get_splitter().get_fold_count();
  return repeat_count > 1 ? text + ", repeated " + format_count(repeat_count, "time") : text;
}

std::string describe_pipeline(const DatasetEvaluation& evaluation, size_t model_index) {
  const std::vector<Candidate>& candidates =
      evaluation.get_experiment().models[model_index].candidates;
  std::vector<const Pipeline*> variants;
  variants.reserve(candidates.size());
  for (const Candidate& candidate : candidates) variants.push_back(&candidate);
  const Dataset& dataset = evaluation.get_dataset();
  std::vector<std::string> parts;
  for (const auto& [plugin_name, index] : plan_pipeline(
           candidates.front(), dataset.features.get_schema()->has_categorical_columns())) {
    parts.push_back(index ? describe_position(variants, *index, dataset.task_type) : plugin_name);
  }
  return join_strings(parts, " → ");
}

}  // namespace melon::core::reporting
