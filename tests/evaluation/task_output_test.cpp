// Checks the TaskOutput extension point and the stored form of a task's result.
#include "evaluation/task_output.hpp"

#include <melon/archive.hpp>

#include "estimator/transform_cache.hpp"
#include "evaluation/split_runner.hpp"
#include "run/storage/task_outputs.hpp"
#include "support/fitting.hpp"
#include "support/paths.hpp"

using namespace melon::core;

namespace {

TaskResult load_task_result(const std::string& bytes) {
  TaskResult result;
  melon::LoadArchive archive(bytes);
  archive(result);
  return result;
}

std::string save_task_result(const TaskResult& result) {
  melon::SaveArchive archive;
  archive(result);
  return archive.bytes();
}

std::string format_training_row_count(const FittedTask& task) {
  return std::to_string(task.fit.stage->training.get_row_count());
}

}  // namespace

BOOST_AUTO_TEST_SUITE(task_outputs)

BOOST_AUTO_TEST_CASE(stored_result_has_the_layout_of_run_directory_format_1) {
  melon::SaveArchive archive;
  archive(std::string(), uint64_t{0b111}, Predictions{{1}, {}}, std::vector{0.5}, 3.0,
          std::vector<TrainingCurve>(), std::vector<TrainingCurve>(1), std::vector{0.25},
          uint64_t{4}, std::vector<std::string>{"notice"}, std::string("model file"),
          std::string("summary"), 1.5, 2.5);
  TaskResult result = load_task_result(archive.bytes());
  BOOST_TEST(model_file_output.get_data(result) == "model file");
  BOOST_TEST(model_summary_output.get_data(result) == "summary");
  BOOST_TEST(result.predict_seconds == 2.5);
  BOOST_TEST(save_task_result(result) == archive.bytes());

  result.retain_outputs(0b101);
  BOOST_TEST(result.staged_errors.size() == 1U);
  BOOST_TEST(model_file_output.get_data(result).empty());
  BOOST_TEST(model_summary_output.get_data(result) == "summary");
}

// With one model and a large test set, the training table is freed unless an output requires it.
BOOST_AUTO_TEST_CASE(new_output_gets_its_requirements_and_is_stored) {
  const melon::test::TemporaryDirectory directory;
  fs::copy(melon::test::get_source_path("data/iris.csv"), directory.get_path());
  const auto plan = make_plan(
      directory.write_file("e.yaml", "dataset: iris.csv\nmodel: lda\nevaluation: holdout"), {},
      melon::test::get_test_registry());
  const TaskOutput output{.bit_index = 7,
                          .requirements = {.needs_training_table = true},
                          .compute = format_training_row_count};
  SplitRunner runner(*plan->evaluations.front(), 0, {0}, {output.get_mask(), {&output}});
  BOOST_TEST(output.get_data(load_task_result(save_task_result(runner.run_model(0, {})))) == "105");
}

BOOST_AUTO_TEST_SUITE_END()
