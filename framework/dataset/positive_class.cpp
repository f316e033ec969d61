#include "dataset/positive_class.hpp"

#include "input/inference/class_labels.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

size_t find_requested_positive_class(const LocatedString& requested_label, const Dataset& dataset) {
  if (dataset.task_type == MELON_REGRESSION) {
    throw InputError(requested_label.location, "conflicting-keys"_code,
                     "`positive` requires classification, but the task is regression; remove it, "
                     "or set `task: classification`");
  }
  const std::optional<size_t> class_index = find_class(dataset.classes, requested_label.text);
  if (!class_index) {
    throw InputError(
        requested_label.location, "unknown-class"_code,
        "unknown class " + quote_text(requested_label.text) +
            replace_control_characters(format_suggestion(requested_label.text, dataset.classes)));
  }
  if (dataset.classes.size() > 2) {
    throw InputError(
        requested_label.location, "conflicting-keys"_code,
        format_text("`positive` requires 2 classes, but the target has {}; for one class against "
                    "the rest, use the sign_labels step and its `positive` parameter",
                    dataset.classes.size()));
  }
  return *class_index;
}

size_t choose_default_positive_class(Dataset& dataset) {
  for (const char* default_label : {"1", "true", "yes", "是", "好瓜"}) {
    if (const std::optional<size_t> class_index = find_class(dataset.classes, default_label))
      return *class_index;
  }
  size_t second_class_count = 0;
  for (const RowIndex row : dataset.training_rows)
    second_class_count += dataset.targets[row] == 1 ? 1 : 0;
  const size_t minority_class = 2 * second_class_count <= dataset.training_rows.size() ? 1 : 0;
  dataset.notices.push_back(format_text("the positive class is {}, the {} (positive)",
                                        quote_text(dataset.classes[minority_class]),
                                        2 * second_class_count == dataset.training_rows.size()
                                            ? "second of two equally frequent classes"
                                            : "minority class"));
  return minority_class;
}

}  // namespace

void resolve_positive_class(const std::optional<LocatedString>& requested_class, Dataset& dataset) {
  if (requested_class) {
    dataset.positive_class = find_requested_positive_class(*requested_class, dataset);
  } else if (dataset.classes.size() == 2) {
    dataset.positive_class = choose_default_positive_class(dataset);
  }
}

}  // namespace melon::core
