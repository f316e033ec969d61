#include "run/slurm.hpp"

#include <sys/mman.h>
#include <sys/wait.h>

#include "run/storage/provenance.hpp"
#include "run/storage/resolved_experiment.hpp"
#include "run/storage/run_directory.hpp"
#include "run/supervisor.hpp"
#include "system/process.hpp"
#include "text/format.hpp"
#include "text/phrases.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

constexpr const char* staging_directory_name = "submitted";

// Quotes `text` so that the shell reads it as one literal argument.
std::string quote_shell_argument(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

// Slurm expands patterns such as "%a" (the shard number) in the whole log path, so '%' is doubled.
std::string escape_slurm_pattern(const fs::path& path) {
  return join_strings(split_string(path.native(), '%'), "%%");
}

struct SlurmJob {
  std::vector<std::string> sbatch_options;
  std::string script;
};

// User-supplied text is passed as sbatch arguments, because it cannot be quoted safely in an
// #SBATCH line.
SlurmJob make_slurm_job(const std::string& name, const fs::path& run_directory,
                        const fs::path& staging_directory, const RunOptions& options,
                        const std::string& log_file_name, const std::string& mode_option) {
  std::vector<std::string> tokens{
      "exec",      quote_shell_argument((staging_directory / "melon").string()),
      "run",       quote_shell_argument((staging_directory / experiment_file_name).string()),
      "--plugins", quote_shell_argument((staging_directory / "plugins").string()),
      "--out",     quote_shell_argument(run_directory.string()),
      mode_option};
  // Slurm may not bind a job to its allocated cores, so the thread count is explicit.
  tokens.push_back(options.thread_count != 0 ? format_text("--jobs {}", options.thread_count)
                                             : R"(--jobs "${SLURM_CPUS_ON_NODE:-1}")");
  if (options.fail_fast) tokens.emplace_back("--fail-fast");
  if (!options.write_report) tokens.emplace_back("--no-report");
  if (options.quiet) tokens.emplace_back("--quiet");
  if (options.verbose) tokens.emplace_back("--verbose");
  SlurmJob job{
      {"--job-name=" + name,
       format_text("--output={}/{}", escape_slurm_pattern(staging_directory), log_file_name)},
      "#!/bin/sh\n" + join_strings(tokens, " ") + '\n'};
  if (options.thread_count != 0)
    job.sbatch_options.push_back(format_text("--cpus-per-task={}", options.thread_count));
  return job;
}

// Writes the script to `script_path`, runs sbatch and returns the job ID.
std::string submit_job(const SlurmJob& job, const fs::path& script_path) {
  write_file(script_path, job.script);
  std::vector<std::string> arguments{"sbatch", "--parsable"};
  arguments.append_range(job.sbatch_options);
  arguments.push_back(script_path);
  const FileDescriptor output(
      check_system_call(memfd_create("sbatch", MFD_CLOEXEC), "cannot start sbatch"));
  int status = 0;
  try {
    status = Process("sbatch", arguments, {{output.get_descriptor(), STDOUT_FILENO}}).wait();
  } catch (const std::system_error& error) {
    throw std::runtime_error(format_text(
        "{}; submit from a machine with Slurm, or run each shard with `melon run --shard I/N`",
        error.what()));
  }
  // "JOB_ID" or "JOB_ID;CLUSTER"
  const std::string sbatch_output =
      read_file(format_text("/proc/self/fd/{}", output.get_descriptor()));
  std::string job_id = sbatch_output.substr(0, sbatch_output.find_first_not_of("0123456789"));
  if (status != 0 || job_id.empty()) {
    throw std::runtime_error("sbatch failed to submit the job script " +
                             replace_control_characters(script_path.string()));
  }
  return job_id;
}

void print_job(const SlurmJob& job) {
  std::vector<std::string> tokens;
  tokens.reserve(job.sbatch_options.size());
  for (const std::string& option : job.sbatch_options)
    tokens.push_back(quote_shell_argument(option));
  print_text(stdout, "sbatch {} <<'END'\n{}END\n", join_strings(tokens, " "), job.script);
}

void copy_executable(const fs::path& source, const fs::path& destination) {
  write_file(destination, read_file(source));
  fs::permissions(destination, fs::status(source).permissions());
}

}  // namespace

fs::path stage_submission(const ExperimentPlan& plan, const fs::path& run_directory, bool dry_run) {
  if (fs::absolute(run_directory).native().contains('\\')) {
    throw InputError({run_directory.string()}, "invalid-option"_code,
                     "Slurm does not support a backslash in the path of a log file; choose another "
                     "directory with --out");
  }
  const std::vector<const Plugin*> plugins = collect_plan_plugins(plan);
  // Paths in the experiment are relative, so only the directory's depth matters; "_" is a
  // placeholder for its name.
  const std::string experiment_yaml =
      format_resolved_experiment(plan, run_directory / staging_directory_name / "_");
  Hash content_hash = get_executable_hash().combine(experiment_yaml);
  for (const Plugin* plugin : plugins) content_hash = content_hash.combine(plugin->hash);
  fs::path staging_directory =
      run_directory / staging_directory_name / content_hash.to_hex().substr(0, 12);
  if (dry_run) return staging_directory;

  const FileDescriptor lock = lock_run_directory(run_directory, {});
  fs::create_directories(staging_directory / "plugins");
  copy_executable("/proc/self/exe", staging_directory / "melon");
  for (const Plugin* plugin : plugins) {
    copy_executable(plugin->path, staging_directory / "plugins" / plugin->path.filename());
  }
  write_file(staging_directory / experiment_file_name, experiment_yaml);
  return staging_directory;
}

int submit_to_slurm(const std::string& experiment_file, const RunOptions& options,
                    size_t shard_count, const std::vector<std::string>& sbatch_options) {
  const SupervisionOutcome staging_outcome =
      supervise_worker({WorkerRequest::Action::stage, experiment_file, options});
  if (staging_outcome.exit_status != exit_success) return staging_outcome.exit_status;
  const fs::path run_directory = fs::absolute(staging_outcome.replies.at(0));
  const std::string& name = staging_outcome.replies.at(1);
  const fs::path staging_directory = fs::absolute(staging_outcome.replies.at(2));

  SlurmJob array_job =
      make_slurm_job(name, run_directory, staging_directory, options, "shard-%a.log",
                     format_text(R"(--shard "$SLURM_ARRAY_TASK_ID/{}")", shard_count));
  SlurmJob gather_job = make_slurm_job(name + "-gather", run_directory, staging_directory, options,
                                       "gather.log", "--gather");
  // Later options take precedence: the user's options override the defaults, but not --array and
  // --dependency, which are appended below.
  for (SlurmJob* job : {&array_job, &gather_job}) job->sbatch_options.append_range(sbatch_options);
  array_job.sbatch_options.push_back(format_text("--array=1-{}", shard_count));
  const std::string array_job_id =
      options.dry_run ? "ARRAY_JOB" : submit_job(array_job, staging_directory / "shard.sh");
  gather_job.sbatch_options.push_back("--dependency=afterany:" + array_job_id);
  if (options.dry_run) {
    print_job(array_job);
    print_job(gather_job);
    return exit_success;
  }
  print_text(stdout, "Submitted job {}, an array of {}.\n", array_job_id,
             format_count(shard_count, "shard"));
  const std::string gather_job_id = submit_job(gather_job, staging_directory / "gather.sh");
  print_text(stdout,
             "Submitted job {}, which will gather the results in {}\nThe logs will be in {}\n",
             gather_job_id, replace_control_characters(staging_outcome.replies[0]),
             replace_control_characters(staging_outcome.replies[2]));
  return exit_success;
}

}  // namespace melon::core
