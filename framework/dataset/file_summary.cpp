#include "dataset/file_summary.hpp"

#include <algorithm>
#include <cmath>

#include "dataset/resolved_settings.hpp"
#include "input/inference/class_labels.hpp"
#include "system/memory.hpp"

namespace melon::core {
namespace {

const char* get_role_name(ColumnRole role) {
  if (role == ColumnRole::feature) return "feature";
  if (role == ColumnRole::target) return "target";
  return role == ColumnRole::weight ? "weight" : "ignored";
}

void summarize_numbers(std::span<const double> cells, ColumnSummary& summary) {
  const auto value_count = static_cast<double>(cells.size() - summary.missing_count);
  if (value_count == 0) return;
  const double inverse_count = 1 / value_count;
  double mean = 0;
  double minimum = HUGE_VAL;
  double maximum = -HUGE_VAL;
  for (const double cell : cells) {
    if (std::isnan(cell)) continue;
    mean += cell * inverse_count;
    minimum = std::min(minimum, cell);
    maximum = std::max(maximum, cell);
  }
  summary.mean = std::clamp(mean, minimum, maximum);
  summary.minimum = minimum;
  summary.maximum = maximum;
}

ColumnSummary summarize_column(const FileColumn& column, const ColumnPlan& plan, bool is_date,
                               ParsedColumn& values) {
  ColumnSummary summary{column.name, values.is_categorical ? "categorical" : "numeric",
                        get_role_name(plan.role)};
  summary.exclusion_reason = plan.exclusion_reason;
  summary.missing_count = std::ranges::count_if(values.cells, is_missing);
  if (is_date && plan.role != ColumnRole::target) {
    summary.kind = "date";
  } else if (values.is_categorical) {
    summary.categories = std::move(values.categories);
    summary.category_counts =
        sort_categories(summary.categories, values.cells,
                        column.declared_type == FileColumn::DeclaredType::nominal);
  } else {
    summarize_numbers(values.cells, summary);
  }
  return summary;
}

}  // namespace

FileSummary describe_file(const DatasetSpec& spec) {
  DataSource source(spec.path, spec.file, nullptr);
  source.scan_file(source.layout.get_cells_per_row());
  const FileLayout& layout = source.layout;
  const Buffer cells(source.row_count * layout.columns.size() * sizeof(double));
  std::vector<double*> column_buffers;
  column_buffers.reserve(layout.columns.size());
  for (size_t j = 0; j < layout.columns.size(); ++j) {
    column_buffers.push_back(cells.get_data<double>() + j * source.row_count);
  }
  InferredSchema schema =
      infer_schema(source, spec, plan_columns(layout, spec, {}), column_buffers, false);

  FileSummary summary;
  summary.resolved_spec = resolve_dataset_spec(spec, source, schema, true);
  summary.has_header = layout.has_header;
  summary.row_count = source.row_count;
  summary.target = schema.plan.target;
  summary.task_type = schema.task_type;
  summary.notices = std::move(schema.notices);
  summary.errors = std::move(schema.errors);
  summary.columns.resize(column_buffers.size());
  for_each_column(source, column_buffers.size(), [&](size_t j) {
    summary.columns[j] = summarize_column(layout.columns[j], schema.plan.columns[j],
                                          schema.is_date[j], schema.columns[j]);
  });
  return summary;
}

}  // namespace melon::core
