// The CSV tables of a run directory.
#pragma once

#include <optional>

#include "results/comparison.hpp"
#include "run/storage/csv_writer.hpp"

namespace melon::core {

// Call order: for each dataset and each of its models, begin_model, then add_task for each split,
// then add_scores.
class ResultTables {
 public:
  ResultTables(const fs::path& run_directory, const Experiment& experiment);

  void begin_model(const DatasetEvaluation& evaluation, size_t model_index);
  void add_task(size_t split_index, const Split& split, const TaskResult& result);
  void add_scores(const ModelScores& scores);
  void add_comparisons(const ExperimentPlan& plan, const Comparisons& comparisons);
  void commit();

 private:
  void add_predictions(CsvWriter& table, const std::string& task_fields, const Split& split,
                       const Predictions& predictions);
  void add_curves(const std::string& task_fields, const std::vector<TrainingCurve>& curves);
  void add_tuning(const std::string& task_fields, const TaskResult& result);
  std::string format_task_fields(size_t split_index) const;

  CsvWriter summary_;
  CsvWriter scores_;
  CsvWriter curves_;
  CsvWriter tuning_;
  CsvWriter comparison_;
  CsvWriter failures_;
  CsvWriter timings_;
  std::optional<CsvWriter> predictions_;

  const DatasetEvaluation* evaluation_ = nullptr;
  const ModelSpec* model_ = nullptr;
  std::string model_fields_;
  std::vector<std::string> class_fields_;
};

}  // namespace melon::core
