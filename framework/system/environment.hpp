#pragma once

#include <cstdlib>
#include <string>

namespace melon::core {

// Returns an empty string if the variable is not set.
inline std::string get_environment_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): only main sets one
  return value != nullptr ? value : "";
}

}  // namespace melon::core
