// The bagging loop (the book's figure 8.5), for any member type. A bootstrap sample is represented
// as the same table with different weights.
#pragma once

#include <functional>
#include <melon/plugin.hpp>

#include "common/ensemble/voting.hpp"

namespace melon::common {

// Calls fit_member(m, sample, random) in parallel for each m in [0, member_count). The weights of
// `sample` are the draw counts of the rows, scaled to preserve the total weight. `random` is stream
// m, positioned after the bootstrap draws.
void fit_bagged_members(
    Context context, const Training& training, size_t member_count,
    const std::function<void(size_t m, const Training& sample, Random& random)>& fit_member);

// The score obtained when each member votes only on the rows that are not in its bootstrap sample.
struct OutOfBagScore {
  size_t row_count = 0;  // rows with at least one vote; 0 if there is no score
  bool is_classification = false;
  double score = 0;  // accuracy or R²

  void describe(Description& description) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(row_count, is_classification, score);
  }
};

// Must be called in the same fit as fit_bagged_members, with `ensemble` bound to the training
// table. Only describe uses the score, so the result is empty unless training.will_describe is set.
OutOfBagScore compute_out_of_bag_score(Context context, const Training& training,
                                       const EnsemblePredictor& ensemble);

}  // namespace melon::common
