#include "evaluation/tuning.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <melon/random.hpp>

#include "metrics/metric_accumulator.hpp"
#include "system/parallel.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

constexpr uint64_t inner_stream = UINT64_MAX - 2;

// Uses a tolerance, because equal means that were summed in different orders differ by rounding
// error.
bool is_better(double score, double best, const Metric& metric) {
  constexpr double relative_tolerance = 1e-12;
  return (metric.is_higher_better() ? score - best : best - score) >
         relative_tolerance * std::abs(best);
}

// Records each candidate's failure on the lowest inner split index, independently of thread timing.
class CandidateFailures {
 public:
  void record_failure(size_t candidate_index, size_t split_index, const std::string& cause) {
    const std::scoped_lock lock(mutex_);
    auto& earliest = failures_.try_emplace(candidate_index, split_index, cause).first->second;
    if (split_index < earliest.first) earliest = {split_index, cause};
  }
  bool has_failed_before(size_t candidate_index, size_t split_index) const {
    const std::scoped_lock lock(mutex_);
    return failures_.contains(candidate_index) && failures_.at(candidate_index).first < split_index;
  }
  std::string get_cause_or(size_t candidate_index, const std::string& fallback) const {
    const std::scoped_lock lock(mutex_);
    return failures_.contains(candidate_index) ? failures_.at(candidate_index).second : fallback;
  }

 private:
  mutable std::mutex mutex_;
  std::map<size_t, std::pair<size_t, std::string>> failures_;
};

bool is_out_of_memory(const Error& error) {
  return error.status() == MELON_OUT_OF_MEMORY || error.status() == MELON_MEMORY_REFUSED;
}

TuningResult select_best_candidate(const ModelSpec& model, const Metric& metric,
                                   const std::vector<MetricAccumulator>& accumulators,
                                   const CandidateFailures& failures) {
  const size_t no_candidate = accumulators.size();
  TuningResult result{no_candidate, {}, {}};
  for (size_t c = 0; c < accumulators.size(); ++c) {
    const double score = result.scores.emplace_back(
        accumulators[c].compute_result(*metric.descriptor).mean.value_or(NAN));
    if (std::isnan(score)) {
      result.notices.push_back(
          format_text("tuning candidate {} failed: {}",
                      format_parameter_values(model.candidates[c].tuned_values),
                      failures.get_cause_or(c, metric.name + " is undefined for its predictions")));
    } else if (result.selected_candidate == no_candidate ||
               is_better(score, result.scores[result.selected_candidate], metric)) {
      result.selected_candidate = c;
    }
  }
  if (result.selected_candidate == no_candidate)
    throw Error("all tuning candidates failed; " + result.notices.front());
  return result;
}

}  // namespace

Tuner::Tuner(const DatasetEvaluation& evaluation, const SplitFitter& outer_fitter,
             std::vector<const ModelSpec*> models)
    : evaluation_(&evaluation), outer_fitter_(&outer_fitter) {
  std::erase_if(models, [](const ModelSpec* model) { return !model->is_tuned; });
  candidates_ = collect_candidates(models);
}

size_t Tuner::initialize_inner_splits() {
  const std::scoped_lock lock(mutex_);
  if (inner_splits_.empty()) {
    splitter_ = evaluation_->make_inner_splitter(
        outer_fitter_->get_split().training, Random::at(outer_fitter_->get_seed(), inner_stream));
    inner_splits_.resize(splitter_ ? splitter_->get_split_count() : 1);
  }
  return inner_splits_.size();
}

Split Tuner::make_inner_split(size_t index) const {
  const Split& outer_split = outer_fitter_->get_split();
  if (!splitter_)
    return {outer_split.training, outer_split.draw_counts,
            evaluation_->get_dataset().validation_rows};
  // Bootstrap duplicates are stored in `draw_counts`, so all copies of a row fall in the same inner
  // fold.
  Split split = splitter_->make_split(index);
  for (size_t i = 0; i < outer_split.draw_counts.size(); ++i) {
    const size_t next_index = split.draw_counts.size();
    if (next_index < split.training.size() && split.training[next_index] == outer_split.training[i])
      split.draw_counts.push_back(outer_split.draw_counts[i]);
  }
  return split;
}

// The last candidate to acquire an inner split takes ownership, so its tables are freed after that
// fit.
std::shared_ptr<SplitFitter> Tuner::acquire_split_fitter(size_t index) {
  const std::scoped_lock lock(mutex_);
  auto& [split_fitter, acquisition_count] = inner_splits_[index];
  if (!split_fitter) {
    const uint64_t seed =
        Random::at(Random::at(outer_fitter_->get_seed(), inner_stream), UINT32_MAX + index);
    split_fitter = std::make_shared<SplitFitter>(*evaluation_, make_inner_split(index), candidates_,
                                                 seed, FitRequirements{});
  }
  return ++acquisition_count < candidates_.size() ? split_fitter
                                                  : std::exchange(split_fitter, nullptr);
}

TuningResult Tuner::select_candidate(const ModelSpec& model, bool is_exclusive) {
  const Metric& metric = evaluation_->get_tuning_metric();
  const size_t candidate_count = model.candidates.size();
  const size_t split_count = initialize_inner_splits();
  std::vector<MetricAccumulator> accumulators(
      candidate_count, {evaluation_->get_dataset(), {metric.descriptor}, split_count, false});
  CandidateFailures failures;
  // Returns false if the trial ran out of memory and must be retried.
  const auto run_trial = [&](size_t trial, bool is_final_attempt) {
    const size_t split_index = trial / candidate_count;
    const size_t c = trial % candidate_count;
    const std::shared_ptr<SplitFitter> split_fitter = acquire_split_fitter(split_index);
    if (failures.has_failed_before(c, split_index)) return true;
    try {
      const CallContext context{&evaluation_->get_registry(), split_fitter->get_seed()};
      const PipelineFit fit = split_fitter->fit(model.candidates[c], false, context);
      accumulators[c].add_split(split_index, split_fitter->get_split().test,
                                predict(fit.pipeline.model, fit.stage->test.get_view(), context));
    } catch (const Error& error) {
      if (is_out_of_memory(error) && !is_exclusive) throw;
      if (is_out_of_memory(error) && !is_final_attempt) return false;
      failures.record_failure(c, split_index, error.what());
    }
    return true;
  };
  // Trials are ordered by split, so that few splits' tables are in memory at once. They run in a
  // single loop, so that no thread waits for a split's last candidate.
  std::vector<char> is_finished(split_count * candidate_count);
  parallel_for(is_finished.size(),
               [&](size_t trial) { is_finished[trial] = run_trial(trial, false) ? 1 : 0; });
  for (size_t trial = 0; trial < is_finished.size(); ++trial) {
    if (is_finished[trial] == 0) run_trial(trial, true);
  }
  return select_best_candidate(model, metric, accumulators, failures);
}

}  // namespace melon::core
