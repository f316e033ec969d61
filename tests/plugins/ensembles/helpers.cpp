#include "plugins/ensembles/helpers.hpp"

#include <cmath>
#include <iterator>
#include <melon/random.hpp>
#include <sstream>

#include "support/paths.hpp"
#include "text/strings.hpp"

namespace melon::test {

Vector load_reference_values(const std::string& name) {
  const std::string text = core::read_file(get_source_path("tests/reference/boosting.txt"));
  for (const std::string& line : core::split_string(text, '\n')) {
    if (!line.starts_with(name + ' ')) continue;
    std::istringstream numbers(line.substr(name.size()));
    return {std::istream_iterator<double>(numbers), {}};
  }
  throw std::runtime_error("tests/reference/boosting.txt has no line that starts with '" + name +
                           "'");
}

TestDataset load_reference_dataset(const std::string& target) {
  const Vector cells = load_reference_values("x");
  Matrix x;
  for (size_t i = 0; i < cells.size(); i += 3) x.push_back({cells[i], cells[i + 1], cells[i + 2]});
  return target == "number" ? make_regression_dataset(x, load_reference_values(target))
                            : make_classification_dataset(x, load_reference_values(target));
}

TestDataset make_disk_dataset(size_t row_count, uint64_t seed) {
  Random random(seed);
  Matrix x;
  Vector labels;
  for (size_t i = 0; i < row_count; ++i) {
    x.push_back({random.normal(), random.normal()});
    labels.push_back(std::hypot(x[i][0], x[i][1]) < std::sqrt(2 * std::log(2)) ? 1 : 0);
  }
  return make_classification_dataset(x, labels);
}

Vector get_curve_values(const FittedTestModel& fitted, const std::string& name) {
  Vector values;
  for (const auto& point : fitted.get_training_log().curves) {
    if (point.name == name) values.push_back(point.value);
  }
  BOOST_REQUIRE_MESSAGE(!values.empty(), "the training log has no curve '" << name << "'");
  return values;
}

std::vector<PredictionResult> predict_stages(const FittedTestModel& fitted,
                                             const TestDataset& dataset) {
  PredictionResult buffer{Vector(dataset.size()), Vector(dataset.size() * dataset.class_count)};
  std::vector<PredictionResult> stage_predictions;
  auto record_stage = [&](size_t member_count) {
    stage_predictions.push_back(buffer);
    BOOST_REQUIRE(member_count == stage_predictions.size());
  };
  fitted.get_model().predict_stages(dataset.get_table_view(), {buffer.values, buffer.scores},
                                    record_stage, fitted.make_call_context());
  return stage_predictions;
}

double read_description_number(const FittedTestModel& fitted, const std::string& name) {
  const std::string json = fitted.describe();
  const std::string key = '"' + name + "\":";
  BOOST_REQUIRE_MESSAGE(contains_text(json, key), "the description has no key '" << name << "'");
  return std::stod(json.substr(json.find(key) + key.size()));
}

double compute_mean_squared_error(const FittedTestModel& fitted, const TestDataset& dataset) {
  const Vector predicted = fitted.predict(dataset).values;
  double sum = 0;
  for (size_t i = 0; i < dataset.size(); ++i) sum += std::pow(predicted[i] - dataset.targets[i], 2);
  return sum / static_cast<double>(dataset.size());
}

}  // namespace melon::test
