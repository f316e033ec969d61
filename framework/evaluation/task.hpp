// A task is one combination of dataset, model and split.
#pragma once

#include <melon/abi.h>

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "table/predictions.hpp"

namespace melon::core {

// A bit mask of the outputs that a task stores in addition to its predictions. A stored task that
// lacks a requested output is run again.
using OutputMask = uint64_t;

// The bits are part of the run directory format:
//   0       staged errors
//   1 to 7  TaskOutput::bit_index
//   8 + i   the training score of the metric with storage_index i
inline constexpr OutputMask staged_errors_output = 1;
inline constexpr size_t first_training_score_bit = 8;

constexpr OutputMask make_output_mask(size_t bit_index) { return OutputMask{1} << bit_index; }

struct TrainingCurve {
  std::string name;
  std::vector<uint64_t> steps;
  std::vector<double> values;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, steps, values);
  }
};

struct TaskResult {
  std::string error_message;  // empty on success; the other stored fields are set only on success
  OutputMask outputs = 0;
  Predictions predictions;                   // for the split's test rows
  std::vector<double> training_scores;       // see compute_stored_scores
  double iteration_count = -1;               // negative if the model reports none
  std::vector<TrainingCurve> curves;         // logged by the plugin
  std::vector<TrainingCurve> staged_errors;  // train_error and test_error
  std::vector<double> inner_scores;          // per candidate, if tuned; NaN if the candidate failed
  uint64_t selected_candidate = 0;
  std::vector<std::string> notices;
  // The results of TaskOutput::compute, indexed by bit_index; empty if not requested.
  std::array<std::string, first_training_score_bit> output_data;
  double fit_seconds = 0;
  double predict_seconds = 0;
  melon_status status = MELON_OK;  // the error code of a failure; not serialized

  // Discards the staged errors and output data that are not in `mask`.
  void retain_outputs(OutputMask mask) {
    if ((mask & staged_errors_output) == 0) staged_errors = {};
    for (size_t bit_index = 0; bit_index < output_data.size(); ++bit_index) {
      if ((mask & make_output_mask(bit_index)) == 0) output_data[bit_index] = {};
    }
    outputs &= mask;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(error_message, outputs, predictions, training_scores, iteration_count, curves,
            staged_errors, inner_scores, selected_candidate, notices, output_data[1],
            output_data[2], fit_seconds, predict_seconds);
    // The fields above are those of format 1, which never sets the remaining bits.
    for (size_t bit_index = 3; bit_index < output_data.size(); ++bit_index) {
      if ((outputs & make_output_mask(bit_index)) != 0) archive(output_data[bit_index]);
    }
  }
};

struct TaskOptions {
  // True if no other task runs concurrently. If false, an out-of-memory error may be caused by
  // another task.
  bool is_exclusive = true;
  std::function<void(const std::string&)> write_log = {};  // receives each line of the training log
};

}  // namespace melon::core
