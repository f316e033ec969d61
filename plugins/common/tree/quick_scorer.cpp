// QuickScorer (Lucchese et al., 2015). Leaves are numbered from left to right. A split that sends a
// row right excludes the leaves of its left subtree, whether or not the row reaches that split. The
// row's leaf is the first one that is not excluded. A set of leaves is a 64-bit mask.
#include "common/tree/quick_scorer.hpp"

#include <map>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/tree/quick_scorer.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "common/tree/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace melon::common::HWY_NAMESPACE {
namespace {

constexpr size_t max_leaf_count = 64;
constexpr size_t max_node_count = 2 * max_leaf_count - 1;

// One leaf mask per row of a batch. The masks stay in registers.
constexpr size_t vectors_per_batch = 8;
constexpr size_t batch_row_count = vectors_per_batch * lane_count;
using LeafMasks = std::array<IntegerVector, vectors_per_batch>;

struct ThresholdSplit {
  const double* cells;
  double threshold;
  int64_t left_leaves;
};

// Indexed by category, with a last entry for missing values. Bit t is set if categorical split t
// lists the category.
using CategorySplitMasks = std::vector<int64_t>;

HWY_INLINE void exclude_leaves(Mask goes_right, IntegerVector left_leaves,
                               IntegerVector& excluded_leaves) {
  excluded_leaves = hn::IfThenElse(goes_right, excluded_leaves | left_leaves, excluded_leaves);
}

class QuickScorer {
 public:
  QuickScorer(const Tree& tree, Table table) : table_(table) {
    std::array<size_t, max_node_count> leaf_counts;  // of each node's subtree
    for (size_t n = tree.size(); n-- > 0;)
      leaf_counts[n] = tree[n].is_leaf() ? 1
                                         : leaf_counts[tree[n].first_child] +
                                               leaf_counts[tree[n].first_child + 1];
    std::array<size_t, max_node_count> first_leaf{};
    for (size_t n = 0; n < tree.size(); ++n) {
      if (tree[n].is_leaf()) {
        leaf_values_[first_leaf[n]] = tree[n].value;
        continue;
      }
      const size_t left = tree[n].first_child;
      first_leaf[left] = first_leaf[n];
      first_leaf[left + 1] = first_leaf[n] + leaf_counts[left];
      add_split(tree, tree[n], ((uint64_t{1} << leaf_counts[left]) - 1) << first_leaf[n]);
    }
  }

  // Computes the leaf values of batch_row_count rows.
  HWY_INLINE void score_batch(size_t first_row, double* values) const {
    LeafMasks excluded_leaves;
    excluded_leaves.fill(splat_integer(0));
    if (!split_masks_.empty()) apply_categorical_splits(first_row, excluded_leaves);
    apply_threshold_splits<false>(first_row, excluded_leaves);
    apply_threshold_splits<true>(first_row, excluded_leaves);
    alignas(64) std::array<int64_t, batch_row_count> leaf_masks;
    for (size_t v = 0; v < vectors_per_batch; ++v)
      hn::Store(excluded_leaves[v], integer_tag, &leaf_masks[v * lane_count]);
    for (size_t i = 0; i < batch_row_count; ++i)
      values[i] = leaf_values_[std::countr_one<uint64_t>(leaf_masks[i])];
  }

 private:
  void add_split(const Tree& tree, const Node& node, int64_t left_leaves) {
    if (node.get_split_type() == Node::SplitType::threshold) {
      const size_t side = node.get_missing_branch();
      threshold_splits_[side][threshold_split_counts_[side]++] = {
          table_.column(node.get_column()).data(), node.value, left_leaves};
      return;
    }
    const int64_t bit = int64_t{1} << categorical_split_count_;
    categorical_left_leaves_[categorical_split_count_++] = left_leaves;
    if (node.get_missing_branch() != 0) default_right_bits_ |= bit;
    const size_t category_count = table_.category_count(node.get_column());
    CategorySplitMasks& split_masks =
        split_masks_.try_emplace(node.get_column(), category_count + 1).first->second;
    tree.for_each_listed_category(node, [&](size_t category) {
      if (category < category_count) split_masks[category] |= bit;
    });
  }

  template <bool missing_goes_right>
  HWY_INLINE void apply_threshold_splits(size_t first_row, LeafMasks& excluded_leaves) const {
    constexpr size_t side = missing_goes_right ? 1 : 0;
    for (const ThresholdSplit& split :
         std::span(threshold_splits_[side]).first(threshold_split_counts_[side])) {
      const DoubleVector threshold = splat_double(split.threshold);
      const IntegerVector left = splat_integer(split.left_leaves);
      for (size_t v = 0; v < vectors_per_batch; ++v) {
        const DoubleVector cell = hn::LoadU(double_tag, split.cells + first_row + v * lane_count);
        const auto goes_right = missing_goes_right ? hn::Not(cell <= threshold) : cell > threshold;
        exclude_leaves(hn::RebindMask(integer_tag, goes_right), left, excluded_leaves[v]);
      }
    }
  }

  // One table lookup per column evaluates all splits on that column.
  HWY_INLINE void apply_categorical_splits(size_t first_row, LeafMasks& excluded_leaves) const {
    alignas(64) std::array<int64_t, batch_row_count> right_bits;
    right_bits.fill(default_right_bits_);
    for (const auto& [column, split_masks] : split_masks_) {
      const DoubleVector missing_index = splat_double(static_cast<double>(split_masks.size() - 1));
      alignas(64) std::array<int64_t, batch_row_count> mask_indices;
      for (size_t i = 0; i < batch_row_count; i += lane_count) {
        const DoubleVector cell = hn::LoadU(double_tag, &table_.column(column)[first_row + i]);
        const DoubleVector mask_index = hn::IfThenElse(
            hn::And(cell >= splat_double(0), cell < missing_index), cell, missing_index);
        hn::Store(to_integer(mask_index), integer_tag, &mask_indices[i]);
      }
      HWY_UNROLL(4)
      for (size_t i = 0; i < batch_row_count; ++i) {
        right_bits[i] ^= split_masks[mask_indices[i]];
        HWY_FENCE;  // prevents auto-vectorization, which is slower here
      }
    }
    for (size_t t = 0; t < categorical_split_count_; ++t) {
      for (size_t v = 0; v < vectors_per_batch; ++v) {
        const Mask goes_right = hn::TestBit(hn::Load(integer_tag, &right_bits[v * lane_count]),
                                            splat_integer(1LL << t));
        exclude_leaves(goes_right, splat_integer(categorical_left_leaves_[t]), excluded_leaves[v]);
      }
    }
  }

  Table table_;
  std::array<double, max_leaf_count> leaf_values_;
  // Indexed by the branch for missing values.
  std::array<std::array<ThresholdSplit, max_leaf_count>, 2> threshold_splits_;
  std::array<size_t, 2> threshold_split_counts_{};
  // One leaf mask per categorical split.
  std::array<int64_t, max_leaf_count> categorical_left_leaves_;
  size_t categorical_split_count_ = 0;
  int64_t default_right_bits_ = 0;  // bit t: split t sends unlisted categories right
  std::map<size_t, CategorySplitMasks> split_masks_;  // by column
};

// With narrower SIMD vectors, traversal becomes faster at a smaller tree size.
bool is_quick_scorer_suitable(const Tree& tree, Table table, size_t row_count) {
  if (row_count < batch_row_count || tree.size() > std::min(max_node_count, 32 * lane_count))
    return false;
  for (size_t n = 0; n < tree.size(); ++n) {
    if (tree[n].get_split_type() == Node::SplitType::threshold) continue;
    const bool has_too_many_categories =
        table.category_count(tree[n].get_column()) > 16 * row_count;
    if (has_too_many_categories || tree[n].get_split_type() == Node::SplitType::multiway)
      return false;
  }
  return true;
}

bool try_quick_score(const Tree& tree, Table table, size_t first_row, std::span<double> values) {
  if (!is_quick_scorer_suitable(tree, table, values.size())) return false;
  const QuickScorer scorer(tree, table);
  // The last batch overlaps the previous one.
  for (size_t scored_count = 0; scored_count < values.size(); scored_count += batch_row_count) {
    const size_t offset = std::min(scored_count, values.size() - batch_row_count);
    scorer.score_batch(first_row + offset, &values[offset]);
  }
  return true;
}

}  // namespace
}  // namespace melon::common::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::common {

HWY_EXPORT(try_quick_score);

bool try_quick_score(const Tree& tree, Table table, size_t first_row, std::span<double> values) {
  return HWY_DYNAMIC_DISPATCH(try_quick_score)(tree, table, first_row, values);
}

}  // namespace melon::common
#endif
