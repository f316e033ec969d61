// All rows in a batch advance by one level at a time. Rows that reach a leaf are replaced by new
// rows. No branch instruction depends on a cell value, so the CPU overlaps the memory latency of
// many rows.
#include "common/tree/traversal.hpp"

#include <hwy/cache_control.h>

#include <array>

#include "common/tree/quick_scorer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/tree/traversal.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "common/tree/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace melon::common::HWY_NAMESPACE {
namespace {

constexpr size_t max_active_row_count = 256;

// Rows being traversed. Each cursor has a node index in its high 32 bits and a row index in its low
// 32 bits.
struct TraversalBatch {
  alignas(64) std::array<int64_t, max_active_row_count + lane_count> cursors;
  size_t size = 0;

  static size_t get_row(uint64_t cursor) { return static_cast<uint32_t>(cursor); }
  static size_t get_node(uint64_t cursor) { return cursor >> 32U; }
};

// Random-access loads are in separate short loops, which are faster than gather instructions.
class TreeTraversal {
 public:
  TreeTraversal(const Tree& tree, Table table, size_t first_row)
      : tree_(tree), cells_(table.cells() + first_row), stride_(table.rows()) {}

  void run(std::span<double> values, std::span<const double> row_mask) {
    if (!row_mask.empty()) std::ranges::fill(values, 0);
    // If the rows will visit much of the tree, sequential prefetching is much faster than cache
    // misses.
    constexpr size_t nodes_per_cache_line = 64 / sizeof(Node);
    if (values.size() * 4 * nodes_per_cache_line >= tree_.size()) {
      for (size_t node = 0; node < tree_.size(); node += nodes_per_cache_line)
        hwy::Prefetch(&tree_[node]);
    }
    for (size_t next_row = 0; next_row < values.size() || active_.size > 0;) {
      const size_t row_count =
          std::min(values.size() - next_row, max_active_row_count - active_.size);
      add_rows(next_row, row_count, row_mask);
      next_row += row_count;
      fetch_nodes();
      fetch_cells();
      advance_rows();
      advance_deferred_rows();
      for (const uint64_t cursor : std::span(finished_.cursors.data(), finished_.size))
        values[TraversalBatch::get_row(cursor)] = tree_[TraversalBatch::get_node(cursor)].value;
    }
  }

 private:
  void add_rows(size_t first_row, size_t row_count, std::span<const double> row_mask) {
    size_t size = active_.size;
    for (size_t i = first_row; i < first_row + row_count; ++i) {
      active_.cursors[size] = static_cast<int64_t>(i);
      size += row_mask.empty() || row_mask[i] != 0 ? 1 : 0;
    }
    active_.size = size;
  }

  void fetch_nodes() {
    const Node* nodes = &tree_[0];
    const size_t size = active_.size;
    HWY_UNROLL(4)
    for (size_t i = 0; i < size; ++i) {
      std::memcpy(&nodes_[2 * i], &nodes[TraversalBatch::get_node(active_.cursors[i])],
                  sizeof(Node));
      HWY_FENCE;  // prevents auto-vectorization, which is slower here
    }
  }

  void fetch_cells() {
    const double* cells = cells_;
    const size_t stride = stride_;
    const size_t size = active_.size;
    HWY_UNROLL(4)
    for (size_t i = 0; i < size; ++i) {
      const size_t column = static_cast<uint64_t>(nodes_[2 * i + 1]) >> 35U;
      split_cells_[i] = cells[column * stride + TraversalBatch::get_row(active_.cursors[i])];
      HWY_FENCE;
    }
  }

  // The next functions mirror Tree::select_branch. `links` is the second 64-bit word of a Node,
  // with `first_child` in its low 32 bits.
  static HWY_INLINE Mask is_missing_branch_right(IntegerVector links) {
    return hn::TestBit(links, splat_integer(1LL << 32));
  }

  static HWY_INLINE Mask has_split_type(IntegerVector links, Node::SplitType split_type) {
    return (links & splat_integer(3LL << 33)) ==
           splat_integer(static_cast<int64_t>(split_type) << 33);
  }

  static HWY_INLINE Mask evaluate_threshold_split(IntegerVector value, IntegerVector links,
                                                  DoubleVector cell) {
    return hn::Or(
        hn::RebindMask(integer_tag, cell > hn::BitCast(double_tag, value)),
        hn::And(hn::RebindMask(integer_tag, hn::IsNaN(cell)), is_missing_branch_right(links)));
  }

  // Lanes outside `is_bitset_lane` give unspecified results but never read out of bounds.
  HWY_INLINE Mask evaluate_bitset_split(IntegerVector value, IntegerVector links, DoubleVector cell,
                                        Mask is_bitset_lane) const {
    const IntegerVector category = to_integer(cell);
    const IntegerVector word_index = hn::ShiftRight<6>(category);
    const Mask has_bit = hn::And(hn::And(is_bitset_lane, word_index < hn::ShiftRight<32>(value)),
                                 hn::RebindMask(integer_tag, cell >= splat_double(0)));
    const IntegerVector bits =
        hn::GatherIndex(integer_tag, tree_.get_category_data().data(),
                        hn::IfThenElseZero(has_bit, get_low_32_bits(value) + word_index));
    const Mask is_listed =
        hn::And(has_bit, hn::TestBit(bits, splat_integer(1) << (category & splat_integer(63))));
    return hn::Xor(is_listed, is_missing_branch_right(links));
  }

  void advance_rows() {
    size_t active_count = 0;
    size_t finished_count = 0;
    size_t deferred_count = 0;
    const bool has_categorical_splits = !tree_.get_category_data().empty();
    for (size_t i = 0, size = active_.size; i < size; i += lane_count) {
      IntegerVector value;
      IntegerVector links;
      hn::LoadInterleaved2(integer_tag, &nodes_[2 * i], value, links);
      const IntegerVector cursors = hn::Load(integer_tag, &active_.cursors[i]);
      const DoubleVector cell = hn::Load(double_tag, &split_cells_[i]);
      const Mask is_leaf = get_low_32_bits(links) == splat_integer(0);
      finished_count += compress_store(cursors, hn::And(make_tail_mask(size - i), is_leaf),
                                       &finished_.cursors[finished_count]);
      Mask is_active = hn::AndNot(is_leaf, make_tail_mask(size - i));
      Mask goes_right = evaluate_threshold_split(value, links, cell);
      if (has_categorical_splits) {
        const Mask is_bitset_split =
            hn::And(is_active, has_split_type(links, Node::SplitType::category_bits));
        const Mask is_threshold_split =
            hn::And(is_active, has_split_type(links, Node::SplitType::threshold));
        goes_right = hn::Or(
            hn::And(is_threshold_split, goes_right),
            hn::And(is_bitset_split, evaluate_bitset_split(value, links, cell, is_bitset_split)));
        const Mask is_advanced = hn::Or(is_bitset_split, is_threshold_split);
        deferred_count += compress_store(cursors, hn::AndNot(is_advanced, is_active),
                                         &deferred_.cursors[deferred_count]);
        is_active = is_advanced;
      }
      const IntegerVector child =
          hn::ShiftLeft<32>(links + hn::IfThenElseZero(goes_right, splat_integer(1)));
      active_count += compress_store(child | get_low_32_bits(cursors), is_active,
                                     &active_.cursors[active_count]);
    }
    active_.size = active_count;
    finished_.size = finished_count;
    deferred_.size = deferred_count;
  }

  // Scalar path for the less common split types: category_list and multiway.
  void advance_deferred_rows() {
    int64_t* next_cursor = &active_.cursors[active_.size];
    for (const uint64_t cursor : std::span(deferred_.cursors.data(), deferred_.size)) {
      const Node node = tree_[TraversalBatch::get_node(cursor)];
      const size_t row = TraversalBatch::get_row(cursor);
      const uint64_t child =
          node.first_child + tree_.select_branch(node, cells_[node.get_column() * stride_ + row]);
      *next_cursor++ = child << 32U | row;
    }
    active_.size += deferred_.size;
  }

  const Tree& tree_;
  const double* cells_;
  size_t stride_;
  TraversalBatch active_, finished_, deferred_;
  // A copy of each cursor's node.
  alignas(64) std::array<int64_t, 2 * (max_active_row_count + lane_count)> nodes_;
  alignas(64) std::array<double, max_active_row_count + lane_count> split_cells_;
};

void traverse_tree(const Tree& tree, Table table, size_t first_row, std::span<double> values,
                   std::span<const double> row_mask) {
  TreeTraversal(tree, table, first_row).run(values, row_mask);
}

}  // namespace
}  // namespace melon::common::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::common {

HWY_EXPORT(traverse_tree);

void compute_leaf_values(const Tree& tree, Table table, size_t first_row, std::span<double> values,
                         std::span<const double> row_mask) {
  if (!try_quick_score(tree, table, first_row, values))
    HWY_DYNAMIC_DISPATCH(traverse_tree)(tree, table, first_row, values, row_mask);
}

// For small trees, a block's cells should fit in the CPU cache. For a large tree, loading the nodes
// dominates, and many rows are needed to amortize it.
void for_each_row_block(Context context, Table table, const Tree& typical_tree,
                        const std::function<void(size_t, size_t)>& body) {
  constexpr size_t cells_per_block = 1U << 16U;
  constexpr size_t min_block_count = 8;
  const size_t preferred_row_count =
      std::max(cells_per_block / table.columns(), typical_tree.size());
  const size_t block_row_count = std::clamp<size_t>(
      std::min(preferred_row_count, table.rows() / min_block_count + 1), 1024, max_block_row_count);
  context.parallel_blocks(table.rows(), block_row_count, [&](size_t first_row, size_t end_row) {
    body(first_row, end_row - first_row);
  });
}

void add_leaf_values(Context context, std::span<const Tree> trees, Table table,
                     std::span<double> sums) {
  if (trees.empty()) return;
  const size_t output_count = sums.size() / table.rows();
  for_each_row_block(context, table, trees.front(), [&](size_t first_row, size_t row_count) {
    std::array<double, max_block_row_count> values;
    for (size_t t = 0; t < trees.size(); ++t) {
      compute_leaf_values(trees[t], table, first_row, {values.data(), row_count});
      double* sum = &sums[t % output_count * table.rows() + first_row];
      for (size_t i = 0; i < row_count; ++i) sum[i] += values[i];
    }
  });
}

}  // namespace melon::common
#endif
