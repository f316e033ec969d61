#include "gradient_boosting/leaf_searcher.hpp"

#include <bit>
#include <numeric>

namespace melon::boosting {
namespace {

// The cost of moving one row, in histogram additions.
constexpr size_t row_move_cost = 2;

template <class Body>
void run_tasks(Context context, size_t task_count, const Body& body) {
  if (task_count == 1) {
    body(0);
  } else {
    context.parallel_for(task_count, body);
  }
}

}  // namespace

// A large leaf is parallelized over rows: each task partitions its rows and fills a partial
// histogram while they are in its cache. Otherwise the rows are partitioned first, and the tasks
// divide the columns.
void LeafSearcher::search_leaves(std::span<const HistogramRequest> requests, size_t moved_row_count,
                                 size_t histogram_row_count,
                                 const std::function<void(size_t)>& partition_shard) {
  std::array<GradientSums, max_shard_count> totals{};
  auto prepare_shard = [&](size_t shard) {
    partition_shard(shard);
    for (size_t j = 0; j < requests.size() && !requests[j].use_subtraction; ++j) {
      const GradientSums total = partition_.gather_sums(shard, requests[j].leaf->rows);
      if (j == 0) totals[shard] = total;
    }
  };
  if (const size_t part_count =
          requests.empty() ? 1 : count_partial_histograms(histogram_row_count);
      part_count == 1) {
    for_each_shard(moved_row_count, prepare_shard);
  } else {
    std::generate_n(std::back_inserter(partial_histograms_), part_count,
                    [&] { return acquire_histogram(); });
    const size_t shard_count = partition_.get_shard_count() / part_count;
    context_.parallel_for(part_count, [&](size_t part) {
      for (size_t shard = part * shard_count; shard < (part + 1) * shard_count; ++shard)
        prepare_shard(shard);
      for (const HistogramBlock& block : layout_.blocks) {
        fill_block_histogram(block, *requests[0].leaf, part, part_count,
                             &partial_histograms_[part][block.first_slot]);
      }
    });
    requests[0].leaf->histogram = std::move(partial_histograms_[0]);
  }
  if (requests.empty()) return;
  requests[0].leaf->total = std::accumulate(totals.begin(), totals.end(), GradientSums{});
  search_blocks(requests);
  for (Histogram& part : partial_histograms_) release_histogram(part);
  partial_histograms_.clear();
}

// Each part has the overhead of its own histogram. The second part gives the largest speedup, so it
// is allowed the highest relative overhead.
size_t LeafSearcher::count_partial_histograms(size_t row_count) const {
  const size_t work = row_count * (layout_.additions_per_row + row_move_cost);
  if (work < std::max(min_task_cost_, 12 * layout_.clearing_cost)) return 1;
  const size_t amortized_part_count = work / std::max(min_task_cost_, 128 * layout_.clearing_cost);
  return std::min(partition_.get_shard_count(),
                  std::bit_floor(std::max<size_t>(amortized_part_count, 2)));
}

// The more a histogram exceeds the CPU cache, the more storing it costs relative to rebuilding it.
// This rule also keeps the stored histograms at about the size of the table.
bool LeafSearcher::should_keep_histogram(const Leaf& leaf) const {
  constexpr size_t cached_slot_count = 1U << 15U;
  const size_t slot_cost = std::clamp<size_t>(layout_.slot_count / cached_slot_count, 1, 4);
  return leaf.can_split &&
         leaf.rows.size() * layout_.additions_per_row >= layout_.slot_count * slot_cost;
}

// Each task runs all steps on one block at a time, while the block's histogram is in its cache.
void LeafSearcher::search_blocks(std::span<const HistogramRequest> requests) {
  const std::vector<HistogramBlock>& blocks = layout_.blocks;
  const size_t slot_cost = layout_.has_categories ? 4 : 1;
  size_t work = (requests.size() * slot_cost + partial_histograms_.size()) * layout_.slot_count;
  for (const HistogramRequest& request : requests) {
    if (request.leaf->histogram) continue;
    if (should_keep_histogram(*request.leaf)) request.leaf->histogram = acquire_histogram();
    work += request.leaf->rows.size() * layout_.additions_per_row;
  }

  constexpr size_t max_task_count = 64;
  const size_t task_count =
      std::min({std::bit_floor(1 + work / min_task_cost_), blocks.size(), max_task_count});
  std::vector<std::array<Split, 2>> best(task_count);
  run_tasks(context_, task_count, [&](size_t task) {
    const Histogram scratch =
        std::make_unique_for_overwrite<GradientSums[]>(layout_.max_block_slot_count);
    for (size_t b = task; b < blocks.size(); b += task_count) {
      search_block(blocks[b], requests, scratch.get(), best[task].data());
    }
  });

  for (size_t j = 0; j < requests.size(); ++j) {
    Leaf& leaf = *requests[j].leaf;
    for (std::array<Split, 2>& task_splits : best) {
      if (is_better_split(task_splits[j].gain, task_splits[j].column, leaf.split))
        leaf.split = std::move(task_splits[j]);
    }
    if (leaf.split.gain == 0 || !should_keep_histogram(leaf)) release_histogram(leaf.histogram);
  }
}

void LeafSearcher::search_block(const HistogramBlock& block,
                                std::span<const HistogramRequest> requests, GradientSums* scratch,
                                Split* best) const {
  const GradientSums* previous_histogram = nullptr;
  for (size_t j = 0; j < requests.size(); ++j) {
    const Leaf& leaf = *requests[j].leaf;
    GradientSums* histogram = leaf.histogram ? &leaf.histogram[block.first_slot] : scratch;
    if (requests[j].use_subtraction) {
      subtract_histogram({previous_histogram, block.slot_count}, histogram);
    } else if (j > 0 || partial_histograms_.empty()) {
      fill_block_histogram(block, leaf, 0, 1, histogram);
    } else {
      for (size_t part_index = 1; part_index < partial_histograms_.size(); ++part_index) {
        add_histogram({&partial_histograms_[part_index][block.first_slot], block.slot_count},
                      histogram);
      }
    }
    if (leaf.can_split) update_best_split(block, histogram, leaf.total, quantization_, best[j]);
    previous_histogram = histogram;
  }
}

void LeafSearcher::fill_block_histogram(const HistogramBlock& block, const Leaf& leaf,
                                        size_t part_index, size_t part_count,
                                        GradientSums* histogram) const {
  const size_t shard_count = partition_.get_shard_count() / part_count;
  std::array<RowSpan, max_shard_count> row_spans;
  for (size_t s = 0; s < shard_count; ++s)
    row_spans[s] = partition_.get_row_span(part_index * shard_count + s, leaf.rows);
  fill_histogram(block, {row_spans.data(), shard_count}, histogram);
}

void LeafSearcher::for_each_shard(size_t row_count, const std::function<void(size_t)>& body) const {
  const size_t shard_count = partition_.get_shard_count();
  const size_t task_count =
      std::min(shard_count, std::bit_floor(1 + row_count * row_move_cost / min_task_cost_));
  run_tasks(context_, task_count, [&](size_t task) {
    for (size_t s = task * shard_count / task_count; s < (task + 1) * shard_count / task_count; ++s)
      body(s);
  });
}

Histogram LeafSearcher::acquire_histogram() {
  if (free_histograms_.empty())
    return std::make_unique_for_overwrite<GradientSums[]>(layout_.slot_count);
  Histogram histogram = std::move(free_histograms_.back());
  free_histograms_.pop_back();
  return histogram;
}

void LeafSearcher::release_histogram(Histogram& histogram) {
  if (histogram) free_histograms_.push_back(std::move(histogram));
}

}  // namespace melon::boosting
