#pragma once

#include <functional>

#include "knn/kd_tree.hpp"

namespace melon::knn {

// The training points, in row order, and the k-d tree over them.
struct SearchIndex {
  common::PointArray<double> points;
  std::vector<double> targets;
  std::vector<double> weights;  // positive, and at most k
  double k = 0;
  common::CoordinateFrame frame;

  // Derived from the members above by build_tree.
  KdTree tree;
  std::vector<double> targets_in_tree_order, weights_in_tree_order;

  void build_tree(Context context) {
    tree = KdTree(context, points, frame);
    targets_in_tree_order = common::select_elements(targets, tree.point_order);
    weights_in_tree_order = common::select_elements(weights, tree.point_order);
  }
};

struct Neighbor {
  double squared_distance = 0;  // in frame units
  Index point = 0;
  double target = 0;
  double weight = 0;  // reduced for the farthest neighbor so that the total is k
};

using NeighborCallback = std::function<void(size_t row, std::span<const Neighbor>)>;

// Calls `callback`, possibly from several threads, with the nearest points of each row, up to a
// total weight of k. They are sorted by distance, then by point index.
void find_neighbors(Context context, const SearchIndex& index, Table table,
                    const NeighborCallback& callback);

}  // namespace melon::knn
