#include "run/storage/result_tables.hpp"

#include <cmath>

#include "text/csv.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

// Returns an empty field if `number` is nullopt or NaN.
std::string format_number_field(std::optional<double> number) {
  return number && !std::isnan(*number) ? format_number(*number) : "";
}

}  // namespace

ResultTables::ResultTables(const fs::path& run_directory, const Experiment& experiment)
    : summary_(run_directory / "summary.csv", "dataset,model,metric,mean,std,n,failed,pooled"),
      scores_(run_directory / "scores.csv", "dataset,model,repeat,fold,metric,value"),
      curves_(run_directory / "curves.csv", "dataset,model,repeat,fold,step,name,value"),
      tuning_(run_directory / "tuning.csv",
              "dataset,model,repeat,fold,candidate,metric,score,chosen"),
      comparison_(run_directory / "comparison.csv",
                  "dataset,metric,test,model_a,model_b,statistic,p_value,p_adjusted"),
      failures_(run_directory / "failures.csv", "dataset,model,repeat,fold,cause"),
      timings_(run_directory / "timings.csv",
               "dataset,model,repeat,fold,fit_seconds,predict_seconds") {
  if (experiment.save.predictions) {
    predictions_.emplace(run_directory / "predictions.csv",
                         "dataset,model,repeat,fold,row,truth,prediction,score");
  }
}

void ResultTables::begin_model(const DatasetEvaluation& evaluation, size_t model_index) {
  if (evaluation_ != &evaluation) {
    class_fields_.clear();
    for (const std::string& name : evaluation.get_dataset().classes)
      class_fields_.push_back(escape_csv_field(name));
  }
  evaluation_ = &evaluation;
  model_ = &evaluation.get_experiment().models[model_index];
  model_fields_ = escape_csv_field(evaluation.get_name()) + ',' + escape_csv_field(model_->name);
}

std::string ResultTables::format_task_fields(size_t split_index) const {
  const SplitId split_id = evaluation_->get_splitter().get_split_id(split_index);
  return format_text("{},{},{}", model_fields_, split_id.repeat, split_id.fold);
}

void ResultTables::add_task(size_t split_index, const Split& split, const TaskResult& result) {
  const std::string task_fields = format_task_fields(split_index);
  if (!result.error_message.empty()) {
    failures_.add_row("{},{}", task_fields, escape_csv_field(result.error_message));
    return;
  }
  timings_.add_row("{},{},{}", task_fields, format_number_field(result.fit_seconds),
                   format_number_field(result.predict_seconds));
  add_curves(task_fields, result.curves);
  add_curves(task_fields, result.staged_errors);
  add_tuning(task_fields, result);
  if (predictions_) add_predictions(*predictions_, task_fields, split, result.predictions);
}

void ResultTables::add_predictions(CsvWriter& table, const std::string& task_fields,
                                   const Split& split, const Predictions& predictions) {
  const Dataset& dataset = evaluation_->get_dataset();
  for (size_t i = 0; i < split.test.size(); ++i) {
    const RowIndex row = split.test[i];
    if (dataset.task_type == MELON_REGRESSION) {
      table.add_row("{},{},{},{},", task_fields, dataset.row_numbers[row],
                    format_number(dataset.targets[row]), format_number(predictions.values[i]));
      continue;
    }
    const auto true_class = static_cast<size_t>(dataset.targets[row]);
    const auto predicted_class = static_cast<size_t>(predictions.values[i]);
    const size_t scored_class =
        dataset.classes.size() == 2 ? dataset.positive_class : predicted_class;
    table.add_row(
        "{},{},{},{},{}", task_fields, dataset.row_numbers[row], class_fields_[true_class],
        class_fields_[predicted_class],
        predictions.scores.empty() ? "" : format_number(predictions.get_score(i, scored_class)));
  }
}

void ResultTables::add_curves(const std::string& task_fields,
                              const std::vector<TrainingCurve>& curves) {
  for (const TrainingCurve& curve : curves) {
    const std::string name = escape_csv_field(curve.name);
    for (size_t i = 0; i < curve.steps.size(); ++i) {
      curves_.add_row("{},{},{},{}", task_fields, curve.steps[i], name,
                      format_number_field(curve.values[i]));
    }
  }
}

void ResultTables::add_tuning(const std::string& task_fields, const TaskResult& result) {
  for (size_t i = 0; i < result.inner_scores.size(); ++i) {
    tuning_.add_row("{},{},{},{},{}", task_fields,
                    escape_csv_field(format_parameter_values(model_->candidates[i].tuned_values)),
                    evaluation_->get_tuning_metric().name,
                    format_number_field(result.inner_scores[i]), i == result.selected_candidate);
  }
}

void ResultTables::add_scores(const ModelScores& scores) {
  const std::vector<Metric>& metrics = evaluation_->get_metrics();
  for (size_t m = 0; m < metrics.size(); ++m) {
    const MetricScores& metric = scores.metrics[m];
    summary_.add_row("{},{},{},{},{},{},{}", model_fields_, metrics[m].name,
                     format_number_field(metric.mean),
                     format_number_field(metric.standard_deviation), metric.split_count,
                     scores.failures.size(), metric.is_pooled);
    if (metric.split_scores.empty() && metric.mean) {
      scores_.add_row("{},,,{},{}", model_fields_, metrics[m].name,
                      format_number_field(metric.mean));
    }
  }
  for (size_t split_index = 0; split_index < evaluation_->get_splitter().get_split_count();
       ++split_index) {
    for (size_t m = 0; m < metrics.size(); ++m) {
      const std::vector<double>& values = scores.metrics[m].split_scores;
      if (values.empty() || std::isnan(values[split_index])) continue;
      scores_.add_row("{},{},{}", format_task_fields(split_index), metrics[m].name,
                      format_number(values[split_index]));
    }
  }
}

void ResultTables::add_comparisons(const ExperimentPlan& plan, const Comparisons& comparisons) {
  const auto format_model_field = [&](std::optional<size_t> model) {
    return model ? escape_csv_field(plan.experiment.models[*model].name) : "";
  };
  for (const Comparison& row : comparisons.rows) {
    comparison_.add_row(
        "{},{},{},{},{},{},{},{}",
        row.dataset_index ? escape_csv_field(plan.evaluations[*row.dataset_index]->get_name()) : "",
        row.metric, row.test, format_model_field(row.model_a), format_model_field(row.model_b),
        format_number_field(row.statistic), format_number_field(row.p_value),
        format_number_field(row.p_adjusted));
  }
}

void ResultTables::commit() {
  for (CsvWriter* file :
       {&summary_, &scores_, &curves_, &tuning_, &comparison_, &failures_, &timings_}) {
    file->commit();
  }
  if (predictions_) predictions_->commit();
}

}  // namespace melon::core
