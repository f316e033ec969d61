// Formats the conditions under which a parameter applies.
#pragma once

#include <melon/abi.h>

#include <string>
#include <vector>

namespace melon::core {

// Pass it to Estimator::find_unused_parameters to check only the `when` conditions.
inline constexpr uint32_t all_task_types =
    MELON_CLASSIFICATION | MELON_REGRESSION | MELON_SIGNED_LABELS | MELON_TRANSFORM;

// "a, b or c"
std::string format_alternatives(const std::vector<std::string>& options);
// "classification or regression"
std::string format_task_types(uint32_t task_types);
// Formats "solver=gd|sgd" as "solver is gd or sgd".
std::string format_condition(const std::string& when);

}  // namespace melon::core
