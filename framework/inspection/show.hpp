// melon show: prints a saved pipeline and its learned parameters.
#pragma once

#include <string>

#include "estimator/model_file.hpp"

namespace melon::core {

// Human-readable output: weights by column name, trees in the book's notation, ensemble members.
std::string format_model_text(const SavedModel& saved_model, const CallContext& call_context);

// Outputs each step and the model, with its input columns and its complete describe/1 object.
std::string format_model_json(const SavedModel& saved_model, const CallContext& call_context);

}  // namespace melon::core
