// Runs that are killed or interrupted. For the long check:
//   MELON_KILLS=100 build/bin/test_run --run_test=interruptions
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <melon/random.hpp>

#include "run/run_fixture.hpp"
#include "system/environment.hpp"
#include "text/format.hpp"

namespace melon::test {
namespace {

// Returns 0 if `supervisor` currently has no worker.
pid_t find_worker_pid(const core::Process& supervisor) {
  pid_t worker = 0;
  std::ifstream(core::format_text("/proc/{0}/task/{0}/children", supervisor.get_pid())) >> worker;
  return worker;
}

bool has_exited(pid_t pid) {
  std::string status;
  std::getline(std::ifstream(core::format_text("/proc/{}/stat", pid)), status);
  return status.empty() || count_occurrences(status, ") Z") != 0;
}

enum class KillTarget { supervisor, worker, both };

// Returns once the worker has exited. The supervisor is then killed too, or, for
// KillTarget::worker, stopped by SIGSTOP, so that the store does not change.
void kill_and_wait(core::Process& supervisor, KillTarget target) {
  // A stopped supervisor cannot reap its worker, so the worker's PID cannot be reused.
  kill(supervisor.get_pid(), SIGSTOP);
  siginfo_t unused{};
  waitid(P_PID, supervisor.get_pid(), &unused, WSTOPPED | WEXITED | WNOWAIT);
  const pid_t worker = find_worker_pid(supervisor);
  if (target != KillTarget::supervisor && worker != 0) kill(worker, SIGKILL);
  if (target != KillTarget::worker) supervisor.kill();
  BOOST_TEST(wait_until([&] { return has_exited(worker); }));
}

struct InterruptionFixture : RunFixture {
  size_t count_logged_fits() const { return count_occurrences(read_text("log"), "fitted "); }

  size_t count_stored_tasks() const {
    // "e: 18 tasks, 18 fits; 5 already stored, ...", without the second part if nothing is stored.
    const ProgramResult result = run_experiment("--out out --dry-run");
    BOOST_TEST(result.exit_status == 0, result.standard_error);
    const size_t offset = result.standard_output.find(';');
    return offset == std::string::npos ? 0 : std::stoul(result.standard_output.substr(offset + 1));
  }

  std::unique_ptr<core::Process> start_new_run() const {
    fs::remove_all(get_path() / "out");
    fs::remove(get_path() / "log");
    return start_experiment("--out out --jobs 2");
  }

  // Completes the run after kill_and_wait.
  void resume_run(core::Process& supervisor, KillTarget target) const {
    if (target == KillTarget::worker) {
      kill(supervisor.get_pid(), SIGCONT);
      BOOST_TEST(supervisor.wait() == 0);
    }
    BOOST_TEST(start_experiment("--out out --jobs 2")->wait() == 0);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(interruptions, InterruptionFixture)

BOOST_AUTO_TEST_CASE(killed_run_repeats_no_stored_task_and_gives_identical_tables) {
  const std::string kill_count_text = core::get_environment_variable("MELON_KILLS");
  const bool is_long_check = !kill_count_text.empty();
  const int kill_count = is_long_check ? std::stoi(kill_count_text) : 6;
  constexpr double seconds_per_fit = 0.01;
  write_experiment(
      format_text("{{type: fault_injection, fit_seconds: {}, random_stream: {{sweep: [1, 2]}}}}",
                  seconds_per_fit),
      "save: [predictions, models]",
      format_text("{{type: kfold, folds: 3, repeats: {}}}", is_long_check ? 50 : 10));
  // Each task has one fit.
  const size_t task_count = count_fits(run_experiment("--out reference --jobs 2"));
  // The time of the fits on two threads, plus startup and shutdown.
  const double run_seconds = static_cast<double>(task_count) * seconds_per_fit / 2 + 0.1;

  Random random(7);
  size_t max_repeated_fit_count = 0;
  for (int i = 0; i < kill_count; ++i) {
    const auto target = static_cast<KillTarget>(i % 3);
    const auto supervisor = start_new_run();
    std::this_thread::sleep_for(std::chrono::duration<double>(run_seconds * random.uniform()));
    kill_and_wait(*supervisor, target);
    const size_t pending_task_count = task_count - count_stored_tasks();
    const size_t fit_count_before_kill = count_logged_fits();
    resume_run(*supervisor, target);
    BOOST_TEST(count_logged_fits() - fit_count_before_kill == pending_task_count);
    BOOST_TEST((read_deterministic_tables("out") == read_deterministic_tables("reference")));
    max_repeated_fit_count = std::max(max_repeated_fit_count, count_logged_fits() - task_count);
  }
  // How many finished tasks are not yet stored depends on the machine's load.
  if (is_long_check) {
    const double seconds = static_cast<double>(max_repeated_fit_count) * seconds_per_fit;
    core::print_text(stdout, "{} kills: at most {:.2f} s of finished work was repeated\n",
                     kill_count, seconds);
    BOOST_TEST(seconds <= 1);
  }
}

// The hanging task keeps the run from ending, and the other results are too few to reach a flush
// threshold, so only the periodic flush can store them.
BOOST_AUTO_TEST_CASE(run_killed_during_a_long_task_repeats_no_finished_fit) {
  for (const KillTarget target : {KillTarget::supervisor, KillTarget::worker, KillTarget::both}) {
    write_experiment(
        "fault_injection, {type: fault_injection, name: hanging, fault: hang, trigger_row_count: "
        "20}");
    const auto supervisor = start_new_run();
    BOOST_TEST_REQUIRE(wait_until([&] { return count_stored_tasks() == 5; }));
    kill_and_wait(*supervisor, target);
    BOOST_TEST(count_logged_fits() == 5U);
    // A restarted worker also reads the experiment file again.
    write_experiment("fault_injection, {type: fault_injection, name: added, random_stream: 1}");
    resume_run(*supervisor, target);
    BOOST_TEST(count_logged_fits() == 5U + 3U);
  }
}

BOOST_AUTO_TEST_CASE(locked_directory_is_rejected_and_sigint_prints_resume_hint) {
  write_experiment("fault_injection, {type: fault_injection, name: hanging, fault: hang}");
  const auto supervisor = start_experiment("--out out --jobs 4");
  // Finished tasks are stored while other tasks are still running.
  BOOST_TEST(wait_until([&] { return count_stored_tasks() == 3; }));
  const ProgramResult concurrent_run = run_experiment("--out out --shard 1/2 --fresh");
  BOOST_TEST(concurrent_run.exit_status == 2);
  BOOST_TEST(has_diagnostic(concurrent_run.standard_error, "run-directory-locked", {"out:"}));

  const pid_t worker = find_worker_pid(*supervisor);
  kill(supervisor->get_pid(), SIGINT);
  const int status = supervisor->wait();
  BOOST_TEST(WEXITSTATUS(status) == 130);
  BOOST_TEST(has_exited(worker));
  BOOST_TEST(contains_text(read_text("log"), "run the same command again"));
  write_experiment("fault_injection");
  BOOST_TEST(count_fits(run_experiment()) == 0U);
}

BOOST_AUTO_TEST_CASE(hanging_worker_exits_with_its_supervisor) {
  write_experiment("fault_injection, {type: fault_injection, name: hanging, fault: hang}");
  const auto supervisor = start_experiment("--out out");
  BOOST_TEST(wait_until([&] { return contains_text(read_text("log"), "fitted"); }));
  kill_and_wait(*supervisor, KillTarget::supervisor);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace melon::test
