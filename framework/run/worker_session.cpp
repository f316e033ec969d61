#include "run/worker_session.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <melon/archive.hpp>
#include <thread>

#include "system/environment.hpp"
#include "system/process.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int poll_interval_milliseconds = 50;

volatile std::sig_atomic_t interrupt_flag = 0;

void handle_interrupt(int /*signal*/) { interrupt_flag = 1; }

std::vector<std::string> make_worker_environment() {
  // Page faults are expensive, so malloc uses huge pages. The user's tunables come last and take
  // precedence.
  std::string tunables = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1";
  const std::string user_tunables = get_environment_variable("GLIBC_TUNABLES");
  if (!user_tunables.empty()) tunables.append(":").append(user_tunables);
  return {tunables};
}

std::string format_exit_cause(int wait_status) {
  if (WIFEXITED(wait_status)) return format_text("called exit({})", WEXITSTATUS(wait_status));
  const int signal = WTERMSIG(wait_status);
  if (signal == SIGKILL)
    return "was killed (SIGKILL), probably because the system ran out of memory";
  const char* name = sigabbrev_np(signal);
  if (name == nullptr) return format_text("crashed (signal {})", signal);
  return format_text("crashed (SIG{}: {})", name, sigdescr_np(signal));
}

// Measures how long each slot's task has been running. It sums capped polling intervals, so time
// spent suspended (Ctrl-Z, system sleep) does not count.
class TaskTimers {
 public:
  // Updates the timers and returns the indices of the slots whose tasks exceeded the time limit.
  std::vector<size_t> find_timed_out_slots(const SharedWorkerState& shared_state) {
    const Clock::time_point now = Clock::now();
    const std::chrono::duration<double> elapsed = now - std::exchange(last_poll_time_, now);
    const double time_limit_seconds = shared_state.get_run_status().time_limit_seconds;
    timers_.resize(shared_state.get_task_slots().size());
    std::vector<size_t> timed_out_slots;
    for (size_t i = 0; time_limit_seconds > 0 && i < timers_.size(); ++i) {
      auto& [sequence_number, seconds] = timers_[i];
      const uint64_t previous_sequence_number =
          std::exchange(sequence_number, shared_state.get_task_slots()[i].sequence_number);
      seconds = sequence_number == previous_sequence_number
                    ? seconds + std::min(elapsed.count(), max_poll_interval_seconds)
                    : 0;
      if (sequence_number != 0 && seconds > time_limit_seconds) timed_out_slots.push_back(i);
    }
    return timed_out_slots;
  }
  uint64_t get_sequence_number(size_t slot_index) const { return timers_[slot_index].first; }

 private:
  static constexpr double max_poll_interval_seconds = 4 * poll_interval_milliseconds / 1000.0;

  std::vector<std::pair<uint64_t, double>> timers_;
  Clock::time_point last_poll_time_ = Clock::now();
};

struct SocketPair {
  FileDescriptor supervisor_socket;
  FileDescriptor worker_socket;
};

SocketPair create_socket_pair() {
  std::array<int, 2> sockets{};
  check_system_call(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()),
                    "cannot create the socket for the worker process");
  return {FileDescriptor(sockets[0]), FileDescriptor(sockets[1])};
}

// Closes this process's copy of `socket`, so that the other end sees the worker's exit.
Process start_worker_process(FileDescriptor&& socket, const FileDescriptor& shared_state_file) {
  const FileDescriptor worker_socket = std::move(socket);
  // /proc/self/exe is the running executable even if the file has been rebuilt. The worker's
  // stdout goes to stderr, so plugin output does not mix with the results.
  return Process("/proc/self/exe", {get_executable_path(), "worker"},
                 {{STDERR_FILENO, STDOUT_FILENO},
                  {worker_socket.get_descriptor(), worker_socket_descriptor},
                  {shared_state_file.get_descriptor(), shared_state_descriptor}},
                 make_worker_environment());
}

class WorkerSession {
 public:
  WorkerSession(const WorkerRequest& request, ProgressDisplay& progress)
      : options_(request.options),
        progress_(progress),
        shared_state_(shared_state_file_),
        sockets_(create_socket_pair()),
        channel_(std::move(sockets_.supervisor_socket)),
        worker_(start_worker_process(std::move(sockets_.worker_socket), shared_state_file_)) {
    SaveArchive archive;
    archive(request);
    channel_.send(WorkerMessage::Kind::request, archive.bytes());
  }

  WorkerExit monitor_until_exit() {
    while (!worker_exit_.exit_status && interrupt_flag == 0 && poll_message()) {
      if (!options_.quiet)
        progress_.update(shared_state_.get_run_status().finished_task_count,
                         shared_state_.get_run_status().task_count);
      if (const auto timed_out_slots = task_timers_.find_timed_out_slots(shared_state_);
          !timed_out_slots.empty())
        return kill_on_timeout(timed_out_slots);
    }
    const int wait_status = worker_exit_.exit_status ? worker_.wait() : worker_.kill();
    worker_exit_.has_started_tasks = shared_state_.get_run_status().task_count != 0;
    if (worker_exit_.cause.empty()) worker_exit_.cause = format_exit_cause(wait_status);
    for (const SharedWorkerState::TaskSlot& slot : shared_state_.get_task_slots()) {
      if (slot.sequence_number != 0) record_in_flight_task(slot);
    }
    return worker_exit_;
  }

 private:
  // Waits up to one polling interval for a message. Returns false once the worker has exited.
  bool poll_message() {
    // A plugin's child process may keep the socket open after the worker has died.
    if (!channel_.wait_until_readable(poll_interval_milliseconds))
      return !worker_.has_exited() || channel_.wait_until_readable(0);
    const std::optional<WorkerMessage> message = channel_.receive();
    if (message) handle_message(*message);
    return message.has_value();
  }

  void handle_message(const WorkerMessage& message) {
    using Kind = WorkerMessage::Kind;
    if (message.kind == Kind::result) print_message(stdout, message.text);
    if (message.kind == Kind::notice && !options_.quiet) print_message(stderr, message.text);
    if (message.kind == Kind::error) print_message(stderr, message.text);
    if (message.kind == Kind::reply) worker_exit_.replies.push_back(message.text);
    if (message.kind == Kind::plugin_loading) worker_exit_.loading_plugin_path = message.text;
    if (message.kind == Kind::fatal_error) worker_exit_.cause = message.text;
    if (message.kind == Kind::done) worker_exit_.exit_status = std::stoi(message.text);
  }

  void print_message(FILE* stream, const std::string& text) {
    progress_.clear();
    std::fwrite(text.data(), 1, text.size(), stream);
    if (std::fflush(stream) != 0 && stream == stdout) {
      throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
  }

  WorkerExit kill_on_timeout(const std::vector<size_t>& timed_out_slots) {
    worker_.kill();
    worker_exit_.timed_out = worker_exit_.has_started_tasks = true;
    worker_exit_.cause =
        format_text("exceeded the time_limit of {} s",
                    format_number(shared_state_.get_run_status().time_limit_seconds));
    for (const size_t i : timed_out_slots) {
      if (shared_state_.get_task_slots()[i].sequence_number == task_timers_.get_sequence_number(i))
        record_in_flight_task(shared_state_.get_task_slots()[i]);
    }
    return worker_exit_;
  }

  void record_in_flight_task(const SharedWorkerState::TaskSlot& slot) {
    worker_exit_.in_flight_tasks.push_back({slot.task_key, slot.model_key});
    // With one thread, no other task can have caused a timeout. A crash may still have an external
    // cause, so it needs a serial rerun.
    worker_exit_.was_serial =
        shared_state_.get_run_status().is_serial ||
        (worker_exit_.timed_out && shared_state_.get_task_slots().size() == 1);
  }

  const RunOptions& options_;
  ProgressDisplay& progress_;
  FileDescriptor shared_state_file_ = SharedWorkerState::create_memory_file(
      options_.thread_count != 0 ? options_.thread_count
                                 : std::max(1U, std::thread::hardware_concurrency()));
  SharedWorkerState shared_state_;
  SocketPair sockets_;  // moved into the next two members
  MessageChannel channel_;
  Process worker_;
  TaskTimers task_timers_;
  WorkerExit worker_exit_;
};

}  // namespace

InterruptGuard::InterruptGuard()
    : previous_sigint_handler_(std::signal(SIGINT, handle_interrupt)),
      previous_sigterm_handler_(std::signal(SIGTERM, handle_interrupt)) {}

InterruptGuard::~InterruptGuard() {
  std::signal(SIGINT, previous_sigint_handler_);
  std::signal(SIGTERM, previous_sigterm_handler_);
}

bool InterruptGuard::is_interrupted() { return interrupt_flag != 0; }

WorkerExit run_worker_session(const WorkerRequest& request, ProgressDisplay& progress) {
  return WorkerSession(request, progress).monitor_until_exit();
}

}  // namespace melon::core
