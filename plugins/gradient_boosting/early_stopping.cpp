#include "gradient_boosting/early_stopping.hpp"

#include "common/tree/traversal.hpp"

namespace melon::boosting {

CompactedRows::CompactedRows(const Rows& rows) : table_(rows.table.abi()) {
  std::vector<size_t> selected_rows;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows.weight(i) <= 0) continue;
    selected_rows.push_back(i);
    targets_.push_back(rows.targets[i]);
    weights_.push_back(rows.weight(i));
  }
  if (selected_rows.empty()) {
    throw Error(
        "early stopping needs at least one validation row, but none was held out; increase "
        "validation_fraction or set early_stopping: false");
  }
  cells_.reserve(selected_rows.size() * rows.table.columns());
  for (size_t j = 0; j < rows.table.columns(); ++j) {
    for (const size_t i : selected_rows) cells_.push_back(rows.table(i, j));
  }
  table_.row_count = selected_rows.size();
  table_.cells = cells_.data();
  table_.cache = nullptr;
}

bool EarlyStopping::record_round_and_check_stop(Context context,
                                                std::span<const common::Tree> trees) {
  constexpr double min_improvement = 1e-7;
  common::add_leaf_values(context, trees, table_, scores_);
  const double loss = loss_.compute_loss(context, loss_targets_, scores_, {});
  context.curve("validation_loss", ++round_,
                loss * loss_.get_target_scale() * loss_.get_target_scale());
  if (loss < best_loss_ - min_improvement) {
    best_loss_ = loss;
    best_round_ = round_;
  }
  return round_ - best_round_ >= patience_;
}

}  // namespace melon::boosting
