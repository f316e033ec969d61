// Builds the model summary for the report while the first split's fitted model is still in memory.
#pragma once

#include <string>

#include "estimator/fitted_pipeline.hpp"
#include "protocols/splits.hpp"

namespace melon::core {

// The report plots an ensemble's first tree and the weights of at most this many members.
inline constexpr size_t max_summarized_member_count = 12;

// Returns JSON of bounded size. The model's marked_rows are indices into `split.training`.
// `pipeline` may lack an inserted impute step if the split has no missing values.
std::string summarize_model(const FittedPipeline& pipeline, const Dataset& dataset,
                            const Split& split, const CallContext& context);

}  // namespace melon::core
