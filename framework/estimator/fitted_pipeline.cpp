#include "estimator/fitted_pipeline.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "system/floating_point.hpp"
#include "system/parallel.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

Model load_model(LoadArchive& archive, const CallContext& context) {
  uint64_t byte_count = 0;
  archive(byte_count);
  return Model::load(archive.take(byte_count), context);
}

SchemaPtr load_schema(LoadArchive& archive) {
  std::vector<Column> columns;
  archive(columns);
  require_intact(!columns.empty());
  for (const Column& column : columns)
    require_intact(column.categorical || column.categories.empty());
  return make_schema(std::move(columns));
}

}  // namespace

DataTable apply_step(const FittedStep& step, DataTable& table, bool may_overwrite,
                     const CallContext& context) {
  if (may_overwrite && step.supports_in_place && step.output_schema == table.get_schema()) {
    step.model.transform(table.get_view(), table.get_cells(), context);
    table.clear_cache();
    return std::exchange(table, DataTable(table.get_schema(), 0));
  }
  DataTable output(step.output_schema, table.get_row_count());
  step.model.transform(table.get_view(), output.get_cells(), context);
  if (may_overwrite) table = DataTable(table.get_schema(), 0);
  return output;
}

DataTable FittedPipeline::transform(DataTable table, const CallContext& context) const {
  for (const FittedStep& step : steps) table = apply_step(step, table, true, context);
  return table;
}

Predictions FittedPipeline::predict(DataTable table, const CallContext& context) const {
  return core::predict(model, transform(std::move(table), context).get_view(), context);
}

void FittedPipeline::save(SaveArchive& archive, const CallContext& context) const {
  archive(input_schema->get_columns(), uint64_t{steps.size()});
  for (const FittedStep& step : steps)
    archive(step.model.save(context), step.yaml, step.is_inserted, step.supports_in_place);
  archive(model.save(context), yaml);
}

FittedPipeline FittedPipeline::load(LoadArchive& archive, const CallContext& context) {
  const SchemaPtr input_schema = load_schema(archive);
  SchemaPtr schema = input_schema;
  uint64_t step_count = 0;
  archive(step_count);
  std::vector<FittedStep> steps;
  while (steps.size() < step_count) {
    FittedStep step{load_model(archive, context), {}, false, false, {}};
    archive(step.yaml, step.is_inserted, step.supports_in_place);
    require_intact(step.model.get_problem().job == MELON_TRANSFORM &&
                   step.model.get_problem().columns == schema->get_columns().size());
    // The output schema comes from the plugin, not the file, so that the output buffer always
    // matches what the step writes.
    schema = step.output_schema = step.model.compute_output_schema(DataTable(schema, 0));
    steps.push_back(std::move(step));
  }
  FittedPipeline pipeline{input_schema, std::move(steps), load_model(archive, context), {}};
  archive(pipeline.yaml);
  require_intact(pipeline.model.get_problem().job != MELON_TRANSFORM &&
                 pipeline.model.get_problem().columns == schema->get_columns().size());
  return pipeline;
}

Predictions predict(const Model& model, Table table, const CallContext& context) {
  Predictions predictions{std::vector<double>(table.rows()),
                          std::vector<double>(table.rows() * model.get_problem().classes),
                          model.has_probabilities()};
  model.predict(table, {predictions.values, predictions.scores}, context);
  return predictions;
}

bool scan_for_missing_values(Table table, const std::string& producer_name) {
  constexpr size_t block_size = 1U << 18U;
  std::atomic<bool> has_missing_values = false;
  parallel_for_blocks(table.rows() * table.columns(), block_size, [&](size_t begin, size_t end) {
    const std::span<const double> cells(table.cells() + begin, end - begin);
    if (are_all_finite(cells)) return;
    has_missing_values = true;
    const auto infinite =
        std::find_if(cells.begin(), cells.end(), [](double x) { return std::isinf(x); });
    if (infinite == cells.end()) return;
    throw Error(format_text(
        "{}: its output has an infinite value in column '{}'; scale the columns first",
        producer_name, table.name((begin + (infinite - cells.begin())) / table.rows())));
  });
  return has_missing_values;
}

}  // namespace melon::core
