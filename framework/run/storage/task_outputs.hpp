// The optional outputs that a task can store, in addition to its predictions and scores.
#pragma once

#include "evaluation/task_output.hpp"

namespace melon::core {

// The contents of a model file.
extern const TaskOutput model_file_output;
// The JSON of a ModelSummary, for the report.
extern const TaskOutput model_summary_output;

// Returns all the outputs that the tasks of one split must store. `is_plotted` is true if the
// report has figures for the dataset.
OutputMask select_outputs(const DatasetEvaluation& evaluation, size_t split_index, bool is_plotted);

// Resolves the bits of `mask` to their TaskOutput implementations.
OutputRequest make_output_request(OutputMask mask);

}  // namespace melon::core
