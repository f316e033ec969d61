#include "common/tree_training/node_rows.hpp"

#include <limits>
#include <numeric>

namespace melon::common {

NodeRows RowStore::allocate_rows(size_t size) {
  uint32_t* rows = rows_.acquire(2 * size);
  Observation* observations = observations_.acquire(2 * size);
  return {size, rows, observations, rows + size, observations + size};
}

NodeRows RowStore::allocate_rows(const Training& training) {
  ScratchBuffer<uint32_t> row_buffer;
  uint32_t* weighted_rows = row_buffer.acquire(training.size());
  size_t size = 0;
  for (size_t i = 0; i < training.size(); ++i) {
    weighted_rows[size] = i;
    size += training.weight(i) > 0 ? 1 : 0;
  }
  const NodeRows node = allocate_rows(size);
  const auto store_row = [&](size_t index, uint32_t row) {
    node.rows[index] = row;
    node.observations[index] = {training.weight(row), training.targets[row]};
  };
  if (training.problem.classes == 0) {
    for (size_t i = 0; i < size; ++i) store_row(i, weighted_rows[i]);
    return node;
  }
  const auto get_label = [&](size_t i) {
    return static_cast<uint32_t>(training.targets[weighted_rows[i]]);
  };
  std::vector<uint32_t> class_offsets(training.problem.classes);
  for (size_t i = 0; i < size; ++i) ++class_offsets[get_label(i)];
  std::exclusive_scan(class_offsets.begin(), class_offsets.end(), class_offsets.begin(), 0U);
  for (size_t i = 0; i < size; ++i) store_row(class_offsets[get_label(i)]++, weighted_rows[i]);
  return node;
}

std::array<NodeRows, 2> partition_rows(const NodeRows& node, const int64_t* codes,
                                       int64_t threshold_code, size_t right_size,
                                       uint32_t* new_indices) {
  const auto [size, rows, observations, new_rows, new_observations] = node;
  const size_t left_size = size - right_size;
  size_t right_count = 0;
  for (size_t i = 0; i < size; ++i) {
    const size_t goes_right = codes[i] > threshold_code ? 1 : 0;
    // Branchless, because the compiler turns a conditional into an unpredictable branch.
    const size_t index = (i - right_count) + goes_right * (left_size + 2 * right_count - i);
    right_count += goes_right;
    new_indices[i] = index;
    new_rows[index] = rows[i];
    new_observations[index] = observations[i];
  }
  return {NodeRows{left_size, new_rows, new_observations, rows, observations},
          NodeRows{right_size, new_rows + left_size, new_observations + left_size, rows + left_size,
                   observations + left_size}};
}

std::vector<BranchRows> distribute_rows(Context context, const NodeRows& node, const int64_t* codes,
                                        size_t branch_count) {
  std::vector<size_t> sizes(branch_count + 1);
  std::vector<double> weights(branch_count + 1);
  for (size_t i = 0; i < node.size; ++i) {
    ++sizes[codes[i]];
    weights[codes[i]] += node.observations[i].weight;
  }
  const double known_weight = std::accumulate(weights.begin(), weights.end() - 1, 0.0);
  std::vector<size_t> non_empty_branches;
  for (size_t b = 0; b < branch_count; ++b) {
    if (sizes[b] > 0) non_empty_branches.push_back(b);
  }
  constexpr double bytes_per_row = 2 * (sizeof(uint32_t) + sizeof(Observation));
  context.check_memory(
      bytes_per_row * static_cast<double>(sizes.back() * non_empty_branches.size()),
      "copying the rows with missing values to all branches (missing: fractional)");

  std::vector<BranchRows> children(branch_count);
  for (const size_t b : non_empty_branches) {
    children[b].store = std::make_shared<RowStore>();
    children[b].rows = children[b].store->allocate_rows(sizes[b] + sizes.back());
    children[b].rows.size = 0;
  }
  const auto append_row = [&](size_t i, size_t b, double fraction) {
    NodeRows& child = children[b].rows;
    const auto [weight, target] = node.observations[i];
    child.rows[child.size] = node.rows[i];
    child.observations[child.size] = {weight * fraction, target};
    child.size += weight * fraction > 0 ? 1 : 0;
  };
  for (size_t i = 0; i < node.size; ++i) {
    if (static_cast<size_t>(codes[i]) < branch_count) {
      append_row(i, codes[i], 1);
    } else {
      for (const size_t b : non_empty_branches) append_row(i, b, weights[b] / known_weight);
    }
  }
  return children;
}

}  // namespace melon::common
