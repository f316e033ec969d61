#include "helpers.hpp"

#include <nlohmann/json.hpp>

#include "support/paths.hpp"
#include "text/strings.hpp"

namespace melon::test {

Matrix get_weights(const FittedTestModel& fitted) {
  const auto description = nlohmann::json::parse(fitted.describe());
  Matrix vectors;
  for (const auto& entry : description.at("weights")) {
    vectors.push_back(entry.at("values").get<std::vector<double>>());
    if (entry.contains("intercept")) vectors.back().push_back(entry["intercept"].get<double>());
  }
  return vectors;
}

std::optional<double> get_fact(const FittedTestModel& fitted, const std::string& name) {
  const auto facts = nlohmann::json::parse(fitted.describe()).at("facts");
  if (!facts.contains(name)) return {};
  return facts[name].get<double>();
}

bool has_warning(const FittedTestModel& fitted, std::string_view substring) {
  const auto& warnings = fitted.get_training_log().warnings;
  return std::ranges::any_of(
      warnings, [&](const std::string& warning) { return contains_text(warning, substring); });
}

std::vector<double> load_reference_values(const std::string& name) {
  static const std::vector<std::string> lines =
      core::split_string(core::read_file(get_source_path("tests/reference/linear.txt")), '\n');
  for (const std::string& line : lines) {
    if (!line.starts_with(name + ' ')) continue;
    std::istringstream numbers(line.substr(name.size()));
    return {std::istream_iterator<double>(numbers), {}};
  }
  throw std::runtime_error("tests/reference/linear.txt has no entry " + name);
}

std::vector<double> flatten_rows(const Matrix& rows) {
  std::vector<double> values;
  for (const auto& row : rows) values.append_range(row);
  return values;
}

double compute_max_difference(const std::vector<double>& a, const std::vector<double>& b) {
  if (a.size() != b.size()) return HUGE_VAL;
  double max_difference = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    if (std::isnan(a[i] - b[i])) return HUGE_VAL;
    max_difference = std::max(max_difference, std::abs(a[i] - b[i]));
  }
  return max_difference;
}

Matrix get_cells(const TestDataset& sample) {
  const Table table = sample.get_table_view();
  Matrix x(table.rows(), std::vector<double>(table.columns()));
  for (size_t i = 0; i < table.rows(); ++i) {
    for (size_t j = 0; j < table.columns(); ++j) x[i][j] = table(i, j);
  }
  return x;
}

TestDataset replace_cells(TestDataset sample, const Matrix& x) {
  sample.table = make_regression_dataset(x, {}).table;
  return sample;
}

TestDataset rescale_columns(const TestDataset& sample, const std::vector<double>& scales,
                            const std::vector<double>& offsets) {
  Matrix x = get_cells(sample);
  for (auto& row : x) {
    for (size_t j = 0; j < row.size(); ++j) {
      row[j] = offsets[j % offsets.size()] + scales[j % scales.size()] * row[j];
    }
  }
  return replace_cells(sample, x);
}

TestDataset standardize_columns(const TestDataset& sample) {
  return FittedTestModel("zscore", sample, {.is_transform = true}).transform(sample);
}

TestDataset to_regression_dataset(TestDataset sample) {
  Random random(1);
  const Table table = sample.get_table_view();
  for (size_t i = 0; i < sample.size(); ++i) {
    sample.targets[i] = 3 + 2 * table(i, 0) - table(i, table.columns() - 1) + 0.3 * random.normal();
  }
  sample.class_count = 0;
  return sample;
}

double compute_score(const std::vector<double>& weights, const TestDataset& sample, size_t i) {
  const Table table = sample.get_table_view();
  double sum = weights.back();
  for (size_t j = 0; j < table.columns(); ++j) sum += weights[j] * table(i, j);
  return sum;
}

}  // namespace melon::test
