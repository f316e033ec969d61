// Collects task results into the contents of report.json.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "results/comparison.hpp"
#include "results/report_data.hpp"

namespace melon::core {

// Memory use is bounded, independent of the number of rows and tasks.
class ReportDataBuilder {
 public:
  explicit ReportDataBuilder(const ExperimentPlan& plan);
  ~ReportDataBuilder();

  // Call for every task, including failed ones, ordered by dataset, then model, then split.
  // `model_summary_json` is empty if the task stored no model summary.
  void add_task_result(size_t dataset_index, size_t model_index, size_t split_index,
                       const Split& split, const TaskResult& result,
                       const std::string& model_summary_json);

  // `versions` holds the (name, version) of melon and its numeric libraries.
  // `notices` are the run-level notices; those of the datasets and of `scores` are added to them.
  reporting::ReportData finish(const AllScores& scores, const Comparisons& comparisons,
                               const std::vector<std::pair<std::string, std::string>>& versions,
                               const std::vector<std::string>& notices);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace melon::core
