// To add an output, define a TaskOutput with the next unused bit_index, list it in
// make_output_request, and request it in select_outputs.
#include "run/storage/task_outputs.hpp"

#include "estimator/model_file.hpp"
#include "estimator/transform_cache.hpp"
#include "evaluation/dataset_evaluation.hpp"
#include "inspection/model_summarizer.hpp"

namespace melon::core {
namespace {

std::string compute_model_file(const FittedTask& task) {
  const Dataset& dataset = task.evaluation.get_dataset();
  return serialize_model_file(
      {task.fit.pipeline, dataset.target_name, dataset.classes, dataset.stored_read_options,
       encode_row_bitmap(gather_rows(dataset.row_numbers, task.split.training))},
      task.context);
}

std::string compute_model_summary(const FittedTask& task) {
  return summarize_model(task.fit.pipeline, task.evaluation.get_dataset(), task.split,
                         task.context);
}

}  // namespace

const TaskOutput model_file_output{
    .bit_index = 1,
    .requirements = {.predicts_new_rows = true, .described_member_count = SIZE_MAX},
    .compute = compute_model_file};

const TaskOutput model_summary_output{
    .bit_index = 2,
    .requirements = {.described_member_count = max_summarized_member_count},
    .compute = compute_model_summary};

OutputMask select_outputs(const DatasetEvaluation& evaluation, size_t split_index,
                          bool is_plotted) {
  OutputMask mask = evaluation.get_score_outputs();
  if (evaluation.get_experiment().save.models) mask |= model_file_output.get_mask();
  if (is_plotted && split_index == 0) mask |= model_summary_output.get_mask();
  return mask;
}

OutputRequest make_output_request(OutputMask mask) {
  OutputRequest request{mask};
  for (const TaskOutput* output : {&model_file_output, &model_summary_output}) {
    if ((mask & output->get_mask()) != 0) request.task_outputs.push_back(output);
  }
  return request;
}

}  // namespace melon::core
