#include "common/linalg/blocks.hpp"

#include <bit>

#include "common/linalg/vector_operations.hpp"

namespace melon::common {
namespace {

constexpr size_t min_group_cost = 2'000'000;
constexpr size_t max_group_count = 64;
// Limits the group count when the sum matrix is large. The matrix products within a block then
// provide the parallelism.
constexpr size_t max_partial_sum_count = 1 << 19;

}  // namespace

void for_each_block(Context context, size_t item_count, size_t cost_per_item,
                    const std::function<void(Block)>& visit) {
  sum_over_blocks(context, item_count, cost_per_item, 0, 0,
                  [&](Block block, MatrixView /*sums*/) { visit(block); });
}

Matrix sum_over_blocks(Context context, size_t item_count, size_t cost_per_item,
                       size_t sum_row_count, size_t sum_column_count,
                       const std::function<void(Block, MatrixView sums)>& visit) {
  const size_t block_count = (item_count + block_size - 1) / block_size;
  const size_t group_limit =
      std::min({block_count, max_group_count, item_count * cost_per_item / min_group_cost,
                max_partial_sum_count / (sum_row_count * sum_column_count + 1)});
  const size_t group_count = std::bit_floor(std::max<size_t>(group_limit, 1));
  std::vector<Matrix> sums(group_count);
  context.parallel_for(group_count, [&](size_t group_index) {
    sums[group_index] = Matrix(sum_row_count, sum_column_count);
    BlockScratch scratch;
    for (size_t block_index = block_count * group_index / group_count;
         block_index < block_count * (group_index + 1) / group_count; ++block_index) {
      context.stop_if_cancelled();
      const size_t first = block_index * block_size;
      visit({first, std::min(block_size, item_count - first), scratch}, sums[group_index]);
    }
  });
  for (size_t group_index = 1; group_index < group_count; ++group_index) {
    add_scaled(1, sums[group_index].get_elements(), sums[0].get_elements());
  }
  return std::move(sums[0]);
}

}  // namespace melon::common
