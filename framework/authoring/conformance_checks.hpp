// The requirements on every plugin, each checked on a small synthetic dataset.
#pragma once

#include <string>
#include <vector>

#include "authoring/check_datasets.hpp"

namespace melon::core {

// Thrown when the plugin ran but violated a requirement. The message says what to fix.
class ConformanceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void check_requirement(bool is_met, const std::string& message) {
  if (!is_met) throw ConformanceError(message);
}

struct ConformanceCheck {
  const char* requirement;
  void (*run)(const CheckConfiguration&);
  // Appended to the message of an error that the plugin itself throws.
  const char* fix_hint = nullptr;
  // The check applies if the task type or native capabilities include any of these flags. 0 means
  // always.
  melon_capabilities required_capabilities = 0;
  const char* skip_reason = nullptr;
  melon_capabilities excluded_capabilities = 0;
};

bool is_check_applicable(const ConformanceCheck& check, const CheckConfiguration& configuration);

// The first check is a prerequisite: if it fails, all the others would fail too.
std::vector<ConformanceCheck> list_conformance_checks();

}  // namespace melon::core
