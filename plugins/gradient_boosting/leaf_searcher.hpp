// Builds the histograms of new leaves and finds their best splits, in parallel.
#pragma once

#include <functional>
#include <memory>

#include "gradient_boosting/partition.hpp"
#include "gradient_boosting/split_search.hpp"

namespace melon::boosting {

using Histogram = std::unique_ptr<GradientSums[]>;

struct Leaf {
  uint32_t node = 0;
  size_t depth = 0;
  GradientSums total{};
  bool can_split = true;
  LeafRows rows = {};
  Histogram histogram = {};  // kept only if subtraction will be faster than a rebuild
  Split split = {};
};

// A leaf that needs a histogram. It is built from the leaf's rows or, with use_subtraction, by
// subtracting the previous request's histogram from the parent's, which the leaf holds.
struct HistogramRequest {
  Leaf* leaf = nullptr;
  bool use_subtraction = false;
};

class LeafSearcher {
 public:
  // `min_task_cost` is the minimum work per parallel task, in histogram additions.
  LeafSearcher(Context context, const HistogramLayout& layout, const Quantization& quantization,
               RowPartition& partition, size_t min_task_cost)
      : context_(context),
        layout_(layout),
        quantization_(quantization),
        partition_(partition),
        min_task_cost_(min_task_cost) {}

  // Calls partition_shard(shard) for each shard, then sets the total and split of each requested
  // leaf (at most two). In total those calls move `moved_row_count` rows, about
  // `histogram_row_count` of them into the first leaf.
  void search_leaves(std::span<const HistogramRequest> requests, size_t moved_row_count,
                     size_t histogram_row_count,
                     const std::function<void(size_t)>& partition_shard);

  // Calls body(shard) for each shard, in parallel if `row_count` is large enough.
  void for_each_shard(size_t row_count, const std::function<void(size_t)>& body) const;

  // Moves `histogram`, if it is not null, to the free list.
  void release_histogram(Histogram& histogram);

 private:
  size_t count_partial_histograms(size_t row_count) const;
  bool should_keep_histogram(const Leaf& leaf) const;
  void search_blocks(std::span<const HistogramRequest> requests);
  void search_block(const HistogramBlock& block, std::span<const HistogramRequest> requests,
                    GradientSums* scratch, Split* best) const;
  void fill_block_histogram(const HistogramBlock& block, const Leaf& leaf, size_t part_index,
                            size_t part_count, GradientSums* histogram) const;
  Histogram acquire_histogram();

  Context context_;
  const HistogramLayout& layout_;
  const Quantization& quantization_;
  RowPartition& partition_;
  size_t min_task_cost_;
  // One histogram per row range of the first request's leaf, if that leaf is large.
  std::vector<Histogram> partial_histograms_;
  std::vector<Histogram> free_histograms_;
};

}  // namespace melon::boosting
