// `melon plugin check`: runs each applicable conformance check in a separate subprocess.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "system/files.hpp"

namespace melon::core {

struct CheckRequest {
  std::string library;  // a path to NAME.so, or the name of a plugin on the search path
  std::vector<fs::path> plugin_directories = {};
  std::vector<std::string> parameter_overrides = {};  // "C=10", "base.max_depth=2"
  unsigned timeout_seconds = 60;                      // per check
};

struct CheckResult {
  enum class Outcome { passed, failed, skipped };

  std::string requirement;
  Outcome outcome = Outcome::passed;
  std::string detail = {};  // what to fix, or why it was skipped
};

// Calls `on_result` as each check finishes. The process must be single-threaded. Throws an
// InputError if the library does not exist or if `request.parameter_overrides` has an invalid value
// or a combination that the plugin rejects.
void check_plugin(const CheckRequest& request,
                  const std::function<void(const CheckResult&)>& on_result);

}  // namespace melon::core
