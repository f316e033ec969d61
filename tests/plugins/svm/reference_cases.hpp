// Reference results that tests/reference/svm_knn.py recorded from scikit-learn.
#pragma once

#include <cmath>
#include <map>
#include <numeric>

#include "support/fitting.hpp"
#include "support/max_difference.hpp"
#include "support/paths.hpp"
#include "text/strings.hpp"

namespace melon::test {

struct ReferenceCase {
  std::string name, model;
  TestDataset train, test;
  double objective = 0;
  std::vector<double> outputs;
};

inline TestDataset select_alternate_rows(const TestDataset& dataset, core::RowIndex first) {
  std::vector<core::RowIndex> rows;
  for (core::RowIndex i = first; i < dataset.size(); i += 2) rows.push_back(i);
  return dataset.select_subset(rows);
}

inline std::vector<ReferenceCase> load_reference_cases(const std::string& type) {
  std::vector<ReferenceCase> cases;
  std::map<std::string, TestDataset> datasets_by_file;
  const std::string text = core::read_file(get_source_path("tests/reference/svm_knn.tsv"));
  for (const std::string& line : core::split_string(text, '\n')) {
    if (!contains_text(line, "type: " + type)) continue;
    const std::vector<std::string> fields = core::split_string(line, '\t');
    if (!datasets_by_file.contains(fields[0]))
      datasets_by_file[fields[0]] = load_bundled_dataset(fields[0]);
    TestDataset dataset = datasets_by_file[fields[0]];
    if (fields[1] == "zscore")
      dataset = FittedTestModel("zscore", dataset, {.is_transform = true}).transform(dataset);
    std::vector<double> outputs;
    for (const std::string& value : core::split_string(fields[4], ' '))
      outputs.push_back(std::stod(value));
    cases.push_back({fields[0] + " " + fields[1] + " " + fields[2], fields[2],
                     select_alternate_rows(dataset, 0), select_alternate_rows(dataset, 1),
                     std::stod(fields[3]), outputs});
  }
  return cases;
}

// Returns a copy with each cell x replaced by x * factor + offset.
inline TestDataset rescale_dataset(const TestDataset& dataset, double factor, double offset) {
  std::vector<core::RowIndex> rows(dataset.size());
  std::ranges::iota(rows, 0);
  TestDataset copy = dataset.select_subset(rows);
  for (size_t j = 0; j < copy.table->get_column_count(); ++j) {
    for (double& cell : copy.table->get_column(j)) cell = cell * factor + offset;
  }
  return copy;
}

// Assigns the weights 0, 1, 2, 0, ... to `dataset`, and returns an unweighted dataset that repeats
// each row that many times.
inline TestDataset assign_weights_and_repeat_rows(TestDataset& dataset) {
  std::vector<core::RowIndex> rows;
  for (core::RowIndex i = 0; i < dataset.size(); ++i) rows.insert(rows.end(), i % 3, i);
  TestDataset repeated = dataset.select_subset(rows);
  for (size_t i = 0; i < dataset.size(); ++i) dataset.weights.push_back(static_cast<double>(i % 3));
  return repeated;
}

}  // namespace melon::test
