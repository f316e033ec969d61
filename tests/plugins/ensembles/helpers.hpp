// Helpers shared by the ensemble tests.
#pragma once

#include <string>
#include <vector>

#include "support/fitting.hpp"
#include "support/max_difference.hpp"

namespace melon::test {

using Vector = std::vector<double>;

// Returns the numbers on the line of tests/reference/boosting.txt that starts with `name`.
Vector load_reference_values(const std::string& name);
// Returns the dataset in that file. `target` is "number", "two" or "three".
TestDataset load_reference_dataset(const std::string& target);

// Class 1 is the inside of a circle that contains half of the points, so no linear classifier is
// accurate.
TestDataset make_disk_dataset(size_t row_count, uint64_t seed);

// Fails the test if the training log has no curve `name`.
Vector get_curve_values(const FittedTestModel& fitted, const std::string& name);
std::vector<PredictionResult> predict_stages(const FittedTestModel& fitted,
                                             const TestDataset& dataset);
// Returns the number at the first occurrence of the key `name` in the model's description.
double read_description_number(const FittedTestModel& fitted, const std::string& name);
double compute_mean_squared_error(const FittedTestModel& fitted, const TestDataset& dataset);

}  // namespace melon::test
