// Presorted row lists, one per column. They are built once per table and partitioned at each split,
// so exact threshold search needs no further sorting.
#pragma once

#include "common/tree_training/threshold_search.hpp"

namespace melon::common {

// A node's range in each column's list. A list is in descending code order and omits the rows with
// the lowest code, which are the majority in a sparse column.
struct NodeSortedLists {
  struct Range {
    size_t start;
    size_t size;
  };
  std::vector<Range> ranges;  // empty if the node is too small to benefit from sorted lists
  // True before the first partition; afterward indices are node-local.
  bool uses_table_indices = false;

  // Rearranges values from node-local order to the order that the lists' entries index.
  template <class T>
  const T* reindex_values(const NodeRows& node, const T* by_local_index,
                          ScratchBuffer<T>& buffer) const {
    if (!uses_table_indices) return by_local_index;
    T* by_row = buffer.acquire(node.size);
    for (size_t i = 0; i < node.size; ++i) by_row[node.rows[i]] = by_local_index[i];
    return by_row;
  }
};

class SortedColumns {
 public:
  // If !is_shared, no other tree reads the lists: they are not cached and are partitioned in place.
  SortedColumns(Context context, Table table, const BinnedTable& binned_table, bool is_shared);

  // A column with few distinct values and no dominant lowest value has no list, because a histogram
  // is faster.
  bool has_list(size_t column) const { return offsets_[column] != offsets_[column + 1]; }
  bool empty() const { return offsets_.front() == offsets_.back(); }

  NodeSortedLists make_root_lists(const NodeRows& root_rows);
  std::span<const SortedEntry> get_list(const NodeSortedLists& node, size_t column) const;

  // Allocates the children's lists. Fill them by calling partition_list for each column, from any
  // threads.
  std::array<NodeSortedLists, 2> prepare_children(const NodeSortedLists& node);
  // `new_indices` is the output of partition_rows after reindex_values.
  void partition_list(const NodeSortedLists& node, size_t column, const uint32_t* new_indices,
                      size_t left_size, ScratchBuffer<SortedEntry>& scratch,
                      std::array<NodeSortedLists, 2>& children) const;

 private:
  Context context_;
  size_t table_row_count_;
  CacheEntry entry_;
  std::span<const SortedEntry> offsets_;
  const SortedEntry* table_lists_;
  SortedEntry* partitioned_lists_;  // allocated on first use
  ScratchBuffer<SortedEntry> buffer_;
};

}  // namespace melon::common
