// Selects a model's best candidate on inner splits of one outer split's training rows.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "evaluation/split_fitter.hpp"

namespace melon::core {

struct TuningResult {
  size_t selected_candidate = 0;
  std::vector<double> scores;  // per candidate; NaN if it failed
  std::vector<std::string> notices;
};

class Tuner {
 public:
  // Call select_candidate once per tuned model in `models`. They share the steps fitted on the
  // inner splits.
  Tuner(const DatasetEvaluation& evaluation, const SplitFitter& outer_fitter,
        std::vector<const ModelSpec*> models);

  // Throws Error if every candidate fails. The result must not depend on concurrent memory use: an
  // out-of-memory Error is rethrown unless `is_exclusive`, in which case the trial is retried
  // serially.
  TuningResult select_candidate(const ModelSpec& model, bool is_exclusive);

 private:
  struct InnerSplit {
    std::shared_ptr<SplitFitter> split_fitter;
    size_t acquisition_count = 0;
  };

  size_t initialize_inner_splits();
  std::shared_ptr<SplitFitter> acquire_split_fitter(size_t index);
  Split make_inner_split(size_t index) const;

  const DatasetEvaluation* evaluation_;
  const SplitFitter* outer_fitter_;
  std::vector<const Candidate*> candidates_;
  std::mutex mutex_;
  std::unique_ptr<Splitter> splitter_;
  std::vector<InnerSplit> inner_splits_;
};

}  // namespace melon::core
