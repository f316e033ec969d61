// Fits real plugins through the real loader on in-memory tables.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "estimator/model.hpp"
#include "table/data_table.hpp"

namespace melon::test {

using Matrix = std::vector<std::vector<double>>;  // one vector per row

struct TestDataset {
  std::shared_ptr<core::DataTable> table;
  std::vector<double> targets = {};
  std::vector<double> weights = {};
  size_t class_count = 0;  // 0 for regression
  std::vector<std::string> class_names = {};

  size_t size() const { return table->get_row_count(); }
  Table get_table_view() const { return table->get_view(); }
  Rows get_rows() const { return {get_table_view(), targets, weights}; }
  TestDataset select_subset(const std::vector<core::RowIndex>& row_indices) const;
};

// `category_counts` has the number of categories of each column, or 0 for a numeric column.
TestDataset make_classification_dataset(const Matrix& x, std::vector<double> labels,
                                        const std::vector<size_t>& category_counts = {});
TestDataset make_regression_dataset(const Matrix& x, std::vector<double> targets,
                                    const std::vector<size_t>& category_counts = {});
// Generates Gaussian clusters with unit variance, whose centers have the standard deviation
// `center_stddev`. Row i has class i % class_count.
TestDataset make_blobs(size_t row_count, size_t column_count, size_t class_count,
                       double center_stddev, uint64_t seed = 0);
// Loads an unquoted CSV file from data/, such as "iris.csv", whose last column is the target.
// `features` defaults to all other columns.
TestDataset load_bundled_dataset(const std::string& file,
                                 const std::vector<std::string>& features = {});

struct PredictionResult {
  std::vector<double> values;
  std::vector<double> scores;  // column-major

  double get_score(size_t i, size_t k) const { return scores[k * values.size() + i]; }
  bool operator==(const PredictionResult&) const = default;
};

// Finds the bundled plugins and those of tests/test_plugins.
const core::PluginRegistry& get_test_registry();

struct FitOptions {
  uint64_t seed = 0;
  const TestDataset* validation = nullptr;
  bool is_transform = false;
};

class FittedTestModel {
 public:
  // `yaml` is "svm" or "{type: svm, C: 10}".
  FittedTestModel(const std::string& yaml, const TestDataset& dataset,
                  const FitOptions& options = {});

  const core::Model& get_model() const { return model_; }
  const core::TrainingLog& get_training_log() const { return *training_log_; }
  core::CallContext make_call_context() const {
    return {&get_test_registry(), seed_, training_log_.get()};
  }

  PredictionResult predict(const TestDataset& dataset) const;
  double compute_accuracy(const TestDataset& dataset) const;
  TestDataset transform(const TestDataset& dataset) const;
  std::string describe() const { return model_.describe(make_call_context()); }
  FittedTestModel save_and_reload() const;

 private:
  std::shared_ptr<core::TrainingLog> training_log_ = std::make_shared<core::TrainingLog>();
  uint64_t seed_;
  core::Model model_;
};

// Returns the message of the exception that `function` throws, or an empty string if it throws
// none.
std::string get_exception_message(const std::function<void()>& function);
bool contains_text(std::string_view text, std::string_view substring);

}  // namespace melon::test
