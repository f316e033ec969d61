#pragma once

#include "knn/search.hpp"
#include "knn/simd_loops.hpp"

namespace melon::knn {

// The points that may be neighbors of one query, according to their approximate distances.
class CandidateList {
 public:
  // `query` is the output of KdTree::to_float_point.
  void reset(const SearchIndex& index, std::span<const float> query);

  // Returns an upper bound on the approximate squared distance of every neighbor.
  float get_bound() const { return bound_; }

  // Adds the points in `lanes` of `leaf`.
  void add_candidates(size_t leaf, LaneMask lanes, const float* distances);

  // Call after the last add_candidates. Prefetches the candidates' cells, which are scattered in
  // memory.
  void finalize_candidates();

  // Selects the neighbors by double-precision distance. `query` holds the original cell values.
  void select_neighbors(const double* query, std::vector<Neighbor>& neighbors) const;

 private:
  void tighten_bound();
  double compute_exact_squared_distance(const double* query, Index point) const;

  const SearchIndex* index_ = nullptr;
  std::vector<Index> tree_indices_;  // indices into KdTree::point_order
  std::vector<float> distances_;
  std::vector<float> upper_bounds_;  // distances_ plus the maximum quantization error
  std::vector<double> weights_;
  size_t candidate_count_ = 0;
  size_t last_kept_count_ = 0;  // candidate_count_ after the last tighten_bound
  float bound_ = 0;
  float query_norm_ = 0;
  float error_factor_ = 1;
};

}  // namespace melon::knn
