#include "authoring/check_datasets.hpp"

#include <cmath>
#include <cstring>

#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

constexpr size_t category_count = 3;

void validate_transform_output(const ModelOutput& output, const Schema& schema) {
  for (size_t j = 0; j < output.get_column_count(); ++j) {
    const Column& column = schema.get_columns()[j];
    for (size_t i = 0; i < output.row_count; ++i) {
      const double cell = output(i, j);
      if (std::isinf(cell)) {
        throw Error(
            format_text("transform left a cell of '{}' unwritten or infinite; write every cell, "
                        "using NaN for a missing value",
                        column.name));
      }
      const bool is_code = cell >= 0 && cell < static_cast<double>(column.categories.size()) &&
                           cell == std::floor(cell);
      if (column.categorical && !is_code && !std::isnan(cell)) {
        throw Error(
            format_text("transform wrote {} in the categorical column '{}'; write only valid "
                        "category codes, or declare the column as numeric in output_columns",
                        format_number(cell), column.name));
      }
    }
  }
}

}  // namespace

std::vector<CheckConfiguration> list_check_configurations(const EstimatorPtr& estimator,
                                                          const PluginRegistry& registry) {
  std::vector<CheckConfiguration> configurations;
  const auto add_configuration = [&](uint32_t task_type, size_t class_count, const char* label) {
    if (estimator->has_capability(task_type))
      configurations.push_back({estimator, &registry, task_type, class_count, label});
  };
  add_configuration(MELON_CLASSIFICATION, 2, "with 2 classes");
  add_configuration(MELON_CLASSIFICATION, 3, "with 3 classes");
  add_configuration(MELON_REGRESSION, 0, "in regression");
  add_configuration(MELON_TRANSFORM, 3, "as a step");
  return configurations;
}

CheckDataset CheckDataset::select_subset(std::span<const RowIndex> row_indices) const {
  return {select_rows(table.get_view(), row_indices, table.get_schema()),
          gather_rows(targets, row_indices), gather_rows(weights, row_indices)};
}

CheckDataset CheckDataset::select_columns(const std::vector<size_t>& column_indices) const {
  std::vector<Column> columns;
  columns.reserve(column_indices.size());
  for (const size_t j : column_indices) columns.push_back(table.get_schema()->get_columns()[j]);
  DataTable subset(make_schema(std::move(columns)), table.get_row_count());
  for (size_t j = 0; j < column_indices.size(); ++j) {
    std::ranges::copy(table.get_view().column(column_indices[j]), subset.get_column(j).begin());
  }
  return {std::move(subset), targets, weights};
}

CheckDataset make_synthetic_dataset(const CheckConfiguration& configuration, size_t row_count,
                                    uint64_t seed) {
  std::vector<Column> columns(numeric_column_count);
  for (size_t j = 0; j < numeric_column_count; ++j) columns[j].name = format_text("x{}", j + 1);
  if (configuration.estimator->has_capability(MELON_CATEGORICAL))
    columns.push_back({"kind", true, {"a", "b", "c"}});
  CheckDataset dataset{DataTable(make_schema(std::move(columns)), row_count),
                       std::vector<double>(row_count)};
  DataTable& table = dataset.table;

  Random random(seed);
  for (size_t i = 0; i < row_count; ++i) {
    // All values are non-negative, which some methods require.
    for (size_t j = 0; j < table.get_column_count(); ++j) {
      table.get_column(j)[i] = j < numeric_column_count
                                   ? random.uniform()
                                   : static_cast<double>(random.below(category_count));
    }
    if (configuration.class_count > 0) {
      dataset.targets[i] = static_cast<double>(i % configuration.class_count);
      table.get_column(i % configuration.class_count)[i] += 2;
    } else {
      table.get_column(0)[i] *= 3;
      dataset.targets[i] = table.get_column(0)[i] - table.get_column(1)[i] + 0.1 * random.normal();
    }
    // Missing values occur only in the columns that are independent of the target.
    for (size_t j = numeric_column_count - 1; j < table.get_column_count(); ++j) {
      if (configuration.estimator->has_capability(MELON_MISSING) && random.below(8) == 0)
        table.get_column(j)[i] = NAN;
    }
  }
  return dataset;
}

Model fit_on_dataset(const CheckConfiguration& configuration, const CheckDataset& dataset,
                     const CallContext& call, const CheckDataset* validation) {
  const size_t positive_class = configuration.class_count == 2 ? 1 : 0;
  Training training{dataset.get_rows(),
                    {configuration.task_type, dataset.table.get_column_count(),
                     configuration.class_count, positive_class}};
  if (validation != nullptr) training.validation = validation->get_rows();
  training.will_describe = true;
  return Model::fit(*configuration.estimator, training, call);
}

ModelOutput compute_model_output(const Model& model, const DataTable& table,
                                 const CallContext& call) {
  ModelOutput output{table.get_row_count(), {}};
  if (model.get_problem().job == MELON_TRANSFORM) {
    const SchemaPtr schema = model.compute_output_schema(table);
    output.cells.assign(table.get_row_count() * schema->get_columns().size(), INFINITY);
    model.transform(table.get_view(), output.cells.data(), call);
    validate_transform_output(output, *schema);
  } else {
    output.cells.assign(table.get_row_count() * (1 + model.get_problem().classes), NAN);
    const std::span<double> buffer = output.cells;
    model.predict(table.get_view(),
                  {buffer.first(table.get_row_count()), buffer.subspan(table.get_row_count())},
                  call);
  }
  return output;
}

CheckDataset make_training_dataset(const CheckConfiguration& configuration) {
  return make_synthetic_dataset(configuration, default_row_count, 1);
}
CheckDataset make_test_dataset(const CheckConfiguration& configuration) {
  return make_synthetic_dataset(configuration, default_row_count / 2, 2);
}

Model fit_default_model(const CheckConfiguration& configuration) {
  return fit_on_dataset(configuration, make_training_dataset(configuration),
                        configuration.make_call_context());
}

ModelOutput compute_test_output(const CheckConfiguration& configuration, const Model& model) {
  return compute_model_output(model, make_test_dataset(configuration).table,
                              configuration.make_call_context());
}

bool are_bitwise_equal(std::span<const double> a, std::span<const double> b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size_bytes()) == 0);
}

bool are_nearly_equal(double a, double b) {
  constexpr double tolerance = 1e-6;
  return (std::isnan(a) && std::isnan(b)) ||
         std::abs(a - b) <= tolerance * (1 + std::max(std::abs(a), std::abs(b)));
}

}  // namespace melon::core
