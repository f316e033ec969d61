#include "common/tree_training/categorical_splits.hpp"

#include <algorithm>
#include <set>

namespace melon::common {

// Returns a function that gives row i's SplitTerms, using its class's score as the target.
auto CategoryRanker::make_scored_terms_getter(const NodeTargets& targets) const {
  return [split_terms = targets.split_terms, scores = class_scores_.data()](size_t i) {
    const auto [fraction, label] = split_terms[i];
    return SplitTerms{fraction, fraction * scores[static_cast<ptrdiff_t>(label)]};
  };
}

void CategoryRanker::sum_by_category(const NodeTargets& targets, const int64_t* categories,
                                     size_t category_count) {
  for (const uint32_t category : get_present_categories()) sums_[category] = {0, 0};
  if (sums_.size() < category_count) sums_.resize(category_count, {0, 0});
  const auto accumulate_terms = [sums = sums_.data(), size = targets.size,
                                 categories](const auto& get_terms) {
    for (size_t i = 0; i < size; ++i) {
      const SplitTerms before = sums[categories[i]];
      const SplitTerms row = get_terms(i);
      sums[categories[i]] = {before.fraction + row.fraction, before.term + row.term};
    }
  };
  if (targets.has_scalar_target()) {
    accumulate_terms([split_terms = targets.split_terms](size_t i) { return split_terms[i]; });
  } else {
    accumulate_terms(make_scored_terms_getter(targets));
  }
  find_present_categories(categories, targets.size, category_count);
}

void CategoryRanker::find_present_categories(const int64_t* categories, size_t size,
                                             size_t category_count) {
  SplitTerms* sums = sums_.data();
  uint32_t* present_categories = present_categories_.acquire(category_count);
  size_t present_count = 0;
  if (category_count <= 8 * size) {
    for (uint32_t category = 0; category < category_count; ++category) {
      present_categories[present_count] = category;
      present_count += sums[category].fraction > 0 ? 1 : 0;
    }
  } else {
    // A negated fraction marks a category that is already listed.
    for (size_t i = 0; i < size; ++i) {
      double& fraction = sums[categories[i]].fraction;
      present_categories[present_count] = categories[i];
      present_count += fraction > 0 ? 1 : 0;
      fraction = -std::abs(fraction);
    }
    for (size_t c = 0; c < present_count; ++c) sums[present_categories[c]].fraction *= -1;
  }
  present_count_ = present_count;
}

// One power iteration: scoring categories by their classes, then classes by their categories, moves
// the scores toward the first principal component of the categories' class fractions (Coppersmith
// et al., 1999).
void CategoryRanker::rescore_classes(const NodeTargets& targets, const int64_t* categories) {
  double mean = 0;
  for (const uint32_t category : get_present_categories()) mean += sums_[category].term;
  for (const uint32_t category : get_present_categories())
    sums_[category].term = sums_[category].term / sums_[category].fraction - mean;
  for (size_t i = 0; const ClassRun run : targets.class_runs) {
    double score = 0;
    for (; i < run.end; ++i) score += targets.split_terms[i].fraction * sums_[categories[i]].term;
    class_scores_.data()[run.label] = score;
  }
  for (const uint32_t category : get_present_categories()) sums_[category].term = 0;
  const auto get_terms = make_scored_terms_getter(targets);
  for (size_t i = 0; i < targets.size; ++i) sums_[categories[i]].term += get_terms(i).term;
}

// Returns the codes of the present categories.
NodeCodes CategoryRanker::encode_categories(size_t level_count) {
  const size_t category_count = present_count_;
  double* means = means_.acquire(category_count);
  double min_mean = HUGE_VAL;
  double max_mean = -HUGE_VAL;
  for (size_t c = 0; c < category_count; ++c) {
    const SplitTerms sum = sums_[get_present_categories()[c]];
    means[c] = sum.term / sum.fraction;
    min_mean = std::min(min_mean, means[c]);
    max_mean = std::max(max_mean, means[c]);
  }
  int64_t* codes = codes_.acquire(category_count);
  if (max_mean - min_mean < 1e-200) {
    // No order has a positive gain, but a zero-gain split may enable a gain in the children.
    const auto [first, last] = std::ranges::minmax(get_present_categories());
    std::copy_n(present_categories_.data(), category_count, codes);
    return {codes, first, last};
  }
  const double scale = (static_cast<double>(level_count) - 0.5) / (max_mean - min_mean);
  for (size_t c = 0; c < category_count; ++c)
    codes[c] = static_cast<int64_t>((means[c] - min_mean) * scale);
  return {codes, 0, static_cast<int64_t>(level_count) - 1};
}

void CategoryRanker::encode_rows(const NodeTargets& targets, int64_t* categories,
                                 size_t category_count) {
  if (!targets.has_scalar_target()) {
    // Initial scores: the majority class against the rest.
    const auto majority_class =
        std::ranges::max_element(targets.class_runs, {}, &ClassRun::fraction);
    double* scores = class_scores_.acquire(targets.get_label_bound());
    for (const ClassRun& run : targets.class_runs) scores[run.label] = 0;
    scores[majority_class->label] = 1;
  }
  if (targets.size <= ColumnBatch::max_row_count) {
    std::array<SplitTerms, ColumnBatch::max_row_count> scored_terms;
    for (size_t i = 0; i < targets.size && !targets.has_scalar_target(); ++i)
      scored_terms[i] = make_scored_terms_getter(targets)(i);
    encode_by_mean(targets.has_scalar_target() ? targets.split_terms : scored_terms.data(),
                   targets.size, categories);
    return;
  }
  sum_by_category(targets, categories, category_count);
  if (!targets.has_scalar_target() && targets.size > 2 * ColumnBatch::max_row_count)
    rescore_classes(targets, categories);
  // With more than two classes the order is a heuristic, which more levels would not improve.
  constexpr size_t heuristic_level_count = 16;
  const NodeCodes codes =
      encode_categories(targets.has_scalar_target() ? level_count_ : heuristic_level_count);
  int64_t* code_by_category = code_by_category_.acquire(category_count);
  for (size_t c = 0; c < present_count_; ++c)
    code_by_category[get_present_categories()[c]] = codes.values[c];
  for (size_t i = 0, size = targets.size; i < size; ++i)
    categories[i] = code_by_category[categories[i]];
}

bool CategoryRanker::search_category_sums(const NodeTargets& targets, const int64_t* categories,
                                          size_t category_count, ThresholdScratch& scratch,
                                          ScoredThreshold& best) {
  sum_by_category(targets, categories, category_count);
  const NodeCodes codes = encode_categories(level_count_);
  SplitTerms* split_terms = merged_terms_.acquire(present_count_);
  for (size_t c = 0; c < present_count_; ++c) split_terms[c] = sums_[get_present_categories()[c]];
  merged_targets_.size = present_count_;
  merged_targets_.split_terms = split_terms;
  merged_targets_.mean = targets.mean;
  merged_targets_.uses_entropy = targets.uses_entropy;
  merged_targets_.impurity = targets.impurity;
  return search_codes(merged_targets_, codes, {codes.min_code, codes.max_code}, scratch, best);
}

std::vector<uint32_t> find_node_categories(const BinnedColumn& column, const NodeRows& node) {
  std::set<uint32_t> present_categories;
  for (size_t i = 0; i < node.size; ++i) present_categories.insert(column.get_code(node.rows[i]));
  present_categories.erase(column.bin_count);
  return {present_categories.begin(), present_categories.end()};
}

namespace {

// Each branch's row count, weight fraction and sums: one per class, or one of SplitTerms::term.
class BranchStatistics {
 public:
  BranchStatistics(const NodeTargets& targets, const int64_t* categories, size_t branch_count)
      : row_counts(branch_count + 1),
        fractions(branch_count + 1),
        has_class_sums_(targets.uses_entropy || !targets.has_scalar_target()),
        uses_entropy_(targets.uses_entropy),
        sums_per_branch_(has_class_sums_ ? targets.class_runs.size() : 1),
        sums_((branch_count + 1) * sums_per_branch_) {
    for (size_t i = 0, k = 0; i < targets.size; ++i) {
      const SplitTerms row = targets.split_terms[i];
      if (has_class_sums_ && i == targets.class_runs[k].end) ++k;
      ++row_counts[categories[i]];
      fractions[categories[i]] += row.fraction;
      sums_[categories[i] * sums_per_branch_ + k] += has_class_sums_ ? row.fraction : row.term;
    }
  }

  // Returns the branch's purity times its weight fraction. A split's gain is the sum of this over
  // its branches, minus the node's purity.
  double compute_weighted_purity(size_t branch, bool with_missing) const {
    const size_t missing_index = row_counts.size() - 1;
    const double fraction = fractions[branch] + (with_missing ? fractions[missing_index] : 0);
    if (fraction == 0) return 0;
    double terms = 0;
    for (size_t k = 0; k < sums_per_branch_; ++k) {
      const double sum = sums_[branch * sums_per_branch_ + k] +
                         (with_missing ? sums_[missing_index * sums_per_branch_ + k] : 0);
      terms += uses_entropy_ ? x_log_x(sum) : sum * sum;
    }
    return uses_entropy_ ? terms - x_log_x(fraction) : terms / fraction;
  }

  std::vector<size_t> row_counts;
  std::vector<double> fractions;

 private:
  bool has_class_sums_;
  bool uses_entropy_;
  size_t sums_per_branch_;
  std::vector<double> sums_;
};

double compute_node_purity(const NodeTargets& targets) {
  if (targets.uses_entropy) return -targets.impurity;
  return targets.has_scalar_target() ? 0 : 1 - targets.impurity;
}

}  // namespace

MultiwaySplit evaluate_multiway_split(const NodeTargets& targets, const int64_t* categories,
                                      size_t branch_count, size_t min_row_count) {
  const BranchStatistics statistics(targets, categories, branch_count);
  const size_t missing_row_count = statistics.row_counts.back();
  size_t non_empty_count = 0;
  size_t undersized_count = 0;
  double gain = -compute_node_purity(targets);
  double split_information = 0;
  for (size_t b = 0; b < branch_count; ++b) {
    if (statistics.row_counts[b] == 0) continue;
    ++non_empty_count;
    undersized_count += statistics.row_counts[b] < min_row_count ? 1 : 0;
    gain += statistics.compute_weighted_purity(b, false);
    split_information -= x_log_x(statistics.fractions[b]);
  }

  MultiwaySplit best;
  for (uint32_t b = 0; b < branch_count && non_empty_count >= 2; ++b) {
    const size_t other_undersized_count =
        undersized_count - (statistics.row_counts[b] < min_row_count ? 1 : 0);
    if (statistics.row_counts[b] == 0 || other_undersized_count > 0 ||
        statistics.row_counts[b] + missing_row_count < min_row_count)
      continue;
    const double gain_with_missing =
        std::max(0.0, gain + (statistics.compute_weighted_purity(b, true) -
                              statistics.compute_weighted_purity(b, false)));
    const double margin = targets.compute_tolerance(gain_with_missing);
    const bool has_more_weight =
        statistics.fractions[b] > statistics.fractions[best.missing_branch] * (1 + 1e-10);
    if (gain_with_missing > best.gain + (has_more_weight ? -margin : margin)) {
      const double fraction = statistics.fractions[b];
      best = {
          gain_with_missing,
          split_information + x_log_x(fraction) - x_log_x(fraction + statistics.fractions.back()),
          b};
    }
  }
  return best;
}

}  // namespace melon::common
