#pragma once

#include <boost/test/unit_test.hpp>
#include <melon/random.hpp>
#include <numeric>

#include "support/fitting.hpp"

namespace melon::test {

// One row per weight vector in the model description: the weights, then the intercept if there is
// one.
Matrix get_weights(const FittedTestModel& fitted);
std::optional<double> get_fact(const FittedTestModel& fitted, const std::string& name);
bool has_warning(const FittedTestModel& fitted, std::string_view substring);

// The values on the line of tests/reference/linear.txt that starts with `name`.
std::vector<double> load_reference_values(const std::string& name);

std::vector<double> flatten_rows(const Matrix& rows);
// The largest absolute difference. Infinite if the sizes differ or a difference is NaN.
double compute_max_difference(const std::vector<double>& a, const std::vector<double>& b);

Matrix get_cells(const TestDataset& sample);
TestDataset replace_cells(TestDataset sample, const Matrix& x);
// Column j becomes offsets[j] + scales[j] × column j. Short lists are repeated cyclically.
TestDataset rescale_columns(const TestDataset& sample, const std::vector<double>& scales,
                            const std::vector<double>& offsets = {0});
TestDataset standardize_columns(const TestDataset& sample);
// Replaces the targets with a noisy linear function of the rows.
TestDataset to_regression_dataset(TestDataset sample);
// w·x + b for row i.
double compute_score(const std::vector<double>& weights, const TestDataset& sample, size_t i);

}  // namespace melon::test
