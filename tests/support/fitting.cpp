#include "support/fitting.hpp"

#include <algorithm>
#include <cmath>
#include <melon/random.hpp>

#include "plugin/estimator_parser.hpp"
#include "support/paths.hpp"
#include "text/strings.hpp"

namespace melon::test {
namespace {

core::Model fit_model(const std::string& yaml, const TestDataset& dataset,
                      const FitOptions& options, const core::CallContext& call) {
  uint32_t task_type = dataset.class_count > 0 ? MELON_CLASSIFICATION : MELON_REGRESSION;
  if (options.is_transform) task_type = MELON_TRANSFORM;
  const core::EstimatorPtr estimator = core::parse_estimator(yaml, get_test_registry());
  if (const auto unused_parameters = estimator->find_unused_parameters(task_type);
      !unused_parameters.empty())
    throw core::InputError(unused_parameters);
  Training training{dataset.get_rows(),
                    {task_type, dataset.table->get_column_count(), dataset.class_count,
                     dataset.class_count == 2 ? 1U : 0U}};
  if (options.validation != nullptr) training.validation = options.validation->get_rows();
  training.will_describe = true;
  return core::Model::fit(*estimator, training, call);
}

// Parses column `j` as numbers, or else as category codes in order of first appearance.
std::vector<double> encode_column(const std::vector<std::vector<std::string>>& lines, size_t j,
                                  Column& column) {
  column = {lines[0][j]};
  column.categorical = std::any_of(lines.begin() + 1, lines.end(), [&](const auto& cells) {
    return !cells[j].empty() && !core::parse_number(cells[j]);
  });
  std::vector<double> values;
  for (size_t i = 1; i < lines.size(); ++i) {
    const std::string& cell = lines[i][j];
    if (!column.categorical || cell.empty()) {
      values.push_back(core::parse_number(cell).value_or(NAN));
      continue;
    }
    auto& names = column.categories;
    if (!std::ranges::contains(names, cell)) names.push_back(cell);
    values.push_back(static_cast<double>(std::ranges::find(names, cell) - names.begin()));
  }
  return values;
}

}  // namespace

TestDataset TestDataset::select_subset(const std::vector<core::RowIndex>& row_indices) const {
  return {std::make_shared<core::DataTable>(
              core::select_rows(get_table_view(), row_indices, table->get_schema())),
          core::gather_rows(targets, row_indices), core::gather_rows(weights, row_indices),
          class_count, class_names};
}

TestDataset make_regression_dataset(const Matrix& x, std::vector<double> targets,
                                    const std::vector<size_t>& category_counts) {
  std::vector<Column> columns(x.front().size());
  for (size_t j = 0; j < columns.size(); ++j) {
    columns[j].name = "x" + std::to_string(j + 1);
    for (size_t c = 0; j < category_counts.size() && c < category_counts[j]; ++c) {
      columns[j].categories.push_back("c" + std::to_string(c));
    }
    columns[j].categorical = !columns[j].categories.empty();
  }
  auto table = std::make_shared<core::DataTable>(core::make_schema(std::move(columns)), x.size());
  for (size_t j = 0; j < table->get_column_count(); ++j) {
    double* column = table->get_column(j).data();
    for (size_t i = 0; i < x.size(); ++i) column[i] = x[i][j];
  }
  return {std::move(table), std::move(targets)};
}

TestDataset make_classification_dataset(const Matrix& x, std::vector<double> labels,
                                        const std::vector<size_t>& category_counts) {
  TestDataset dataset = make_regression_dataset(x, std::move(labels), category_counts);
  dataset.class_count = static_cast<size_t>(std::ranges::max(dataset.targets)) + 1;
  return dataset;
}

TestDataset make_blobs(size_t row_count, size_t column_count, size_t class_count,
                       double center_stddev, uint64_t seed) {
  Random random(seed);
  std::vector<double> centers(class_count * column_count);
  for (double& center : centers) center = center_stddev * random.normal();
  Matrix x(row_count, std::vector<double>(column_count));
  std::vector<double> labels(row_count);
  for (size_t i = 0; i < row_count; ++i) {
    labels[i] = static_cast<double>(i % class_count);
    for (size_t j = 0; j < column_count; ++j)
      x[i][j] = centers[i % class_count * column_count + j] + random.normal();
  }
  return make_classification_dataset(x, std::move(labels));
}

TestDataset load_bundled_dataset(const std::string& file,
                                 const std::vector<std::string>& features) {
  std::vector<std::vector<std::string>> lines;
  for (const std::string& line :
       core::split_string(core::read_file(get_source_path("data") / file), '\n')) {
    if (!line.empty()) lines.push_back(core::split_string(line, ','));
  }
  const std::vector<std::string>& header = lines.front();
  std::vector<Column> columns;
  std::vector<double> cells;
  for (const std::string& name :
       features.empty() ? std::vector(header.begin(), header.end() - 1) : features) {
    const size_t j = std::ranges::find(header, name) - header.begin();
    if (j == header.size()) throw std::runtime_error("no such column: " + name);
    cells.append_range(encode_column(lines, j, columns.emplace_back()));
  }
  auto table =
      std::make_shared<core::DataTable>(core::make_schema(std::move(columns)), lines.size() - 1);
  std::ranges::copy(cells, table->get_cells());
  Column target;
  std::vector<double> targets = encode_column(lines, header.size() - 1, target);
  return {std::move(table), std::move(targets), {}, target.categories.size(), target.categories};
}

const core::PluginRegistry& get_test_registry() {
  static const core::PluginRegistry instance(
      {get_build_path("test_plugins"), get_build_path("lib/melon/plugins")});
  return instance;
}

FittedTestModel::FittedTestModel(const std::string& yaml, const TestDataset& dataset,
                                 const FitOptions& options)
    : seed_(options.seed), model_(fit_model(yaml, dataset, options, make_call_context())) {}

PredictionResult FittedTestModel::predict(const TestDataset& dataset) const {
  PredictionResult prediction{std::vector<double>(dataset.size()),
                              std::vector<double>(dataset.size() * model_.get_problem().classes)};
  model_.predict(dataset.get_table_view(), {prediction.values, prediction.scores},
                 make_call_context());
  return prediction;
}

double FittedTestModel::compute_accuracy(const TestDataset& dataset) const {
  const PredictionResult prediction = predict(dataset);
  double correct_count = 0;
  for (size_t i = 0; i < dataset.size(); ++i)
    correct_count += prediction.values[i] == dataset.targets[i] ? 1 : 0;
  return correct_count / static_cast<double>(dataset.size());
}

TestDataset FittedTestModel::transform(const TestDataset& dataset) const {
  TestDataset result = dataset;
  result.table = std::make_shared<core::DataTable>(model_.compute_output_schema(*dataset.table),
                                                   dataset.size());
  model_.transform(dataset.get_table_view(), result.table->get_cells(), make_call_context());
  return result;
}

FittedTestModel FittedTestModel::save_and_reload() const {
  FittedTestModel copy = *this;
  copy.model_ = core::Model::load(model_.save(make_call_context()), make_call_context());
  return copy;
}

std::string get_exception_message(const std::function<void()>& function) {
  try {
    function();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

bool contains_text(std::string_view text, std::string_view substring) {
  return text.contains(substring);
}

}  // namespace melon::test
