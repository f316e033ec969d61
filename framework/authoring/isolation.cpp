#include "authoring/isolation.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <melon/status.hpp>
#include <memory>
#include <system_error>

#include "plugin/estimator_parser.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

// Stored in memory that is shared with the child process.
struct SubprocessResult {
  bool is_finished;
  melon_status status;
  melon_error error;
};

[[noreturn]] void run_child_process(const std::function<void()>& function, unsigned timeout_seconds,
                                    SubprocessResult& result) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(STDERR_FILENO, STDOUT_FILENO);  // keep the plugin's output out of the results on stdout
  alarm(timeout_seconds);
  result.status = detail::catch_as_status(&result.error, function);
  result.is_finished = true;
  std::fflush(stdout);
  _exit(0);
}

std::string format_termination_cause(int status, unsigned timeout_seconds) {
  if (WIFEXITED(status)) {
    return format_text(
        "the process exited with status {}; throw an exception or return an error instead",
        WEXITSTATUS(status));
  }
  if (WTERMSIG(status) == SIGALRM) {
    return format_text("the process timed out after {} s; check for an infinite loop",
                       timeout_seconds);
  }
  return format_text(
      "the process crashed ({}); check for an out-of-range index or a failed assertion",
      strsignal(WTERMSIG(status)));  // NOLINT(concurrency-mt-unsafe): one thread
}

}  // namespace

std::string run_in_subprocess(const std::function<void()>& function, unsigned timeout_seconds) {
  void* shared_memory = mmap(nullptr, sizeof(SubprocessResult), PROT_READ | PROT_WRITE,
                             MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared_memory == MAP_FAILED) throw std::bad_alloc();
  const auto unmap_result = [](SubprocessResult* memory) {
    munmap(memory, sizeof(SubprocessResult));
  };
  const std::unique_ptr<SubprocessResult, decltype(unmap_result)> result(
      static_cast<SubprocessResult*>(shared_memory), unmap_result);

  std::fflush(stdout);
  const pid_t child_pid = fork();
  if (child_pid == 0) run_child_process(function, timeout_seconds, *result);
  int status = 0;
  if (child_pid < 0 || waitpid(child_pid, &status, 0) < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a subprocess");
  }
  if (!result->is_finished) return format_termination_cause(status, timeout_seconds);
  return result->status == MELON_OK ? "" : result->error.message;
}

EstimatorPtr parse_estimator_isolated(const YamlNode& node, const PluginRegistry& registry,
                                      unsigned timeout_seconds) {
  DiagnosticList diagnostics;
  const auto parse_node = [&] { return parse_estimator(node, registry, false, diagnostics); };
  if (const std::string error_message = run_in_subprocess(parse_node, timeout_seconds);
      !error_message.empty()) {
    throw InputError(node.location, "plugin-load-failed"_code,
                     "cannot load or configure the plugin: " + error_message);
  }
  EstimatorPtr estimator = parse_node();
  diagnostics.throw_if_not_empty();
  return estimator;
}

}  // namespace melon::core
