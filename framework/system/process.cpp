#include "system/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <span>

#include "system/file_descriptor.hpp"

namespace melon::core {
namespace {

std::vector<char*> make_c_string_array(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

void add_inherited_environment(std::vector<std::string>& environment) {
  const size_t override_count = environment.size();
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::string_view name = variable.substr(0, variable.find('=') + 1);
    const auto has_same_name = [&](const std::string& other) { return other.starts_with(name); };
    if (std::ranges::none_of(std::span(environment).first(override_count), has_same_name)) {
      environment.emplace_back(variable);
    }
  }
}

}  // namespace

Process::Process(const std::string& program, std::vector<std::string> arguments,
                 const std::vector<Redirection>& redirections, std::vector<std::string> environment,
                 const std::string& working_directory) {
  add_inherited_environment(environment);
  // If SIGCHLD is ignored (the disposition is inherited), the kernel discards the child's exit
  // status.
  std::signal(SIGCHLD, SIG_DFL);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // Duplicate each source to a high descriptor first, because the target of one redirection may be
  // the source of another.
  constexpr int min_duplicate_descriptor = 10;
  std::vector<FileDescriptor> duplicates;
  for (const auto& [parent_descriptor, child_descriptor] : redirections) {
    const FileDescriptor& duplicate = duplicates.emplace_back(
        fcntl(parent_descriptor, F_DUPFD_CLOEXEC, min_duplicate_descriptor));
    posix_spawn_file_actions_adddup2(&actions, duplicate.get_descriptor(), child_descriptor);
  }
  if (working_directory != ".")
    posix_spawn_file_actions_addchdir_np(&actions, working_directory.c_str());
  const int error_code =
      posix_spawnp(&pid_, program.c_str(), &actions, nullptr, make_c_string_array(arguments).data(),
                   make_c_string_array(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error_code != 0) {
    throw std::system_error(error_code, std::generic_category(), "cannot start " + arguments[0]);
  }
}

bool Process::has_exited() {
  if (int status = 0; !wait_status_ && waitpid(pid_, &status, WNOHANG) == pid_)
    wait_status_ = status;
  return wait_status_.has_value();
}

int Process::wait() {
  while (!wait_status_) {
    if (int status = 0; waitpid(pid_, &status, 0) == pid_ || errno != EINTR) wait_status_ = status;
  }
  return *wait_status_;
}

int Process::kill() {
  if (!wait_status_) ::kill(pid_, SIGKILL);
  return wait();
}

}  // namespace melon::core
