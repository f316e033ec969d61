// The book's figure 4.2, with a list of open nodes in place of its recursion:
//
//   open = the root, with all the rows
//   while a node is open
//     if it is pure, a limit is reached or no column separates its rows, make it a leaf
//     else split it on the column with the highest gain, and open a child for each branch
#include "common/tree_training/grower.hpp"

#include <algorithm>

#include "common/text/format.hpp"
#include "common/tree_training/splitter.hpp"

namespace melon::common {
namespace {

// Below this row count, comparing all rows is faster than maintaining sorted lists.
constexpr size_t min_presorted_row_count = ColumnBatch::max_row_count + 1;

struct OpenNode {
  uint32_t index = 0;  // in the tree
  uint32_t depth = 0;
  NodeRows rows;
  NodeSortedLists lists = {};
  std::shared_ptr<RowStore> store = {};  // null if the rows are in the root's RowStore
};

// State shared by all TreeGrower instances of one tree.
struct GrowthContext {
  Context context;
  const Training& training;
  TableSearchInput table;
  size_t sampled_column_count;
  GrowthOptions options;
  size_t candidate_depth_limit;
};

// Grows a tree or subtree into a separate TreeModel.
class TreeGrower {
 public:
  TreeGrower(const GrowthContext& growth, Random random, bool is_parallel)
      : growth_(growth),
        parameters_(growth.table.parameters),
        random_(random),
        splitter_(growth.context, growth.table, growth.sampled_column_count, is_parallel),
        model_{{}, LeafDistributions(growth.training.problem.classes), {}} {}

  TreeModel grow_depth_first(OpenNode root) {
    grow_large_nodes(0, std::move(root));
    return std::move(model_);
  }

  // Large nodes are parallelized over columns; the subtrees below them are then grown in parallel.
  TreeModel grow_in_parallel(OpenNode root) {
    // Few columns give little parallelism, so subtree parallelism then starts at larger nodes.
    const size_t max_subtree_row_count =
        root.rows.size / std::clamp<size_t>(growth_.sampled_column_count, 4, 16);
    std::vector<OpenNode> roots = grow_large_nodes(max_subtree_row_count, std::move(root));
    std::ranges::stable_sort(roots, std::greater(),
                             [](const OpenNode& node) { return node.rows.size; });
    std::vector<TreeModel> subtrees(roots.size());
    const uint64_t seed = random_.bits();
    growth_.context.parallel_for(roots.size(), [&](size_t s) {
      OpenNode subtree_root = roots[s];
      subtree_root.index = 0;
      subtrees[s] =
          TreeGrower(growth_, Random(Random::at(seed, s)), false).grow_depth_first(subtree_root);
    });
    for (size_t s = 0; s < roots.size(); ++s) model_.graft_subtree(roots[s].index, subtrees[s]);
    return std::move(model_);
  }

  TreeModel grow_best_first(OpenNode root, size_t max_leaves) {
    struct SplitCandidate {
      double weighted_gain;
      OpenNode node;
      Split split;
    };
    const auto has_lower_priority = [](const SplitCandidate& a, const SplitCandidate& b) {
      return std::pair(a.weighted_gain, b.node.index) < std::pair(b.weighted_gain, a.node.index);
    };
    std::vector<SplitCandidate> candidates;
    open_nodes_.push_back(std::move(root));
    max_branch_count_ = max_leaves;
    while (!open_nodes_.empty() || !candidates.empty()) {
      if (!open_nodes_.empty()) {
        OpenNode node = pop_open_node();
        const Split split = find_split_or_make_leaf(node);
        if (!split.is_valid()) continue;
        candidates.push_back({targets_.weight * get_scaled_gain(split), std::move(node), split});
        std::ranges::push_heap(candidates, has_lower_priority);
        continue;
      }
      std::ranges::pop_heap(candidates, has_lower_priority);
      SplitCandidate best = std::move(candidates.back());
      candidates.pop_back();
      if (get_branch_count(best.split) > max_branch_count_) {
        // Search for a split with fewer branches, or become a leaf.
        open_nodes_.push_back(std::move(best.node));
        continue;
      }
      max_branch_count_ -= get_branch_count(best.split) - 1;
      targets_.summarize_rows(best.node.rows, growth_.table.is_classification);
      targets_.compute_split_terms(best.node.rows, parameters_.criterion);
      apply_split(best.node, best.split);
    }
    return std::move(model_);
  }

 private:
  // Splits the nodes with more than `max_row_count` rows. Returns the smaller nodes that can still
  // be split.
  std::vector<OpenNode> grow_large_nodes(size_t max_row_count, OpenNode root) {
    std::vector<OpenNode> deferred_nodes;
    open_nodes_.push_back(std::move(root));
    while (!open_nodes_.empty()) {
      OpenNode node = pop_open_node();
      if (node.rows.size <= max_row_count && can_split(node.rows.size, node.depth)) {
        deferred_nodes.push_back(std::move(node));
      } else if (const Split split = find_split_or_make_leaf(node); split.is_valid()) {
        apply_split(node, split);
      }
    }
    return deferred_nodes;
  }

  OpenNode pop_open_node() {
    OpenNode node = std::move(open_nodes_.back());
    open_nodes_.pop_back();
    return node;
  }

  bool can_split(size_t row_count, size_t depth) const {
    return max_branch_count_ >= 2 && row_count / 2 >= parameters_.min_samples_leaf &&
           depth < parameters_.max_depth.value_or(SIZE_MAX);
  }

  // Counts fractional rows by their fraction. Without this limit, they could be split indefinitely.
  bool has_more_than_one_row(const OpenNode& node) const {
    if (parameters_.missing != MissingValuePolicy::fractional) return true;
    double effective_row_count = 0;
    for (size_t i = 0; i < node.rows.size; ++i)
      effective_row_count +=
          node.rows.observations[i].weight / growth_.training.weight(node.rows.rows[i]);
    return effective_row_count > 1 + 1e-9;
  }

  // Returns an invalid Split if the node became a leaf.
  Split find_split_or_make_leaf(const OpenNode& node) {
    targets_.summarize_rows(node.rows, growth_.table.is_classification);
    if (!targets_.is_pure && can_split(node.rows.size, node.depth) && has_more_than_one_row(node)) {
      if (node.rows.size >= min_presorted_row_count) growth_.context.stop_if_cancelled();
      targets_.compute_split_terms(node.rows, parameters_.criterion);
      const SplitTerms* list_terms =
          node.lists.reindex_values(node.rows, targets_.split_terms, terms_by_row_);
      const NodeSearchInput search_input{node.rows, targets_, node.lists, list_terms,
                                         max_branch_count_};
      const Split split = splitter_.select_split(search_input, random_);
      if (split.is_valid() && !(get_scaled_gain(split) < parameters_.min_gain * (1 - 1e-10))) {
        if (growth_.options.record_statistics) record_split(node, search_input, split);
        return split;
      }
    }
    make_leaf(node.index);
    return {};
  }

  double get_scaled_gain(const Split& split) const {
    return split.threshold.gain * targets_.gain_scale;
  }

  double compute_node_value() {
    return growth_.table.is_classification ? model_.distributions.add(targets_.class_runs)
                                           : targets_.mean;
  }

  void make_leaf(size_t index) { make_leaf(index, targets_.weight, compute_node_value()); }

  void make_leaf(size_t index, double weight, double value) {
    model_.tree.set_value(index, value);
    if (growth_.options.record_statistics) get_node_statistics(index) = {weight, value};
  }

  NodeStatistics& get_node_statistics(size_t index) {
    model_.node_statistics.resize(model_.tree.size());
    return model_.node_statistics[index];
  }

  void record_split(const OpenNode& node, const NodeSearchInput& search_input, const Split& split) {
    NodeStatistics& statistics = get_node_statistics(node.index) = {
        targets_.weight, compute_node_value(), get_scaled_gain(split)};
    if (node.depth < growth_.candidate_depth_limit)
      statistics.candidates = splitter_.summarize_candidates(search_input);
    if (growth_.options.record_details && split.is_binary_categorical())
      statistics.categories =
          find_node_categories(growth_.table.binned_table[split.column], node.rows);
  }

  size_t get_branch_count(const Split& split) const {
    return split.kind == Split::Kind::multiway ? growth_.table.binned_table[split.column].bin_count
                                               : 2;
  }

  void apply_split(const OpenNode& node, const Split& split) {
    Tree& tree = model_.tree;
    if (split.kind == Split::Kind::multiway) {
      // Every category gets a node, so the tree can be many times larger than the table.
      const size_t node_bytes =
          sizeof(Node) + (growth_.options.record_statistics ? sizeof(NodeStatistics) : 0);
      growth_.context.check_memory(2.0 * static_cast<double>(tree.size() * node_bytes),
                                   "a tree with categorical_split: multiway");
      tree.split_multiway(node.index, split.column, get_branch_count(split), split.threshold.code);
      distribute_to_branches(node);
      return;
    }
    const SplitRouting routing = splitter_.compute_routing(node.rows, targets_, split);
    if (split.kind == Split::Kind::threshold) {
      tree.split_by_threshold(node.index, split.column, routing.threshold,
                              routing.missing_goes_right);
    } else {
      tree.split_by_categories(node.index, split.column, routing.listed_categories,
                               routing.missing_goes_right);
    }
    if (split.known_fraction < 1) {
      distribute_to_branches(node);
    } else {
      partition_binary(node, routing);
    }
  }

  // The common case: the children reuse the node's buffers.
  void partition_binary(const OpenNode& node, const SplitRouting& routing) {
    uint32_t* new_indices = new_indices_.acquire(node.rows.size);
    const std::array<NodeRows, 2> rows = partition_rows(
        node.rows, routing.codes, routing.threshold_code, routing.right_row_count, new_indices);
    std::array<NodeSortedLists, 2> lists = partition_lists(node, rows, new_indices);
    const uint32_t first_child = model_.tree[node.index].first_child;
    for (const uint32_t side : {1, 0}) {
      if (rows[side].size == 1) {
        make_leaf(first_child + side, rows[side].observations->weight,
                  rows[side].observations->target);
      } else {
        open_nodes_.push_back(
            {first_child + side, node.depth + 1, rows[side], std::move(lists[side]), node.store});
      }
    }
  }

  std::array<NodeSortedLists, 2> partition_lists(const OpenNode& node,
                                                 const std::array<NodeRows, 2>& rows,
                                                 const uint32_t* new_indices) {
    const auto needs_lists = [&](const NodeRows& child) {
      return child.size >= min_presorted_row_count && can_split(child.size, node.depth + 1);
    };
    if (node.lists.ranges.empty() || !(needs_lists(rows[0]) || needs_lists(rows[1]))) return {};
    SortedColumns& sorted_columns = *growth_.table.sorted_columns;
    std::array<NodeSortedLists, 2> lists = sorted_columns.prepare_children(node.lists);
    new_indices = node.lists.reindex_values(node.rows, new_indices, new_indices_by_row_);
    splitter_.run_per_column(lists[0].ranges.size(), node.rows.size, [&](auto& search, size_t j) {
      sorted_columns.partition_list(node.lists, j, new_indices, rows[0].size,
                                    search.get_entry_buffer(), lists);
    });
    return lists;
  }

  // For multiway splits, and for splits that send rows with missing values to all branches.
  void distribute_to_branches(const OpenNode& node) {
    const Node split_node = model_.tree[node.index];
    const uint32_t branch_count = model_.tree.get_branch_count(node.index);
    const std::span<const double> cells = growth_.training.table.column(split_node.get_column());
    std::vector<int64_t> row_branches(node.rows.size);
    for (size_t i = 0; i < row_branches.size(); ++i) {
      const double cell = cells[node.rows.rows[i]];
      const bool takes_all_branches =
          std::isnan(cell) && parameters_.missing == MissingValuePolicy::fractional;
      row_branches[i] =
          takes_all_branches ? branch_count : model_.tree.select_branch(split_node, cell);
    }
    std::vector<BranchRows> children =
        distribute_rows(growth_.context, node.rows, row_branches.data(), branch_count);
    const double parent_value = compute_node_value();
    for (uint32_t b = branch_count; b-- > 0;) {
      if (children[b].rows.size == 0) {
        make_leaf(split_node.first_child + b, 0, parent_value);
      } else {
        open_nodes_.push_back(
            {split_node.first_child + b, node.depth + 1, children[b].rows, {}, children[b].store});
      }
    }
  }

  const GrowthContext& growth_;
  const TreeParameters& parameters_;
  Random random_;
  Splitter splitter_;
  TreeModel model_;
  std::vector<OpenNode> open_nodes_;
  size_t max_branch_count_ = SIZE_MAX;  // the limit that max_leaves sets on the next split
  NodeTargets targets_;                 // of the current node
  ScratchBuffer<SplitTerms> terms_by_row_;
  ScratchBuffer<uint32_t> new_indices_;
  ScratchBuffer<uint32_t> new_indices_by_row_;
};

// Presorting every column is faster unless each node samples only a small fraction of them.
bool should_presort(const TreeParameters& parameters, Table table, size_t sampled_column_count) {
  return !parameters.max_bins && table.rows() >= min_presorted_row_count &&
         sampled_column_count * 10 >= table.columns();
}

size_t compute_candidate_depth_limit(GrowthOptions options, size_t row_count) {
  constexpr size_t max_small_tree_row_count = 1000;
  if (!options.record_details) return 0;
  return row_count <= max_small_tree_row_count ? SIZE_MAX : 4;
}

}  // namespace

TreeModel grow_tree(Context context, const Training& training, const TreeParameters& parameters,
                    GrowthOptions options, Random random) {
  if (training.size() > INT32_MAX) {
    throw Error(
        format_text("a tree supports at most {} training rows, got {}; use a subset of the rows",
                    INT32_MAX, training.size()));
  }
  const BinnedTable binned_table(context, training.table,
                                 parameters.get_effective_max_bins(training.table));
  const size_t sampled_column_count = parameters.count_sampled_columns(training.problem);
  RowStore store;
  OpenNode root{.rows = store.allocate_rows(training)};
  std::optional<SortedColumns> sorted_columns;
  if (should_presort(parameters, training.table, sampled_column_count)) {
    sorted_columns.emplace(context, training.table, binned_table,
                           !options.is_standalone || training.table.reused());
    if (!sorted_columns->empty()) root.lists = sorted_columns->make_root_lists(root.rows);
  }
  const TableSearchInput table{training.table, parameters, binned_table,
                               sorted_columns ? &*sorted_columns : nullptr,
                               training.problem.classes > 0};
  const GrowthContext growth{context, training,
                             table,   sampled_column_count,
                             options, compute_candidate_depth_limit(options, root.rows.size)};

  const bool is_parallel =
      options.is_standalone && root.rows.size * sampled_column_count >= 8 * min_parallel_cell_count;
  TreeGrower grower(growth, random, is_parallel);
  if (parameters.max_leaves) return grower.grow_best_first(std::move(root), *parameters.max_leaves);
  return is_parallel ? grower.grow_in_parallel(std::move(root))
                     : grower.grow_depth_first(std::move(root));
}

}  // namespace melon::common
