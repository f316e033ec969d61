#pragma once

#include <boost/test/unit_test.hpp>
#include <sstream>

#include "support/fitting.hpp"

namespace melon::test {

// Returns the number or list of numbers at the first occurrence of `key` in the model's
// description.
inline std::vector<double> read_description_numbers(const FittedTestModel& fitted,
                                                    const std::string& key) {
  const std::string json = fitted.describe();
  const size_t offset = json.find('"' + key + "\":");
  BOOST_REQUIRE(offset != std::string::npos);
  std::istringstream text(json.substr(offset + key.size() + 3));
  if (text.peek() == '[') text.ignore();
  std::vector<double> numbers;
  for (double number = 0; text >> number; text.ignore()) numbers.push_back(number);
  BOOST_REQUIRE_MESSAGE(!numbers.empty(), "the description has no number at key '" << key << "'");
  return numbers;
}

// For binary classification and regression only.
inline std::vector<double> compute_decision_values(const FittedTestModel& fitted,
                                                   const TestDataset& dataset) {
  const PredictionResult predicted = fitted.predict(dataset);
  if (dataset.class_count == 0) return predicted.values;
  return {predicted.scores.end() - static_cast<ptrdiff_t>(dataset.size()), predicted.scores.end()};
}

}  // namespace melon::test
