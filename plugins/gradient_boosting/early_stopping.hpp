// Early stopping and its validation rows.
#pragma once

#include <melon/context.hpp>
#include <span>
#include <vector>

#include "common/tree/tree.hpp"
#include "gradient_boosting/loss.hpp"

namespace melon::boosting {

// A copy of the rows with positive weight, so that each round predicts only those rows.
class CompactedRows {
 public:
  explicit CompactedRows(const Rows& rows);
  CompactedRows(const CompactedRows&) = delete;
  CompactedRows& operator=(const CompactedRows&) = delete;

  Rows get_rows() const { return {Table(table_), targets_, weights_}; }

 private:
  std::vector<double> cells_;
  std::vector<double> targets_;
  std::vector<double> weights_;

  melon_table table_;
};

class EarlyStopping {
 public:
  EarlyStopping(const Rows& rows, const Loss& loss, size_t patience)
      : table_(rows.table),
        loss_targets_(loss.make_targets(rows)),
        loss_(loss),
        patience_(patience),
        scores_(loss.make_initial_scores(rows.size())) {}

  // Adds the next round's `trees` to the scores and logs the validation loss. Returns true if the
  // loss has not improved for `patience` rounds.
  bool record_round_and_check_stop(Context context, std::span<const common::Tree> trees);
  size_t get_best_round() const { return best_round_; }

 private:
  Table table_;
  LossTargets loss_targets_;
  const Loss& loss_;
  size_t patience_;
  std::vector<double> scores_;
  size_t round_ = 0;
  size_t best_round_ = 1;
  double best_loss_ = HUGE_VAL;
};

}  // namespace melon::boosting
