// The only parser of describe/1 JSON, used by `melon show` and by the report's model summary.
#pragma once

#include <string_view>

#include "inspection/model_description.hpp"

namespace melon::core {

// Throws DescriptionError if `json` is malformed, a required key is missing, a value has the wrong
// type, or a column, category or parent index is out of range, in the model or in any member.
// Unknown keys are ignored. The class indices of weights and tree nodes are checked only on lookup,
// because a wrapper may fit its members on other classes than its own.
ModelDescription parse_model_description(std::string_view json, const DescriptionScope& scope);

}  // namespace melon::core
