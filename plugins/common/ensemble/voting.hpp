// Combines the predictions of ensemble members: a weighted vote for classification, a weighted mean
// for regression. Votes are added in member order, so the result does not depend on the thread
// count.
#pragma once

#include <functional>
#include <melon/plugin.hpp>
#include <span>
#include <vector>

namespace melon::common {

// The members of an ensemble, bound to one input table.
struct EnsemblePredictor {
  size_t member_count = 0;
  size_t class_count = 0;       // 0 for regression
  bool is_soft_voting = false;  // members vote with probabilities instead of class labels
  // Writes the prediction of member m, which has scores only if `is_soft_voting`. Rows where
  // `row_mask` is 0 may get any class or value; an empty `row_mask` selects all rows. Must be
  // thread-safe.
  std::function<void(size_t m, Prediction, std::span<const double> row_mask)> predict;
  std::span<const double> vote_weights = {};  // one per member; empty means all 1
};

// Sets each class score to its fraction of the vote, and predicts the class with the largest
// fraction.
void predict_by_voting(Context context, const EnsemblePredictor& ensemble, Prediction prediction);

// Like predict_by_voting, but writes `prediction` and calls `on_stage_done` after each member.
void predict_stages_by_voting(Context context, const EnsemblePredictor& ensemble,
                              Prediction prediction, StageDone on_stage_done);

// Returns 1 for each row that member m votes on and 0 for the others. Must be thread-safe.
using RowMaskFunction = std::function<std::vector<double>(size_t m)>;

// Returns the total vote weight of each row. The prediction of a row with total 0 is undefined.
std::vector<double> predict_by_masked_voting(Context context, const EnsemblePredictor& ensemble,
                                             Prediction prediction,
                                             const RowMaskFunction& get_row_mask);

}  // namespace melon::common
