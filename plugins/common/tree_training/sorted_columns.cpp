#include "common/tree_training/sorted_columns.hpp"

#include <algorithm>
#include <numeric>

#include "common/statistics/columns.hpp"

namespace melon::common {
namespace {

size_t compute_list_size(const BinnedColumn& column, size_t row_count) {
  if (column.is_categorical) return 0;
  if (column.wide_codes != nullptr)
    return row_count - std::count(column.wide_codes, column.wide_codes + row_count, 0U);
  const size_t size = row_count - std::count(column.byte_codes, column.byte_codes + row_count, 0);
  return size < row_count / 3 ? size : 0;
}

// Counting sort of the rows whose code is above 0.
void fill_list(const BinnedColumn& column, size_t row_count, std::span<SortedEntry> list) {
  std::vector<uint32_t> listed_rows(list.size() + 1);
  size_t listed_count = 0;
  for (size_t i = 0; i < row_count; ++i) {
    listed_rows[listed_count] = i;
    listed_count += column.get_code(i) > 0 ? 1 : 0;
  }
  listed_rows.pop_back();
  std::vector<uint32_t> code_offsets(column.get_code_count());
  for (const uint32_t row : listed_rows) ++code_offsets[column.get_code(row)];
  std::exclusive_scan(code_offsets.rbegin(), code_offsets.rend(), code_offsets.rbegin(), 0U);
  for (const uint32_t row : listed_rows)
    list[code_offsets[column.get_code(row)]++] = make_sorted_entry(column.get_code(row), row);
}

// Cache entry layout: each list's start offset, the end offset, then the lists.
void sort_table(Context context, Table table, const BinnedTable& binned_table,
                CacheBuilder builder) {
  std::vector<SortedEntry> offsets(table.columns() + 1);
  for_each_column(context, table, [&](size_t j) {
    offsets[j + 1] = compute_list_size(binned_table[j], table.rows());
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  SortedEntry* memory =
      builder.allocate<SortedEntry>(offsets.size() + offsets.back() + simd_padding).data();
  SortedEntry* lists = std::ranges::copy(offsets, memory).out;
  for_each_column(context, table, [&](size_t j) {
    if (offsets[j] != offsets[j + 1])
      fill_list(binned_table[j], table.rows(), {lists + offsets[j], lists + offsets[j + 1]});
  });
}

CacheEntry get_sorted_cache_entry(Context context, Table table, const BinnedTable& binned_table,
                                  bool is_shared) {
  melon_table cache_owner = table.abi();
  if (!is_shared) cache_owner.cache = nullptr;
  return context.cached(Table(cache_owner), "tree/sorted/1", [&](CacheBuilder builder) {
    sort_table(context, table, binned_table, builder);
  });
}

}  // namespace

SortedColumns::SortedColumns(Context context, Table table, const BinnedTable& binned_table,
                             bool is_shared)
    : context_(context),
      table_row_count_(table.rows()),
      entry_(get_sorted_cache_entry(context, table, binned_table, is_shared)),
      offsets_(entry_.as<SortedEntry>().first(table.columns() + 1)),
      table_lists_(offsets_.data() + offsets_.size()),
      partitioned_lists_(is_shared ? nullptr : const_cast<SortedEntry*>(table_lists_)) {}

NodeSortedLists SortedColumns::make_root_lists(const NodeRows& root_rows) {
  NodeSortedLists table_lists{std::vector<NodeSortedLists::Range>(offsets_.size() - 1), true};
  for (size_t j = 0; j < table_lists.ranges.size(); ++j)
    table_lists.ranges[j] = {offsets_[j], offsets_[j + 1] - offsets_[j]};
  if (root_rows.size == table_row_count_) return table_lists;

  // Rows with weight 0 are partitioned to the right child, which is discarded.
  std::vector<uint32_t> local_indices(table_row_count_, root_rows.size);
  for (size_t i = 0; i < root_rows.size; ++i) local_indices[root_rows.rows[i]] = i;
  std::array<NodeSortedLists, 2> child_lists = prepare_children(table_lists);
  ScratchBuffer<SortedEntry> scratch;
  for (size_t j = 0; j < table_lists.ranges.size(); ++j)
    partition_list(table_lists, j, local_indices.data(), root_rows.size, scratch, child_lists);
  return std::move(child_lists[0]);
}

std::span<const SortedEntry> SortedColumns::get_list(const NodeSortedLists& node,
                                                     size_t column) const {
  const auto [start, size] = node.ranges[column];
  return {(node.uses_table_indices ? table_lists_ : partitioned_lists_) + start, size};
}

std::array<NodeSortedLists, 2> SortedColumns::prepare_children(const NodeSortedLists& node) {
  if (partitioned_lists_ == nullptr) {
    context_.check_memory(static_cast<double>(offsets_.back() * sizeof(SortedEntry)),
                          "the presorted columns of a tree (not needed if max_bins is set)");
    partitioned_lists_ = buffer_.acquire(offsets_.back());
  }
  return {NodeSortedLists{node.ranges}, NodeSortedLists{node.ranges}};
}

void SortedColumns::partition_list(const NodeSortedLists& node, size_t column,
                                   const uint32_t* new_indices, size_t left_size,
                                   ScratchBuffer<SortedEntry>& scratch,
                                   std::array<NodeSortedLists, 2>& children) const {
  const std::span<const SortedEntry> source = get_list(node, column);
  const size_t start = node.ranges[column].start;
  SortedEntry* left = partitioned_lists_ + start;
  SortedEntry* right = scratch.acquire(source.size());
  size_t left_count = 0;
  for (size_t i = 0; i < source.size(); ++i) {
    const uint32_t new_index = new_indices[get_entry_index(source[i])];
    const SortedEntry entry = make_sorted_entry(get_entry_code(source[i]), new_index);
    left[left_count] = entry;
    right[i - left_count] = entry - left_size;
    left_count += new_index < left_size ? 1 : 0;
  }
  std::copy_n(right, source.size() - left_count, left + left_count);
  children[0].ranges[column] = {start, left_count};
  children[1].ranges[column] = {start + left_count, source.size() - left_count};
}

}  // namespace melon::common
