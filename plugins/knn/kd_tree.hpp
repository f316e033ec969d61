// A k-d tree over the training points. A leaf stores its points in two panels: the head (the
// columns with the largest spread) in single precision, and the tail (the other columns) quantized
// to 16 bits.
#pragma once

#include "common/distance/panels.hpp"
#include "knn/quantization.hpp"

namespace melon::knn {

using common::Index;
using common::Indices;

// A node is the range of leaves [first_leaf, end_leaf). Its children are the two halves of the
// range.
struct Node {
  size_t first_leaf = 0;
  size_t end_leaf = 0;

  bool is_leaf() const { return end_leaf - first_leaf == 1; }
  size_t get_middle_leaf() const { return (first_leaf + end_leaf) / 2; }
  Node get_left_child() const { return {first_leaf, get_middle_leaf()}; }
  Node get_right_child() const { return {get_middle_leaf(), end_leaf}; }
  // Returns the index of the node in an in-order traversal.
  size_t get_id() const { return is_leaf() ? 2 * first_leaf : 2 * get_middle_leaf() - 1; }
};

struct Split {
  size_t column = 0;
  double value = 0;  // smaller values go to the left child
};

struct KdTree {
  KdTree() = default;
  // `points` must hold the original cell values, not frame coordinates.
  KdTree(Context context, const common::PointArray<double>& points,
         const common::CoordinateFrame& frame);

  Node get_root() const { return {0, head_panels.size()}; }
  // Returns the index of the leaf that contains `row` of `table`.
  size_t find_leaf(Table table, size_t row) const;
  // Writes head_dimension + tail_dimension coordinates to `point`: `cells` mapped by `frame`, in
  // `column_order`.
  void to_float_point(const double* cells, const common::CoordinateFrame& frame,
                      float* point) const;

  std::vector<Index> column_order;  // by decreasing spread, so that partial distances prune early
  size_t head_dimension = 0;
  // Padded with zero columns for quantization.
  size_t tail_dimension = 0;
  // The point in lane l of leaf f is point_order[f * panel_width + l].
  std::vector<Index> point_order;
  common::PointArray<float> head_panels;
  common::PointArray<PackedWord> tail_panels;
  // The quantization error grows with the norm of a vector, so a few adjacent leaves form a region,
  // whose tails are stored relative to the region's center. A region is identified by the index of
  // its first leaf.
  std::vector<size_t> region_by_leaf;
  common::PointArray<float> region_centers;
  std::vector<float> tail_squared_norms;  // of each centered tail, in `point_order`
  std::vector<Split> splits;              // indexed by Node::get_middle_leaf()
  // Bounding box of the heads, indexed by node id.
  common::PointArray<float> box_minima, box_maxima;
};

}  // namespace melon::knn
