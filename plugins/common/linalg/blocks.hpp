// Cache blocking: iterates over a table in blocks that stay in the cache across several products.
#pragma once

#include <functional>
#include <melon/context.hpp>

#include "common/linalg/matrix.hpp"

namespace melon::common {

inline constexpr size_t block_size = 256;

// Scratch buffers that one thread reuses for all of its blocks.
struct BlockScratch {
  Matrix features;
  Matrix scores;
};

struct Block {
  size_t first;
  size_t count;
  BlockScratch& scratch;

  template <class Range>
  auto get_slice(Range& values) const {
    return std::span(values).subspan(first, count);
  }
};

// Calls `visit` for each block of [0, item_count), in parallel if the total cost is high enough.
// `cost_per_item` is an approximate count of multiplications.
void for_each_block(Context context, size_t item_count, size_t cost_per_item,
                    const std::function<void(Block)>& visit);

// Like for_each_block, but each call adds to a `sum_row_count` × `sum_column_count` matrix, and the
// total is returned. The summation order depends only on the arguments.
Matrix sum_over_blocks(Context context, size_t item_count, size_t cost_per_item,
                       size_t sum_row_count, size_t sum_column_count,
                       const std::function<void(Block, MatrixView sums)>& visit);

}  // namespace melon::common
