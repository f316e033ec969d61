#include "run/terminal_output.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "text/format.hpp"
#include "text/phrases.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

constexpr size_t max_listed_count = 3;

// Distinct messages in order of first appearance, each with the sources that reported it.
class MessageGroups {
 public:
  void add(const std::string& text, const std::string& source) {
    const auto [entry, is_new] = index_by_text_.try_emplace(text, groups_.size());
    if (is_new) groups_.push_back({text, {}});
    groups_[entry->second].second.push_back(source);
  }
  const auto& get_groups() const { return groups_; }

  std::string format_notices() const {
    std::string lines;
    for (const auto& [text, sources] : groups_) {
      lines += replace_control_characters(
                   format_text("notice: {}: {}", format_truncated_list(sources), text)) +
               '\n';
    }
    return lines;
  }

  static std::string format_truncated_list(std::vector<std::string> names) {
    if (names.size() <= max_listed_count) return join_strings(names, "; ");
    const size_t omitted_count = names.size() - max_listed_count;
    names.resize(max_listed_count);
    return format_text("{} and {} more", join_strings(names, "; "), omitted_count);
  }

 private:
  std::map<std::string, size_t> index_by_text_;
  std::vector<std::pair<std::string, std::vector<std::string>>> groups_;
};

// The magnitude of `mean` selects the format: usually four decimals, and scientific notation where
// a nonzero mean would print as 0.
std::string format_rounded_score(double number, double mean) {
  const double magnitude = std::abs(mean);
  if (magnitude != 0 && (magnitude < 1e-3 || magnitude >= 1e9))
    return format_text("{:.3e}", number);
  return format_text("{:.{}f}", number, magnitude < 100 ? 4 : 1);
}

std::string format_score_cell(const MetricScores& scores, bool has_failures) {
  if (!scores.mean) return has_failures ? "failed" : "undefined";
  std::string cell = format_rounded_score(*scores.mean, *scores.mean);
  if (scores.standard_deviation)
    cell += " ± " + format_rounded_score(*scores.standard_deviation, *scores.mean);
  return scores.is_pooled ? cell + " (pooled)" : cell;
}

std::string format_dataset_heading(const DatasetEvaluation& evaluation) {
  const Dataset& dataset = evaluation.get_dataset();
  std::string line =
      format_text("{}: {}, {}, {}", evaluation.get_name(),
                  format_count(dataset.targets.size(), "row"), evaluation.get_protocol().get_name(),
                  format_count(evaluation.get_splitter().get_split_count(), "split"));
  if (dataset.task_type == MELON_CLASSIFICATION) {
    const auto [majority_class, majority_fraction] = find_majority_class(evaluation);
    line += format_text("; majority class {} ({:.1f}%)", dataset.classes[majority_class],
                        100 * majority_fraction);
  }
  return replace_control_characters(line) + '\n';
}

std::string format_score_table(const DatasetEvaluation& evaluation,
                               const std::vector<ModelScores>& models) {
  std::vector<std::vector<std::string>> rows{{"  model"}};
  for (const Metric& metric : evaluation.get_metrics()) rows[0].push_back(metric.name);
  for (size_t m = 0; m < models.size(); ++m) {
    std::vector<std::string>& row =
        rows.emplace_back(1, "  " + evaluation.get_experiment().models[m].name);
    for (const MetricScores& metric : models[m].metrics) {
      row.push_back(format_score_cell(metric, !models[m].failures.empty()));
    }
    if (models[m].is_optimistic) row.emplace_back("(optimistic)");
  }
  return format_aligned_table(rows, 1);
}

std::string format_legend(const AllScores& scores) {
  bool has_pooled_scores = false;
  bool has_optimistic_scores = false;
  for (const std::vector<ModelScores>& models : scores) {
    for (const ModelScores& model : models) {
      has_optimistic_scores = has_optimistic_scores || model.is_optimistic;
      for (const MetricScores& metric : model.metrics)
        has_pooled_scores |= metric.is_pooled && metric.mean;
    }
  }
  std::string lines;
  if (has_pooled_scores)
    lines += "pooled: computed once from the combined predictions of all splits.\n";
  if (has_optimistic_scores)
    lines += "optimistic: scored on rows that were also used for training or validation.\n";
  return lines;
}

}  // namespace

std::string format_workload(const ExperimentPlan& plan, const Workload& workload) {
  std::string line = format_text("{}: {}, {}", replace_control_characters(plan.experiment.name),
                                 format_count(workload.task_count, "task"),
                                 format_count(workload.fit_count, "fit"));
  if (const size_t pending_count = workload.pending_tasks.size();
      pending_count != workload.task_count) {
    line += format_text("; {} already stored, {} to run ({})", workload.stored_task_count,
                        pending_count, format_count(workload.pending_fit_count, "fit"));
  }
  return line + '\n';
}

std::string format_data_notices(const ExperimentPlan& plan) {
  MessageGroups notice_groups;
  for (const auto& evaluation : plan.evaluations) {
    for (const std::string& notice : evaluation->get_notices())
      notice_groups.add(notice, evaluation->get_name());
  }
  return notice_groups.format_notices();
}

std::string format_run_summary(const ExperimentPlan& plan, const RunResults& results) {
  std::string text;
  for (size_t d = 0; d < plan.evaluations.size(); ++d) {
    text += format_dataset_heading(*plan.evaluations[d]) +
            format_score_table(*plan.evaluations[d], results.scores[d]) + '\n';
  }
  text += format_legend(results.scores);
  for (const std::string& verdict : results.comparisons.verdicts)
    text += replace_control_characters(verdict) + '\n';
  return text;
}

std::string format_result_notices(const ExperimentPlan& plan, const RunResults& results) {
  MessageGroups notice_groups;
  for (size_t d = 0; d < plan.evaluations.size(); ++d) {
    const std::string dataset_suffix =
        plan.evaluations.size() > 1 ? " on " + plan.evaluations[d]->get_name() : "";
    for (size_t m = 0; m < plan.experiment.models.size(); ++m) {
      for (const std::string& notice : results.scores[d][m].notices) {
        notice_groups.add(notice, plan.experiment.models[m].name + dataset_suffix);
      }
    }
  }
  std::string text = notice_groups.format_notices();
  for (const std::string& notice : results.notices)
    text += "notice: " + replace_control_characters(notice) + '\n';
  return text;
}

std::string format_failures(const DatasetEvaluation& evaluation, size_t model_index,
                            const std::vector<TaskFailure>& failures) {
  MessageGroups causes;
  for (const TaskFailure& failure : failures)
    causes.add(failure.cause, format_split_name(evaluation, failure.split));
  const std::string subject = format_text(
      "{} on {}", evaluation.get_experiment().models[model_index].name, evaluation.get_name());
  std::string text;
  for (size_t i = 0; i < std::min(max_listed_count, causes.get_groups().size()); ++i) {
    const auto& [cause, splits] = causes.get_groups()[i];
    text += replace_control_characters(format_text(
        "error: {} failed ({}): {}", subject, MessageGroups::format_truncated_list(splits), cause));
    text += '\n';
  }
  if (causes.get_groups().size() > max_listed_count) {
    text += replace_control_characters(
        format_text("error: {} failed on a total of {}; see failures.csv", subject,
                    format_count(failures.size(), "split")));
    text += '\n';
  }
  return text;
}

}  // namespace melon::core
