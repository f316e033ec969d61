// The error margins in this file make the search exact.
// - Rounding to single precision moves a point by at most 2^-24 of its norm, and the relevant
//   points have about the query's norm. Each term of a sum adds a relative error of 2^-24.
// - With e = quantization_error, quantized u and v underestimate a squared distance d² by at most
//   2e (|u|² + |v|²). Since |u|² <= 2 |v|² + 2 d², that is at most 6e |v|² + 4e d².
#include "knn/candidate_list.hpp"

#include <bit>
#include <cmath>
#include <numeric>

namespace melon::knn {

using common::panel_width;

void CandidateList::reset(const SearchIndex& index, std::span<const float> query) {
  index_ = &index;
  candidate_count_ = 0;
  last_kept_count_ = 0;
  bound_ = INFINITY;
  query_norm_ = std::sqrt(std::transform_reduce(query.begin(), query.end(), query.begin(), 0.0F));
  error_factor_ = std::exp(0x1p-22F * static_cast<float>(query.size() + 8));
  if (index.tree.tail_dimension > 0) error_factor_ /= 1 - 4 * quantization_error;
}

void CandidateList::add_candidates(size_t leaf, LaneMask lanes, const float* distances) {
  if (tree_indices_.size() < candidate_count_ + 2 * panel_width) {
    tree_indices_.resize(2 * (candidate_count_ + 2 * panel_width));
    distances_.resize(tree_indices_.size());
    upper_bounds_.resize(tree_indices_.size());
    weights_.resize(tree_indices_.size());
  }
  for (; lanes != 0; lanes &= lanes - 1, ++candidate_count_) {
    const size_t lane = std::countr_zero(lanes);
    const size_t tree_index = leaf * panel_width + lane;
    tree_indices_[candidate_count_] = tree_index;
    distances_[candidate_count_] = distances[lane];
    upper_bounds_[candidate_count_] =
        std::max(0.0F, distances[lane] +
                           6 * quantization_error * index_->tree.tail_squared_norms[tree_index]);
    weights_[candidate_count_] = index_->weights_in_tree_order[tree_index];
  }
  if (candidate_count_ > last_kept_count_ + last_kept_count_ / 2) tighten_bound();
}

// Lowers bound_ to the distance of the k-th candidate plus the error margin, and removes the
// candidates above it.
void CandidateList::tighten_bound() {
  if (candidate_count_ == last_kept_count_) return;
  const float kth_distance =
      find_enclosing_distance({upper_bounds_.data(), candidate_count_}, weights_.data(), index_->k);
  const float radius = std::sqrt(kth_distance) + 0x1p-21F * query_norm_ + 1e-16F;
  // Beyond this limit, a point within `radius` may have been clamped, so its true distance may be
  // larger.
  if (query_norm_ + radius < common::CoordinateFrame::max_coordinate / 2)
    bound_ = std::min(bound_, radius * radius * error_factor_);
  size_t kept_count = 0;
  for (size_t c = 0; c < candidate_count_; ++c) {
    const float distance = distances_[c];
    tree_indices_[kept_count] = tree_indices_[c];
    distances_[kept_count] = distance;
    upper_bounds_[kept_count] = upper_bounds_[c];
    weights_[kept_count] = weights_[c];
    kept_count += distance <= bound_ ? 1 : 0;
  }
  candidate_count_ = last_kept_count_ = kept_count;
}

double CandidateList::compute_exact_squared_distance(const double* query, Index point) const {
  const double* cells = index_->points[point];
  const double scale = index_->frame.scale;
  return std::transform_reduce(query, query + index_->points.dimension, cells, 0.0, std::plus(),
                               [=](double a, double b) {
                                 const double difference = (a - b) * scale;
                                 return difference * difference;
                               });
}

void CandidateList::finalize_candidates() {
  tighten_bound();
  for (size_t c = 0; c < candidate_count_; ++c) {
    const double* cells = index_->points[index_->tree.point_order[tree_indices_[c]]];
    for (size_t j = 0; j < index_->points.dimension; j += 8) __builtin_prefetch(cells + j);
  }
}

void CandidateList::select_neighbors(const double* query, std::vector<Neighbor>& neighbors) const {
  neighbors.resize(candidate_count_);
  for (size_t c = 0; c < candidate_count_; ++c) {
    const Index point = index_->tree.point_order[tree_indices_[c]];
    neighbors[c] = {compute_exact_squared_distance(query, point), point,
                    index_->targets_in_tree_order[tree_indices_[c]], weights_[c]};
  }
  std::ranges::sort(neighbors, {}, [](const Neighbor& neighbor) {
    return std::pair(neighbor.squared_distance, neighbor.point);
  });
  double remaining_weight = index_->k;
  size_t count = 0;
  for (; count < neighbors.size() && remaining_weight > 1e-9 * index_->k; ++count) {
    neighbors[count].weight = std::min(remaining_weight, neighbors[count].weight);
    remaining_weight -= neighbors[count].weight;
  }
  neighbors.resize(count);
}

}  // namespace melon::knn
