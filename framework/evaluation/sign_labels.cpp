#include "evaluation/sign_labels.hpp"

#include "input/inference/class_labels.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {

void apply_sign_labels(const SignLabelsSpec& step, const std::string& dataset_name,
                       Dataset& dataset) {
  if (dataset.task_type != MELON_CLASSIFICATION) {
    throw InputError(step.location, "task-type-mismatch"_code,
                     format_text("sign_labels requires classification, but dataset '{}' is a "
                                 "regression task; set 'task: classification' in the dataset",
                                 dataset_name));
  }
  const std::vector<std::string> classes = dataset.classes;
  if (step.positive_classes.empty()) {
    if (classes.size() <= 2) return;
    throw InputError(
        step.location, "missing-key"_code,
        format_text("dataset '{}' has {} classes, so sign_labels requires the key 'positive', as "
                    "in {{type: sign_labels, positive: {}}}",
                    dataset_name, classes.size(), format_yaml_scalar(classes.front())));
  }

  std::vector<char> is_positive(classes.size());
  for (const LocatedString& label : step.positive_classes) {
    const std::optional<size_t> k = find_class(classes, label.text);
    if (!k) {
      throw InputError(label.location, "unknown-class"_code,
                       format_text("dataset '{}' has no class '{}'{}", dataset_name,
                                   replace_control_characters(label.text),
                                   format_suggestion(label.text, classes)));
    }
    is_positive[*k] = 1;
  }
  std::vector<std::string> positive_names;
  for (size_t k = 0; k < classes.size(); ++k) {
    if (is_positive[k] != 0) positive_names.push_back(classes[k]);
  }
  if (positive_names.size() == classes.size()) {
    throw InputError(
        step.location, "invalid-value"_code,
        format_text("'positive' lists every class of dataset '{}'; remove at least one class",
                    dataset_name));
  }

  // The group that contains the first class gets code 0, because ties resolve to the lower class
  // code.
  dataset.positive_class = is_positive.front() != 0 ? 0 : 1;
  if (classes.size() > 2) {
    const std::string positive_name = join_strings(positive_names, "|");
    dataset.classes.assign(2, positive_name == "rest" ? "others" : "rest");
    dataset.classes[dataset.positive_class] = positive_name;
    for (double& target : dataset.targets) {
      target = is_positive[static_cast<size_t>(target)] == is_positive.front() ? 0 : 1;
    }
  }
  dataset.hash = dataset.hash.combine({is_positive.data(), is_positive.size()});
}

}  // namespace melon::core
