#include "common/tree_training/splitter.hpp"

#include <algorithm>
#include <numeric>

namespace melon::common {

Splitter::Splitter(Context context, const TableSearchInput& table, size_t sample_size,
                   bool is_parallel)
    : context_(context),
      table_(table),
      sample_size_(sample_size),
      is_parallel_(is_parallel),
      columns_(table.table.columns()),
      sampled_count_(columns_.size()) {
  std::ranges::iota(columns_, 0U);
  // Prevents reallocation, so that a SplitRouting stays valid.
  searches_.reserve(is_parallel ? max_group_count : 1);
  searches_.emplace_back(table);
}

void Splitter::sample_next_column(Random& random) {
  column_splits_.reset();
  std::swap(columns_[sampled_count_],
            columns_[sampled_count_ + random.below(columns_.size() - sampled_count_)]);
  ++sampled_count_;
}

Split Splitter::select_split(const NodeSearchInput& node, Random& random) {
  column_splits_.reset();
  if (sample_size_ < columns_.size()) {
    for (sampled_count_ = 0; sampled_count_ < sample_size_;) sample_next_column(random);
  }
  const bool uses_gain_ratio =
      node.targets.uses_entropy && table_.parameters.criterion == Criterion::gain_ratio;
  Split best = uses_gain_ratio ? select_by_gain_ratio(node) : select_by_gain(node);
  // If no sampled column has a valid split, sample more columns before making a leaf.
  while (!best.is_valid() && sampled_count_ < columns_.size()) {
    sample_next_column(random);
    searches_.front().search_columns(node, {&columns_[sampled_count_ - 1], 1}, best);
  }
  return best;
}

const std::vector<Split>& Splitter::find_column_splits(const NodeSearchInput& node) {
  if (column_splits_) return *column_splits_;
  std::vector<Split>& splits = column_splits_.emplace(sampled_count_);
  run_per_column(sampled_count_, node.rows.size, [&](ColumnSearch& search, size_t i) {
    search.search_columns(node, {&columns_[i], 1}, splits[i]);
  });
  std::erase_if(splits, [](const Split& split) { return !split.is_valid(); });
  return splits;
}

std::vector<CandidateSummary> Splitter::summarize_candidates(const NodeSearchInput& node) {
  constexpr size_t max_candidate_count = 50;
  std::vector<Split> splits = find_column_splits(node);
  if (splits.size() > max_candidate_count) {
    std::ranges::stable_sort(splits, std::greater(),
                             [](const Split& split) { return split.threshold.gain; });
    splits.resize(max_candidate_count);
  }
  std::vector<CandidateSummary> summaries(splits.size());
  run_per_column(splits.size(), node.rows.size, [&](ColumnSearch& search, size_t i) {
    const Split& split = splits[i];
    const bool is_numeric = split.kind == Split::Kind::threshold;
    summaries[i] = {
        split.column, split.threshold.gain * node.targets.gain_scale,
        is_numeric ? search.compute_routing(node.rows, node.targets, split).threshold : HUGE_VAL};
  });
  return summaries;
}

Split Splitter::select_by_gain(const NodeSearchInput& node) {
  const NodeTargets& targets = node.targets;
  Split best;
  if (should_parallelize(sampled_count_, node.rows.size)) {
    for (const Split& split : find_column_splits(node)) {
      if (split.threshold.gain >
          best.threshold.gain + targets.compute_tolerance(best.threshold.gain))
        best = split;
    }
    return best;
  }
  searches_.front().search_columns(node, {columns_.data(), sampled_count_}, best);
  return best;
}

// C4.5's rule: only splits with at least the mean gain are considered, because the ratio alone
// favors very unbalanced splits.
Split Splitter::select_by_gain_ratio(const NodeSearchInput& node) {
  const std::vector<Split>& splits = find_column_splits(node);
  double mean_gain = 0;
  for (const Split& split : splits)
    mean_gain += split.threshold.gain / static_cast<double>(splits.size());
  Split best;
  double best_ratio = -1;
  for (const Split& split : splits) {
    if (split.threshold.gain < mean_gain - node.targets.compute_tolerance(mean_gain)) continue;
    const double ratio = split.threshold.gain / std::max(split.compute_split_information(), 1e-300);
    if (ratio > best_ratio + node.targets.compute_tolerance(best_ratio)) {
      best = split;
      best_ratio = ratio;
    }
  }
  return best;
}

}  // namespace melon::common
