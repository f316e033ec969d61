// The extension point for optional results of a task. A higher layer defines each output and
// interprets its bytes; evaluation only computes and stores them.
#pragma once

#include <string>
#include <vector>

#include "evaluation/task.hpp"

namespace melon::core {

class DatasetEvaluation;
struct CallContext;
struct PipelineFit;
struct Split;

// What an output needs from the fit. The defaults are the cheapest.
struct FitRequirements {
  // The transformed training table, PipelineFit::stage->training, must be kept after the fit.
  bool needs_training_table = false;
  // The pipeline must accept rows other than the split's test rows, which may have missing values.
  bool predicts_new_rows = false;
  // If not 0, the model and this many of its members must keep the data for Model::describe.
  size_t described_member_count = 0;
};

// A task whose pipeline is fitted and has predicted the test rows.
struct FittedTask {
  const DatasetEvaluation& evaluation;
  const Split& split;
  const PipelineFit& fit;
  const CallContext& context;
};

struct TaskOutput {
  // From 1 to 7. It identifies the output in stored tasks, so a released value never changes or is
  // reused.
  size_t bit_index = 0;
  FitRequirements requirements = {};
  // Returns the serialized output. An exception fails the task. Must be thread-safe.
  std::string (*compute)(const FittedTask&) = nullptr;

  OutputMask get_mask() const { return make_output_mask(bit_index); }
  // Returns an empty string if `result` does not have this output.
  const std::string& get_data(const TaskResult& result) const {
    return result.output_data[bit_index];
  }
};

struct OutputRequest {
  // DatasetEvaluation::get_score_outputs(), or 0, combined with the masks of `task_outputs`.
  OutputMask mask = 0;
  std::vector<const TaskOutput*> task_outputs = {};

  // Returns requirements that satisfy every requested output.
  FitRequirements combine_requirements() const;
};

}  // namespace melon::core
