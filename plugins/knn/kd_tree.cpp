#include "knn/kd_tree.hpp"

#include <cmath>

namespace melon::knn {
namespace {

using common::panel_width;

// Up to this dimension, the tail would be too short for quantization to save time.
constexpr size_t max_dimension_without_tail = 64;
constexpr size_t head_dimension_with_tail = 32;
constexpr size_t leaves_per_region = 16;

// Returns the sum of absolute differences in each column over `pair_count` pairs of points.
std::vector<double> estimate_column_spreads(const common::PointArray<double>& points,
                                            Indices point_indices, size_t pair_count) {
  std::vector<double> sums(points.dimension);
  for (size_t p = 0; p < pair_count; ++p) {
    const double* a = points[point_indices[p * point_indices.size() / (2 * pair_count)]];
    const double* b =
        points[point_indices[(p + pair_count) * point_indices.size() / (2 * pair_count)]];
    for (size_t j = 0; j < sums.size(); ++j) sums[j] += std::abs(a[j] - b[j]);
  }
  return sums;
}

struct KdTreeBuilder {
  Context context;
  const common::PointArray<double>& points;
  const common::CoordinateFrame& frame;
  KdTree& tree;

  std::span<Index> get_point_indices(Node node) const {
    const size_t first = node.first_leaf * panel_width;
    const size_t last = std::min(points.size(), node.end_leaf * panel_width);
    return std::span(tree.point_order).subspan(first, last - first);
  }

  void split_node(Node node) const {
    const std::span<Index> point_indices = get_point_indices(node);
    const std::vector<double> spreads = estimate_column_spreads(points, point_indices, 24);
    const size_t column = std::ranges::max_element(spreads) - spreads.begin();
    std::vector<std::pair<double, Index>> cells(point_indices.size());
    for (size_t i = 0; i < point_indices.size(); ++i)
      cells[i] = {points[point_indices[i]][column], point_indices[i]};
    const auto middle =
        cells.begin() + static_cast<ptrdiff_t>(get_point_indices(node.get_left_child()).size());
    std::ranges::nth_element(cells, middle, {}, &std::pair<double, Index>::first);
    for (size_t i = 0; i < point_indices.size(); ++i) point_indices[i] = cells[i].second;
    tree.splits[node.get_middle_leaf()] = {column, middle->first};
  }

  common::PointArray<float> to_float_points(Indices point_indices) const {
    common::PointArray<float> result(point_indices.size(),
                                     tree.head_dimension + tree.tail_dimension);
    for (size_t i = 0; i < point_indices.size(); ++i)
      tree.to_float_point(points[point_indices[i]], frame, result[i]);
    return result;
  }

  // The center is the coordinate-wise median of three points, so that one outlier does not move it.
  void initialize_region(Node node) const {
    const Indices point_indices = get_point_indices(node);
    const auto sample_points = to_float_points(
        {{point_indices.front(), point_indices[point_indices.size() / 2], point_indices.back()}});
    for (size_t j = 0; j < tree.tail_dimension; ++j) {
      const auto [low, high] = std::minmax(sample_points[0][tree.head_dimension + j],
                                           sample_points[1][tree.head_dimension + j]);
      tree.region_centers[node.first_leaf][j] =
          std::clamp(sample_points[2][tree.head_dimension + j], low, high);
    }
    for (size_t leaf = node.first_leaf; leaf < node.end_leaf; ++leaf)
      tree.region_by_leaf[leaf] = node.first_leaf;
  }

  void fill_leaf(Node node) const {
    const size_t leaf = node.first_leaf;
    const Indices point_indices = get_point_indices(node);
    const common::PointArray<float> leaf_points = to_float_points(point_indices);
    common::PointArray<PackedWord> quantized_tails(point_indices.size(),
                                                   count_quantized_words(tree.tail_dimension));
    float* low = tree.box_minima[node.get_id()];
    float* high = tree.box_maxima[node.get_id()];
    std::fill_n(low, tree.head_dimension, INFINITY);
    std::fill_n(high, tree.head_dimension, -INFINITY);
    for (size_t i = 0; i < point_indices.size(); ++i) {
      for (size_t j = 0; j < tree.head_dimension; ++j) {
        low[j] = std::min(low[j], leaf_points[i][j]);
        high[j] = std::max(high[j], leaf_points[i][j]);
      }
      tree.tail_squared_norms[leaf * panel_width + i] =
          quantize_point({leaf_points[i] + tree.head_dimension, tree.tail_dimension},
                         tree.region_centers[tree.region_by_leaf[leaf]], quantized_tails[i]);
    }
    common::pack_panel<float>(leaf_points.get_pointers(), tree.head_dimension,
                              tree.head_panels[leaf]);
    common::pack_panel<PackedWord>(quantized_tails.get_pointers(), quantized_tails.dimension,
                                   tree.tail_panels[leaf]);
  }

  void build_subtree(Node node) const {
    if (node.end_leaf - node.first_leaf <= leaves_per_region &&
        tree.region_by_leaf[node.first_leaf] == SIZE_MAX) {
      initialize_region(node);
    }
    if (node.is_leaf()) {
      fill_leaf(node);
      return;
    }
    split_node(node);
    const bool is_large = get_point_indices(node).size() * (points.dimension + 16) > 200'000;
    context.parallel_blocks(2, is_large ? 1 : 2, [&](size_t first, size_t last) {
      for (size_t side = first; side < last; ++side)
        build_subtree(side == 0 ? node.get_left_child() : node.get_right_child());
    });
    const size_t left = node.get_left_child().get_id();
    const size_t right = node.get_right_child().get_id();
    for (size_t j = 0; j < tree.head_dimension; ++j) {
      tree.box_minima[node.get_id()][j] =
          std::min(tree.box_minima[left][j], tree.box_minima[right][j]);
      tree.box_maxima[node.get_id()][j] =
          std::max(tree.box_maxima[left][j], tree.box_maxima[right][j]);
    }
  }
};

}  // namespace

KdTree::KdTree(Context context, const common::PointArray<double>& points,
               const common::CoordinateFrame& frame)
    : column_order(common::make_index_range(0, points.dimension)),
      head_dimension(points.dimension <= max_dimension_without_tail ? points.dimension
                                                                    : head_dimension_with_tail),
      tail_dimension(count_padded_columns(points.dimension - head_dimension)),
      point_order(common::make_index_range(0, points.size())),
      head_panels(common::count_panels(points.size()), head_dimension * panel_width),
      tail_panels(head_panels.size(), count_quantized_words(tail_dimension) * panel_width),
      region_by_leaf(head_panels.size(), SIZE_MAX),
      region_centers(head_panels.size(), tail_dimension),
      tail_squared_norms(points.size()),
      splits(head_panels.size()),
      box_minima(2 * head_panels.size(), head_dimension),
      box_maxima(2 * head_panels.size(), head_dimension) {
  const std::vector<double> spreads =
      estimate_column_spreads(points, point_order, std::min<size_t>(128, point_order.size()));
  std::ranges::stable_sort(column_order, std::greater(), [&](Index j) { return spreads[j]; });
  KdTreeBuilder{context, points, frame, *this}.build_subtree(get_root());
}

void KdTree::to_float_point(const double* cells, const common::CoordinateFrame& frame,
                            float* point) const {
  for (size_t j = 0; j < column_order.size(); ++j) {
    point[j] = frame.to_coordinate<float>(cells[column_order[j]], column_order[j]);
  }
  std::fill(point + column_order.size(), point + head_dimension + tail_dimension, 0.0F);
}

size_t KdTree::find_leaf(Table table, size_t row) const {
  Node node = get_root();
  while (!node.is_leaf()) {
    const Split& split = splits[node.get_middle_leaf()];
    node = table(row, split.column) < split.value ? node.get_left_child() : node.get_right_child();
  }
  return node.first_leaf;
}

}  // namespace melon::knn
