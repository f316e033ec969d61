#include "run/worker.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <map>
#include <melon/archive.hpp>

#include "run/scheduler.hpp"
#include "run/slurm.hpp"
#include "run/storage/run_directory.hpp"
#include "run/storage/run_results.hpp"
#include "run/terminal_output.hpp"
#include "system/parallel.hpp"
#include "system/simd_target.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

using Kind = WorkerMessage::Kind;

void configure_worker_process() {
  prctl(PR_SET_NAME, "melon");
  // The OOM killer should choose this process rather than the supervisor.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  // Exceeding the file size limit then gives a write error, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  // Collecting results keeps every shard's store open, so the open file limit is raised.
  if (rlimit file_limit{}; getrlimit(RLIMIT_NOFILE, &file_limit) == 0) {
    file_limit.rlim_cur = file_limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &file_limit);
  }
}

[[noreturn]] void exit_immediately(int status) {
  std::fflush(stdout);
  _exit(status);
}

fs::path get_run_directory(const WorkerRequest& request, const Experiment& experiment) {
  const fs::path output_directory = request.options.output_directory;
  if (output_directory.empty()) return fs::path("runs") / experiment.name;
  return request.has_multiple_files ? output_directory / experiment.name : output_directory;
}

// With --fresh, only this run's own store is reused, and only after a worker restart.
std::vector<fs::path> list_reusable_stores(const fs::path& run_directory,
                                           const WorkerRequest& request) {
  std::vector<fs::path> stores = list_store_paths(run_directory);
  if (request.options.fresh) {
    const fs::path own_store = get_store_path(run_directory, request.options.shard);
    std::erase_if(stores,
                  [&](const fs::path& path) { return path != own_store || !request.is_restart; });
  }
  return stores;
}

// A shard removes only its own store.
void remove_previous_run(const fs::path& run_directory, Shard shard) {
  if (shard.count != 0) {
    remove_store(get_store_path(run_directory, shard));
    return;
  }
  remove_results(run_directory);
  for (const fs::path& store : list_store_paths(run_directory)) remove_store(store);
}

// A shard writes no tables; it only reports its failed tasks.
int finish_shard(const TaskSet& tasks, TaskStore& store, const fs::path& run_directory,
                 SupervisorConnection& supervisor) {
  store.flush();
  const Shard shard = supervisor.get_options().shard;
  std::map<std::pair<uint32_t, uint32_t>, std::vector<TaskFailure>> failures;
  tasks.for_each_task(shard, [&](Task task) {
    if (!store.has_failed(tasks.get_task_key(task), tasks.get_requested_outputs(task))) return;
    failures[{task.dataset_index, task.model_index}].push_back(
        {tasks.get_evaluation(task).get_splitter().get_split_id(task.split_index),
         store.get_result(tasks.get_task_key(task), tasks.get_requested_outputs(task))
             ->error_message});
  });
  for (const auto& [dataset_and_model, model_failures] : failures) {
    supervisor.send_message(Kind::error,
                            format_failures(*tasks.get_plan().evaluations[dataset_and_model.first],
                                            dataset_and_model.second, model_failures));
  }
  supervisor.send_message(Kind::result,
                          format_text("Shard {}/{} is stored in {}\n", shard.number, shard.count,
                                      replace_control_characters(run_directory.string())));
  return failures.empty() ? exit_success : exit_failure;
}

int finish_run(const TaskSet& tasks, TaskStore& store, const fs::path& run_directory,
               SupervisorConnection& supervisor) {
  const ExperimentPlan& plan = tasks.get_plan();
  const RunOptions& options = supervisor.get_options();
  const RunResults results = write_results(tasks, store, run_directory, options.write_report);
  if (options.print_summary) {
    supervisor.send_message(Kind::result, format_run_summary(plan, results));
    supervisor.send_message(Kind::notice, format_result_notices(plan, results));
  }
  std::string errors;
  for (size_t d = 0; d < plan.evaluations.size(); ++d) {
    for (size_t m = 0; m < plan.experiment.models.size(); ++m) {
      errors += format_failures(*plan.evaluations[d], m, results.scores[d][m].failures);
    }
  }
  supervisor.send_message(Kind::error, errors);
  if (options.print_summary) {
    supervisor.send_message(
        Kind::result,
        format_text("Results are in {}\n", replace_control_characters(run_directory.string())));
  }
  return errors.empty() ? exit_success : exit_failure;
}

[[noreturn]] void run_plan(ExperimentPlan& plan, const fs::path& run_directory,
                           SupervisorConnection& supervisor) {
  const WorkerRequest& request = supervisor.get_request();
  const RunOptions& options = request.options;
  std::optional<FileDescriptor> lock;
  if (!options.dry_run) {
    lock.emplace(lock_run_directory(run_directory, options.shard));
    if (options.fresh && !request.is_restart) remove_previous_run(run_directory, options.shard);
  }
  TaskStore store(list_reusable_stores(run_directory, request),
                  get_store_path(run_directory, options.shard), request.attempt_id,
                  select_simd_target());
  const TaskSet tasks(plan, options.write_report);
  const Workload workload = tasks.compute_workload(store, options.shard);
  if (!request.is_restart) {
    supervisor.send_message(Kind::notice, format_data_notices(plan));
    supervisor.send_message(options.dry_run ? Kind::result : Kind::notice,
                            format_workload(plan, workload));
  }
  if (options.dry_run) supervisor.exit_with_status(exit_success);
  if (!options.gather_only) run_tasks(tasks, workload, store, supervisor);
  supervisor.exit_with_status(options.shard.count != 0
                                  ? finish_shard(tasks, store, run_directory, supervisor)
                                  : finish_run(tasks, store, run_directory, supervisor));
}

[[noreturn]] void execute_request(SupervisorConnection& supervisor) {
  const WorkerRequest& request = supervisor.get_request();
  const RunOptions& options = request.options;
  PluginRegistry registry({options.plugin_directories.begin(), options.plugin_directories.end()});
  registry.on_loading = [&](const fs::path& path) {
    supervisor.send_message(Kind::plugin_loading, path.native());
  };
  const std::unique_ptr<ExperimentPlan> plan =
      make_plan(request.experiment_file, options.overrides, registry);
  // If a plugin calls exit(), static destructors must not run while other threads are active.
  on_exit([](int status, void*) { exit_immediately(status); }, nullptr);

  const fs::path run_directory = get_run_directory(request, plan->experiment);
  validate_run_directory(run_directory);
  if (request.action == WorkerRequest::Action::run) run_plan(*plan, run_directory, supervisor);
  supervisor.send_message(Kind::reply, run_directory.native());
  if (request.action == WorkerRequest::Action::stage) {
    supervisor.send_message(Kind::notice, format_data_notices(*plan));
    if (options.fresh && !options.dry_run) {
      const FileDescriptor lock = lock_run_directory(run_directory, {});
      remove_previous_run(run_directory, {});
    }
    supervisor.send_message(Kind::reply, plan->experiment.name);
    supervisor.send_message(Kind::reply,
                            stage_submission(*plan, run_directory, options.dry_run).native());
  }
  supervisor.exit_with_status(exit_success);
}

}  // namespace

SupervisorConnection::SupervisorConnection()
    : channel_(FileDescriptor(worker_socket_descriptor)),
      shared_state_(FileDescriptor(shared_state_descriptor)) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  fcntl(worker_socket_descriptor, F_SETFD, FD_CLOEXEC);
  const std::optional<WorkerMessage> message = channel_.receive();
  // No message follows the request, so a readable socket means that the supervisor died before
  // PR_SET_PDEATHSIG was set.
  if (!message || channel_.wait_until_readable(0)) exit_immediately(exit_failure);
  LoadArchive archive(message->text);
  archive(request_);
}

void SupervisorConnection::exit_with_status(int status) {
  send_message(Kind::done, std::to_string(status));
  exit_immediately(status);
}

void SupervisorConnection::abort_worker(std::string_view cause) {
  send_message(Kind::fatal_error, cause);
  exit_immediately(exit_failure);
}

void run_worker() {
  SupervisorConnection supervisor;
  configure_worker_process();
  const size_t requested_thread_count = supervisor.get_options().thread_count;
  int status = exit_failure;
  try {
    run_with_threads(requested_thread_count != 0
                         ? requested_thread_count
                         : std::min(get_default_thread_count(),
                                    supervisor.get_shared_state().get_task_slots().size()),
                     [&] { execute_request(supervisor); });
  } catch (const InputError& error) {
    supervisor.send_message(Kind::error, format_text("{}\n", error.what()));
    status = exit_invalid_input;
  } catch (const std::bad_alloc&) {
    supervisor.abort_worker("ran out of memory");
  } catch (const std::system_error& error) {
    const bool is_disk_full =
        std::ranges::contains(std::array{ENOSPC, EDQUOT, EFBIG}, error.code().value());
    supervisor.send_message(Kind::error,
                            format_text("error: {}{}\n", error.what(),
                                        is_disk_full ? "; free some disk space, and run again "
                                                       "(without --fresh) to resume"
                                                     : ""));
  } catch (const std::exception& error) {
    supervisor.send_message(Kind::error, format_text("error: {}\n", error.what()));
  }
  supervisor.exit_with_status(status);
}

}  // namespace melon::core
