#include "run/storage/task_set.hpp"

#include <map>
#include <set>

#include "run/storage/provenance.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

// Only the model's own `plugins` are considered; otherwise adding a model could change the keys of
// the other models.
Hash compute_build_hash(const std::vector<const Plugin*>& plugins) {
  Hash hash = get_executable_hash();
  for (const auto& [name, version] : get_library_versions(plugins))
    hash = hash.combine(name).combine(version);
  return hash;
}

}  // namespace

TaskSet::TaskSet(ExperimentPlan& plan, bool should_write_report)
    : plan_(&plan), should_write_report_(should_write_report) {
  std::map<std::vector<const Plugin*>, Hash> build_hash_cache;
  for (const auto& evaluation : plan.evaluations) {
    std::vector<Hash>& build_hashes = build_hashes_.emplace_back();
    for (size_t model = 0; model < plan.experiment.models.size(); ++model) {
      const auto [cache_entry, is_new] =
          build_hash_cache.try_emplace(evaluation->get_plugins(model));
      if (is_new) cache_entry->second = compute_build_hash(evaluation->get_plugins(model));
      build_hashes.push_back(cache_entry->second);
    }
  }
}

Hash TaskSet::get_task_key(Task task) const {
  return get_evaluation(task)
      .compute_task_key(task.model_index, task.split_index)
      .combine(build_hashes_[task.dataset_index][task.model_index]);
}

std::string TaskSet::format_task_name(Task task) const {
  const DatasetEvaluation& evaluation = get_evaluation(task);
  return replace_control_characters(format_text(
      "{}, {}, {}", evaluation.get_name(), plan_->experiment.models[task.model_index].name,
      format_split_name(evaluation, evaluation.get_splitter().get_split_id(task.split_index))));
}

void TaskSet::for_each_task(Shard shard, const std::function<void(Task)>& visit) const {
  const size_t model_count = plan_->experiment.models.size();
  size_t first_task_index = 0;
  for (uint32_t dataset_index = 0; dataset_index < plan_->evaluations.size(); ++dataset_index) {
    const size_t split_count = plan_->evaluations[dataset_index]->get_splitter().get_split_count();
    for (uint32_t split = 0; split < split_count; ++split) {
      for (uint32_t model = 0; model < model_count; ++model) {
        // Task indices are model-major, so a slow model's splits are spread across the shards.
        if (shard.contains_task(first_task_index + model * split_count + split))
          visit({dataset_index, split, model});
      }
    }
    first_task_index += model_count * split_count;
  }
}

Workload TaskSet::compute_workload(const TaskStore& store, Shard shard) const {
  Workload workload;
  // Tasks that differ only in name have the same key and run once.
  std::set<Hash> queued_keys;
  for_each_task(shard, [&](Task task) {
    const size_t fit_count = get_evaluation(task).count_fits_per_task(task.model_index);
    ++workload.task_count;
    workload.fit_count += fit_count;
    if (const Hash task_key = get_task_key(task);
        store.is_finished(task_key, get_requested_outputs(task))) {
      ++workload.stored_task_count;
    } else if (queued_keys.insert(task_key.combine(get_requested_outputs(task))).second) {
      workload.pending_tasks.push_back(task);
      workload.pending_fit_count += fit_count;
    }
  });
  return workload;
}

std::string format_split_name(const DatasetEvaluation& evaluation, SplitId split_id) {
  if (evaluation.get_splitter().get_split_count() == evaluation.get_splitter().get_fold_count())
    return format_text("fold {}", split_id.fold);
  return format_text("repeat {}, fold {}", split_id.repeat, split_id.fold);
}

}  // namespace melon::core
