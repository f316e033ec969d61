// Exact search in two stages. Approximate distances, with a margin for their rounding error, select
// candidates; double-precision distances then select the neighbors. Nearby queries traverse the
// tree as a group, so that each leaf is read once per group.
#include "knn/search.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "knn/candidate_list.hpp"

namespace melon::knn {
namespace {

using common::panel_width;

// Searches for up to panel_width queries at once, one per lane.
class GroupSearch {
 public:
  explicit GroupSearch(const SearchIndex& index)
      : index_(index),
        tree_(index.tree),
        queries_(panel_width, tree_.head_dimension + tree_.tail_dimension),
        quantized_tails_(panel_width, count_quantized_words(tree_.tail_dimension)),
        head_panel_(tree_.head_dimension * panel_width) {}

  // `query_leaves` holds the leaf that contains each query, in ascending order.
  void search_queries(const common::PointArray<double>& queries, Indices query_leaves) {
    query_leaves_ = query_leaves;
    quantized_region_.fill(SIZE_MAX);
    for (size_t q = 0; q < query_leaves.size(); ++q) {
      tree_.to_float_point(queries[q], index_.frame, queries_[q]);
      candidate_lists_[q].reset(index_, {queries_[q], queries_.dimension});
    }
    const std::vector<const float*> pointers = queries_.get_pointers();
    common::pack_panel<float>(std::span(pointers).first(query_leaves.size()), tree_.head_dimension,
                              head_panel_.data());
    // Scanning a query's own leaf first gives a bound that prunes most other leaves.
    bounds_.fill(INFINITY);
    for (size_t q = 0; q < query_leaves.size(); ++q) {
      if (q == 0 || query_leaves[q] != query_leaves[q - 1])
        scan_leaf(query_leaves[q], find_queries_in_leaf(query_leaves[q]));
    }
    visit_node(tree_.get_root(), make_prefix_mask(query_leaves.size()));
  }

  CandidateList& get_candidates(size_t lane) { return candidate_lists_[lane]; }

 private:
  static LaneMask make_prefix_mask(size_t count) {
    return count >= panel_width ? ~LaneMask{0} : (LaneMask{1} << count) - 1;
  }

  LaneMask find_queries_before_leaf(size_t leaf) const {
    if (leaf <= query_leaves_.front()) return 0;
    if (leaf > query_leaves_.back()) return make_prefix_mask(query_leaves_.size());
    return make_prefix_mask(std::ranges::lower_bound(query_leaves_, leaf) - query_leaves_.begin());
  }
  LaneMask find_queries_in_leaf(size_t leaf) const {
    return find_queries_before_leaf(leaf + 1) & ~find_queries_before_leaf(leaf);
  }

  void visit_node(Node node, LaneMask lanes) {
    if (node.is_leaf()) lanes &= ~find_queries_in_leaf(node.first_leaf);
    if (lanes == 0) return;
    lanes &= find_lanes_near_box(head_panel_.data(),
                                 {tree_.box_minima[node.get_id()], tree_.head_dimension},
                                 tree_.box_maxima[node.get_id()], bounds_.data());
    if (lanes == 0) return;
    if (node.is_leaf()) {
      scan_leaf(node.first_leaf, lanes);
      return;
    }
    const bool is_left_first =
        2 * std::popcount(lanes & find_queries_before_leaf(node.get_middle_leaf())) >=
        std::popcount(lanes);
    visit_node(is_left_first ? node.get_left_child() : node.get_right_child(), lanes);
    visit_node(is_left_first ? node.get_right_child() : node.get_left_child(), lanes);
  }

  // Returns the quantized tail of query `q`, relative to the center of the region of `leaf`.
  const PackedWord* get_quantized_tail(size_t leaf, size_t q) {
    const size_t region = tree_.region_by_leaf[leaf];
    if (std::exchange(quantized_region_[q], region) != region) {
      quantize_point({queries_[q] + tree_.head_dimension, tree_.tail_dimension},
                     tree_.region_centers[region], quantized_tails_[q]);
    }
    return quantized_tails_[q];
  }

  void compare_with_bounds() {
    std::array<float, panel_width> bounds;
    for (size_t a = 0; a < active_count_; ++a) bounds[a] = bounds_[active_queries_[a]];
    find_lanes_within_bounds(distances_.data(), std::span(bounds.data(), active_count_),
                             within_bound_masks_.data());
  }

  void prune_active_queries() {
    for (size_t a = active_count_; a-- > 0;) {
      if (within_bound_masks_[a] != 0 || a == --active_count_) continue;
      active_queries_[a] = active_queries_[active_count_];
      std::copy_n(&distances_[active_count_ * panel_width], panel_width,
                  &distances_[a * panel_width]);
    }
  }

  // A query is pruned as soon as the partial distances to all points of `leaf` exceed its bound.
  void compute_leaf_distances(size_t leaf) {
    std::array<const float*, panel_width> heads;
    for (size_t a = 0; a < active_count_; ++a) heads[a] = queries_[active_queries_[a]];
    common::compute_squared_distances(std::span(heads.data(), active_count_),
                                      tree_.head_panels[leaf], tree_.head_dimension,
                                      distances_.data());
    compare_with_bounds();
    std::array<const PackedWord*, panel_width> segments;
    for (size_t first = 0; first < quantized_tails_.dimension && active_count_ > 0;
         first += words_per_segment) {
      prune_active_queries();
      for (size_t a = 0; a < active_count_; ++a)
        segments[a] = get_quantized_tail(leaf, active_queries_[a]) + first;
      add_segment_distances(
          std::span(segments.data(), active_count_), tree_.tail_panels[leaf] + first * panel_width,
          std::min(words_per_segment, quantized_tails_.dimension - first), distances_.data());
      compare_with_bounds();
    }
  }

  void scan_leaf(size_t leaf, LaneMask lanes) {
    for (active_count_ = 0; lanes != 0; lanes &= lanes - 1)
      active_queries_[active_count_++] = std::countr_zero(lanes);
    compute_leaf_distances(leaf);
    const LaneMask occupied = make_prefix_mask(tree_.point_order.size() - leaf * panel_width);
    for (size_t a = 0; a < active_count_; ++a) {
      const LaneMask found = within_bound_masks_[a] & occupied;
      if (found == 0) continue;
      CandidateList& candidates = candidate_lists_[active_queries_[a]];
      candidates.add_candidates(leaf, found, &distances_[a * panel_width]);
      bounds_[active_queries_[a]] = candidates.get_bound();
    }
  }

  // State for the leaf being scanned: the active queries, their distances to its points, and the
  // points within their bounds.
  alignas(64) std::array<float, panel_width * panel_width> distances_;
  std::array<size_t, panel_width> active_queries_;
  std::array<LaneMask, panel_width> within_bound_masks_;
  size_t active_count_ = 0;

  // The region for which each query was last quantized.
  std::array<size_t, panel_width> quantized_region_;
  std::array<float, panel_width> bounds_;
  std::array<CandidateList, panel_width> candidate_lists_;
  const SearchIndex& index_;
  const KdTree& tree_;
  Indices query_leaves_;
  common::PointArray<float> queries_;
  common::PointArray<PackedWord> quantized_tails_;
  common::AlignedVector<float> head_panel_;  // the heads of the queries, packed for the box tests
};

// Returns the query indices in ascending order of leaf, by counting sort.
std::vector<Index> sort_queries_by_leaf(Indices query_leaves, size_t leaf_count) {
  std::vector<Index> offsets(leaf_count + 1);
  for (const Index leaf : query_leaves) ++offsets[leaf + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<Index> rows(query_leaves.size());
  for (Index i = 0; i < query_leaves.size(); ++i) rows[offsets[query_leaves[i]]++] = i;
  return rows;
}

}  // namespace

void find_neighbors(Context context, const SearchIndex& index, Table table,
                    const NeighborCallback& callback) {
  std::vector<Index> query_leaves(table.rows());
  context.parallel_blocks(table.rows(), 4096, [&](size_t first, size_t last) {
    for (size_t i = first; i < last; ++i) query_leaves[i] = index.tree.find_leaf(table, i);
  });
  const std::vector<Index> rows = sort_queries_by_leaf(query_leaves, index.tree.head_panels.size());
  const common::CoordinateFrame identity_frame =
      common::CoordinateFrame::make_identity(table.columns());
  const size_t groups_per_task = std::clamp<size_t>(rows.size() / (16 * panel_width), 1, 16);
  context.parallel_blocks(
      rows.size(), groups_per_task * panel_width, [&](size_t begin, size_t end) {
        GroupSearch search(index);
        std::vector<Neighbor> neighbors;
        for (size_t first = begin; first < end; first += panel_width) {
          context.stop_if_cancelled();
          const Indices group(&rows[first], std::min(panel_width, end - first));
          const auto queries =
              common::extract_points<double>(context, table, group, identity_frame);
          search.search_queries(queries, common::select_elements(query_leaves, group));
          search.get_candidates(0).finalize_candidates();
          for (size_t q = 0; q < group.size(); ++q) {
            if (q + 1 < group.size())
              search.get_candidates(q + 1).finalize_candidates();  // prefetch for the next query
            search.get_candidates(q).select_neighbors(queries[q], neighbors);
            callback(group[q], neighbors);
          }
        }
      });
}

}  // namespace melon::knn
