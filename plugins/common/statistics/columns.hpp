// A parallel loop over the columns of a table.
#pragma once

#include <algorithm>
#include <melon/context.hpp>

namespace melon::common {

// Calls body(j) for each column j, in parallel if the table is large enough to benefit.
template <class Body>
void for_each_column(Context context, Table table, const Body& body) {
  constexpr size_t cells_per_block = 1U << 16U;
  const size_t columns_per_block = 1 + cells_per_block / std::max<size_t>(1, table.rows());
  context.parallel_blocks(table.columns(), columns_per_block, [&](size_t first, size_t last) {
    for (size_t j = first; j < last; ++j) body(j);
  });
}

}  // namespace melon::common
