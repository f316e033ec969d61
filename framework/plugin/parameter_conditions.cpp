#include "plugin/parameter_conditions.hpp"

#include "text/strings.hpp"

namespace melon::core {

std::string format_alternatives(const std::vector<std::string>& options) {
  if (options.size() < 2) return join_strings(options);
  return join_strings({options.begin(), options.end() - 1}) + " or " + options.back();
}

std::string format_task_types(uint32_t task_types) {
  std::vector<std::string> names;
  if ((task_types & (MELON_CLASSIFICATION | MELON_SIGNED_LABELS)) != 0)
    names.emplace_back("classification");
  if ((task_types & MELON_REGRESSION) != 0) names.emplace_back("regression");
  if ((task_types & MELON_TRANSFORM) != 0) names.emplace_back("a preprocessing step");
  return format_alternatives(names);
}

std::string format_condition(const std::string& when) {
  const std::vector<std::string> operands = split_string(when, '=');
  return operands.front() + " is " + format_alternatives(split_string(operands.back(), '|'));
}

}  // namespace melon::core
