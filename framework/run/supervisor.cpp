#include "run/supervisor.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <set>

#include "run/worker_session.hpp"
#include "text/diagnostics.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

// Records the in-flight tasks in `request` for the next worker. A model's remaining tasks run
// serially once one of them has crashed while running alone, so that they do not abort other tasks.
// They also do if the model was running during serial_crash_threshold crashes, as when two of its
// tasks do not fit in memory together.
void update_request_after_crash(const WorkerExit& worker_exit,
                                std::map<Hash, size_t>& crash_counts_by_model,
                                WorkerRequest& request) {
  constexpr size_t serial_crash_threshold = 3;
  std::set<Hash> model_keys;
  for (const auto& [task_key, model_key] : worker_exit.in_flight_tasks) {
    model_keys.insert(model_key);
    if (worker_exit.was_serial) {
      request.crashed_tasks.push_back({task_key, worker_exit.cause});
    } else {
      request.in_flight_task_keys.push_back(task_key);
    }
  }
  for (const Hash& model_key : model_keys) {
    const bool has_repeated_crashes = ++crash_counts_by_model[model_key] >= serial_crash_threshold;
    if ((worker_exit.was_serial || has_repeated_crashes) &&
        !std::ranges::contains(request.serial_model_keys, model_key)) {
      request.serial_model_keys.push_back(model_key);
    }
  }
}

SupervisionOutcome report_failure(int exit_status, const std::string& message,
                                  ProgressDisplay& progress) {
  progress.clear();
  std::fputs((message + '\n').c_str(), stderr);
  return {exit_status};
}

std::string format_resume_hint(const WorkerRequest& request) {
  const RunOptions& options = request.options;
  if (request.action != WorkerRequest::Action::run || options.dry_run || !options.print_summary)
    return "";
  return format_text(" Finished tasks are stored: run the same command again{} to resume.",
                     options.fresh ? ", without --fresh," : "");
}

}  // namespace

SupervisionOutcome supervise_worker(WorkerRequest request) {
  const InterruptGuard interrupt_guard;
  request.attempt_id = std::chrono::system_clock::now().time_since_epoch().count();
  ProgressDisplay progress;
  // A crash while no task is running may be a delayed effect of a plugin's fault, so it is retried
  // once.
  bool was_previous_crash_unattributed = false;
  std::map<Hash, size_t> crash_counts_by_model;
  for (;;) {
    const WorkerExit worker_exit = run_worker_session(request, progress);
    if (worker_exit.exit_status) return {*worker_exit.exit_status, worker_exit.replies};
    if (InterruptGuard::is_interrupted()) {
      return report_failure(exit_interrupted, "Interrupted." + format_resume_hint(request),
                            progress);
    }
    const bool is_unattributed = worker_exit.in_flight_tasks.empty() && !worker_exit.timed_out;
    if (is_unattributed && was_previous_crash_unattributed &&
        !worker_exit.loading_plugin_path.empty()) {
      const InputError error(
          "plugin-load-failed"_code,
          format_text(
              "cannot load or configure the plugin {}: it {}; fix the plugin and rebuild it",
              replace_control_characters(worker_exit.loading_plugin_path), worker_exit.cause));
      return report_failure(exit_invalid_input, error.what(), progress);
    }
    if (is_unattributed && was_previous_crash_unattributed) {
      return report_failure(exit_failure,
                            format_text("error: the worker process {} while no task was running.{}",
                                        worker_exit.cause, format_resume_hint(request)),
                            progress);
    }
    was_previous_crash_unattributed = is_unattributed;
    update_request_after_crash(worker_exit, crash_counts_by_model, request);
    request.is_restart = request.is_restart || worker_exit.has_started_tasks;
  }
}

}  // namespace melon::core
