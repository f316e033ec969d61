#include "run/fit.hpp"

#include <ranges>

#include "estimator/model_file.hpp"
#include "evaluation/split_runner.hpp"
#include "run/storage/task_outputs.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

// Reduces `items` to the one called `name`. Throws InputError unless exactly one item remains, so
// `name` may be omitted only if there is a single item.
template <class Named>
void select_by_name(std::vector<Named>& items, const std::optional<std::string>& name,
                    const char* kind, DiagnosticCode unknown_name_code) {
  const std::string option = format_text("--{}", kind);
  const auto names = items | std::views::transform(&Named::name) | std::ranges::to<std::vector>();
  if (name) std::erase_if(items, [&](const Named& item) { return item.name != *name; });
  if (items.size() == 1) return;
  if (!name) {
    throw InputError("missing-argument"_code,
                     format_text("the experiment has {} {}s, so {} is required{}", names.size(),
                                 kind, option, format_suggestion("", names)));
  }
  throw InputError({option}, unknown_name_code,
                   format_text("the experiment has no {} named '{}'{}", kind,
                               replace_control_characters(*name), format_suggestion(*name, names)));
}

void validate_output_path(const fs::path& output_path) {
  const fs::path directory = fs::absolute(output_path).parent_path();
  if (!fs::is_directory(directory)) {
    throw InputError({output_path.string()}, "unwritable-file"_code,
                     "the parent directory does not exist; create it, or pass another path to -o");
  }
  if (!fs::exists(output_path)) return;
  if (!fs::is_regular_file(output_path) ||
      (!fs::is_empty(output_path) && !is_model_file(output_path))) {
    throw InputError({output_path.string()}, "file-exists"_code,
                     "the path exists and is not a model file, so it is not overwritten; pass "
                     "another path to -o");
  }
}

}  // namespace

FitOutcome fit_and_save_model(const FitRequest& request, const PluginRegistry& registry,
                              const TaskOptions& task_options) {
  DiagnosticList diagnostics;
  Experiment experiment =
      read_experiment(request.experiment_path, request.overrides, registry, diagnostics);
  diagnostics.throw_if_not_empty();
  select_by_name(experiment.datasets, request.dataset_name, "dataset", "unknown-dataset"_code);
  // Without a location, 'tuning' is not reported as unused when it serves another model of the
  // file.
  if (std::ranges::any_of(experiment.models, &ModelSpec::is_tuned)) experiment.tuning.location = {};
  select_by_name(experiment.models, request.model_name, "model", "unknown-model"_code);
  validate_output_path(request.output_path);

  const DatasetEvaluation evaluation(experiment, experiment.datasets.front(), registry,
                                     DatasetEvaluation::Purpose::fitting);
  const ModelSpec& model = experiment.models.front();
  const TaskResult result = fit_on_all_rows(evaluation, 0, model_file_output, task_options);
  if (!result.error_message.empty()) throw Error(result.error_message);
  write_file(request.output_path, model_file_output.get_data(result));

  FitOutcome outcome{
      format_text("Fitted {} on {} rows of {}", model.name,
                  evaluation.get_dataset().training_rows.size(), evaluation.get_name()),
      evaluation.get_notices()};
  if (model.is_tuned) {
    outcome.summary += format_text(
        ", with {} (inner {} {:.4g})",
        format_parameter_values(model.candidates[result.selected_candidate].tuned_values),
        evaluation.get_tuning_metric().name, result.inner_scores[result.selected_candidate]);
  }
  outcome.summary += format_text(", and saved it as {}.", request.output_path.string());
  outcome.notices.append_range(result.notices);
  return outcome;
}

}  // namespace melon::core
