#include "inspection/model_summarizer.hpp"

#include <algorithm>

#include "inspection/decision_surface.hpp"
#include "inspection/description_parser.hpp"

namespace melon::core {
namespace {

using namespace reporting;

constexpr int64_t max_description_bytes = 2'000'000;
constexpr size_t max_sampled_row_count = 500;
constexpr size_t max_sampled_cell_count = 500'000;

// Takes every stride-th row of each class, so that rare classes are included.
TrainingSample sample_training_rows(const FittedPipeline& pipeline, const Dataset& dataset,
                                    const Split& split) {
  const size_t column_count =
      std::max({pipeline.input_schema->get_columns().size(),
                pipeline.get_model_input_schema()->get_columns().size(), size_t{1}});
  const size_t requested_row_count =
      std::clamp<size_t>(max_sampled_cell_count / column_count, 20, max_sampled_row_count);
  const size_t stride = (split.training.size() + requested_row_count - 1) / requested_row_count;
  std::vector<size_t> seen_counts(std::max<size_t>(1, dataset.classes.size()));
  TrainingSample sample{
      .pipeline = &pipeline, .dataset = &dataset, .total_row_count = split.training.size()};
  for (size_t i = 0; i < split.training.size(); ++i) {
    const RowIndex row = split.training[i];
    const size_t class_index =
        dataset.classes.empty() ? 0 : static_cast<size_t>(dataset.targets[row]);
    if (seen_counts[class_index]++ % stride != 0) continue;
    sample.training_indices.push_back(i);
    sample.rows.push_back(row);
  }
  return sample;
}

void fill_model_summary(ModelSummary& summary, const TrainingSample& sample,
                        const CallContext& context) {
  const FittedPipeline& pipeline = *sample.pipeline;
  for (const FittedStep& step : pipeline.steps) {
    if (!step.is_inserted) summary.step_names.push_back(step.model.get_plugin().name);
  }
  const DataTable model_input = pipeline.transform(sample.make_input_table(), context);
  const DescriptionScope scope(model_input.get_schema()->get_columns(), sample.dataset->classes);
  const SurfaceAnnotations annotations =
      summarize_description(parse_model_description(pipeline.model.describe(context), scope), scope,
                            model_input.get_view(), *sample.dataset, summary);
  summary.decision_surface = compute_decision_surface(sample, model_input, annotations, context);
}

}  // namespace

std::string summarize_model(const FittedPipeline& pipeline, const Dataset& dataset,
                            const Split& split, const CallContext& context) {
  std::atomic<int64_t> remaining_bytes = max_description_bytes;
  // Warnings about synthetic rows must not be reported as warnings of the task.
  CallContext silent_context = context;
  silent_context.training_log = nullptr;
  silent_context.description_budget_bytes = &remaining_bytes;
  ModelSummary summary;
  try {
    fill_model_summary(summary, sample_training_rows(pipeline, dataset, split), silent_context);
  } catch (const DescriptionError& error) {
    summary.notice =
        std::string("some figures are omitted: invalid describe/1 object: ") + error.what();
  } catch (const std::exception& error) {
    summary.notice = std::string("some figures are omitted: ") + error.what();
  }
  return serialize_model_summary(summary);
}

}  // namespace melon::core
