#include "run/storage/run_results.hpp"

#include "report/report.hpp"
#include "results/report_data_builder.hpp"
#include "run/storage/manifest.hpp"
#include "run/storage/resolved_experiment.hpp"
#include "run/storage/result_tables.hpp"
#include "run/storage/run_directory.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

// Reads each task result once and passes it to the scorer, the CSV tables and the report.
class ResultCollector {
 public:
  ResultCollector(const TaskSet& tasks, TaskStore& store, const fs::path& run_directory,
                  ReportDataBuilder* report_builder)
      : tasks_(tasks),
        store_(store),
        run_directory_(run_directory),
        report_builder_(report_builder),
        tables_(run_directory, tasks.get_plan().experiment) {
    missing_result_.error_message =
        "missing: no shard has stored a result for this task; submit or run the experiment again";
  }

  RunResults collect_results() {
    const ExperimentPlan& plan = tasks_.get_plan();
    RunResults results;
    for (uint32_t dataset_index = 0; dataset_index < plan.evaluations.size(); ++dataset_index) {
      std::vector<ModelScores>& scores = results.scores.emplace_back();
      for (uint32_t model_index = 0; model_index < plan.experiment.models.size(); ++model_index) {
        scores.push_back(collect_model_scores({dataset_index, 0, model_index}));
      }
    }
    results.comparisons = compare_models(plan, results.scores);
    tables_.add_comparisons(plan, results.comparisons);
    tables_.commit();
    return results;
  }

 private:
  ModelScores collect_model_scores(Task task) {
    const DatasetEvaluation& evaluation = tasks_.get_evaluation(task);
    ModelScorer scorer(evaluation, task.model_index);
    tables_.begin_model(evaluation, task.model_index);
    for (; task.split_index < evaluation.get_splitter().get_split_count(); ++task.split_index) {
      auto stored_result =
          store_.get_result(tasks_.get_task_key(task), tasks_.get_requested_outputs(task));
      // With --gather, a shard that ran with --no-report has scores but no model summary.
      if (!stored_result)
        stored_result =
            store_.get_result(tasks_.get_task_key(task), tasks_.get_requested_outputs(task) &
                                                             ~model_summary_output.get_mask());
      const TaskResult& result = stored_result ? *stored_result : missing_result_;
      const Split split = evaluation.get_splitter().make_split(task.split_index);
      scorer.add_task_result(split, result);
      tables_.add_task(task.split_index, split, result);
      if (report_builder_ != nullptr)
        report_builder_->add_task_result(task.dataset_index, task.model_index, task.split_index,
                                         split, result, model_summary_output.get_data(result));
      if (const std::string& bytes = model_file_output.get_data(result); !bytes.empty())
        save_model(task, bytes);
    }
    ModelScores scores = scorer.finish();
    tables_.add_scores(scores);
    return scores;
  }

  void save_model(Task task, const std::string& bytes) const {
    const DatasetEvaluation& evaluation = tasks_.get_evaluation(task);
    const SplitId split_id = evaluation.get_splitter().get_split_id(task.split_index);
    const fs::path path = get_model_path(run_directory_, evaluation.get_name(),
                                         evaluation.get_experiment().models[task.model_index].name,
                                         split_id.repeat, split_id.fold);
    fs::create_directory(path.parent_path());
    write_file(path, bytes);
  }

  const TaskSet& tasks_;
  TaskStore& store_;
  const fs::path& run_directory_;
  ReportDataBuilder* report_builder_;
  ResultTables tables_;
  TaskResult missing_result_;
};

}  // namespace

RunResults write_results(const TaskSet& tasks, TaskStore& store, const fs::path& run_directory,
                         bool should_write_report) {
  const ExperimentPlan& plan = tasks.get_plan();
  remove_results(run_directory);
  const auto report_builder =
      should_write_report ? std::make_unique<ReportDataBuilder>(plan) : nullptr;
  RunResults results =
      ResultCollector(tasks, store, run_directory, report_builder.get()).collect_results();
  write_file(run_directory / experiment_file_name, format_resolved_experiment(plan, run_directory));

  const Manifest manifest = make_manifest(plan, store.get_cpu_paths());
  if (manifest.cpu_paths.size() > 1) {
    results.notices.push_back("the tasks ran on different CPU paths (" +
                              join_strings({manifest.cpu_paths.begin(), manifest.cpu_paths.end()}) +
                              "), so the last digits may differ from a run on one CPU path; use "
                              "--fresh to rerun all tasks on this machine");
  }
  store.flush();
  if (report_builder) {
    replace_report_data(run_directory, report_builder->finish(results.scores, results.comparisons,
                                                              manifest.versions, results.notices));
  }
  write_manifest(run_directory, manifest);
  if (report_builder) results.notices.append_range(render_report(run_directory, FigureFormat::svg));
  return results;
}

}  // namespace melon::core
