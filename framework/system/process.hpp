// A child process.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace melon::core {

class Process {
 public:
  // Makes `child_descriptor` in the child a duplicate of `parent_descriptor`.
  struct Redirection {
    int parent_descriptor;
    int child_descriptor;
  };

  // `program` is searched for on PATH. `environment` has NAME=VALUE entries that override the
  // inherited variables.
  Process(const std::string& program, std::vector<std::string> arguments,
          const std::vector<Redirection>& redirections, std::vector<std::string> environment = {},
          const std::string& working_directory = ".");
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { kill(); }

  pid_t get_pid() const { return pid_; }
  bool has_exited();
  // Both return the raw waitpid status.
  int wait();
  int kill();

 private:
  pid_t pid_ = 0;
  std::optional<int> wait_status_;
};

}  // namespace melon::core
