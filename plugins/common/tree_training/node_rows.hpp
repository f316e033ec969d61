// The training rows that reach a node, and their partitioning among its children.
#pragma once

#include <melon/context.hpp>
#include <memory>
#include <span>
#include <vector>

#include "common/memory/scratch_buffer.hpp"

namespace melon::common {

struct Observation {
  double weight;  // positive
  double target;
};

// A row's node-local index is its position in these arrays. For classification, the rows are sorted
// by class.
struct NodeRows {
  size_t size = 0;
  uint32_t* rows = nullptr;  // table row indices
  Observation* observations = nullptr;
  // Double buffering: the children's rows are written here, and `rows` and `observations` become
  // the children's spare buffers.
  uint32_t* spare_rows = nullptr;
  Observation* spare_observations = nullptr;
};

// Owns the row buffers of a node and its descendants.
class RowStore {
 public:
  // Returns the training rows that have positive weight.
  NodeRows allocate_rows(const Training& training);
  // Returns `size` uninitialized rows.
  NodeRows allocate_rows(size_t size);

 private:
  ScratchBuffer<uint32_t> rows_;
  ScratchBuffer<Observation> observations_;
};

// Sends the `right_size` rows with code > threshold_code to the right child, and the others to the
// left. new_indices[i] is set to row i's index in the concatenation of left and right child.
std::array<NodeRows, 2> partition_rows(const NodeRows& node, const int64_t* codes,
                                       int64_t threshold_code, size_t right_size,
                                       uint32_t* new_indices);

struct BranchRows {
  NodeRows rows;
  std::shared_ptr<RowStore> store;  // null if the branch has no rows
};

// Sends row i to branch codes[i]. A row whose code is `branch_count` goes to all branches, with its
// weight divided in proportion to the other rows' weights (the book's section 4.4.2).
std::vector<BranchRows> distribute_rows(Context context, const NodeRows& node, const int64_t* codes,
                                        size_t branch_count);

}  // namespace melon::common
