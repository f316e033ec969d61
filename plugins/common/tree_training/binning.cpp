#include "common/tree_training/binning.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

namespace melon::common {
namespace {

// The distinct values of a column, and each row's index into them.
class ColumnRanking {
 public:
  std::vector<double> values;    // ascending
  std::vector<uint32_t> counts;  // rows with each value
  std::vector<uint32_t> ranks;   // one per row; values.size() for a missing value
  size_t known_count = 0;        // rows whose value is not missing

  void compute_ranks(std::span<const double> cells) {
    ranks.resize(cells.size());
    if (!try_rank_by_hashing(cells)) rank_by_sorting(cells);
  }

 private:
  // Hashing is faster than sorting when values repeat. Returns false if there are too many distinct
  // values.
  bool try_rank_by_hashing(std::span<const double> cells) {
    constexpr unsigned slot_bits = 11;
    const size_t max_distinct_count = std::min(max_byte_code_count + 1, cells.size() / 8);
    // 0 marks an empty slot; no number has that key.
    std::array<uint64_t, 1U << slot_bits> slot_keys;
    std::array<uint32_t, 1U << slot_bits> slot_counts;
    slot_keys.fill(0);
    std::vector<std::pair<double, uint32_t>> distinct_values;
    for (size_t i = 0; i < cells.size(); ++i) {
      const double value = std::isnan(cells[i]) ? HUGE_VAL : cells[i];
      const uint64_t bits = to_sortable_bits(value);
      uint32_t slot = ((bits ^ (bits >> 32U)) * 0x9E3779B97F4A7C15U) >> (64 - slot_bits);
      while (slot_keys[slot] != bits && slot_keys[slot] != 0) slot = (slot + 1) % slot_keys.size();
      if (slot_keys[slot] == 0) {
        if (distinct_values.size() == max_distinct_count) return false;
        distinct_values.emplace_back(value + 0.0, slot);
        slot_keys[slot] = bits;
        slot_counts[slot] = 0;
      }
      ++slot_counts[slot];
      ranks[i] = slot;
    }
    std::ranges::sort(distinct_values);
    values.clear();
    counts.clear();
    known_count = 0;
    for (const auto& [value, slot] : distinct_values) {
      const uint32_t count = std::exchange(slot_counts[slot], values.size());
      if (value == HUGE_VAL) break;
      values.push_back(value);
      counts.push_back(count);
      known_count += count;
    }
    for (uint32_t& rank : ranks) rank = slot_counts[rank];
    return true;
  }

  void rank_by_sorting(std::span<const double> cells) {
    const uint64_t row_mask = std::bit_ceil(cells.size()) - 1;
    sort_known_rows(cells, row_mask);
    values.resize(known_count);
    counts.assign(known_count, 0);
    uint32_t distinct_count = 0;
    double previous = -HUGE_VAL;
    for (size_t index = 0; index < known_count; ++index) {
      const size_t row = keys_[index] & row_mask;
      distinct_count += cells[row] != previous ? 1 : 0;
      values[distinct_count - 1] = previous = cells[row] + 0.0;
      ++counts[distinct_count - 1];
      ranks[row] = distinct_count - 1;
    }
    values.resize(distinct_count);
    counts.resize(distinct_count);
    if (known_count == cells.size()) return;
    for (size_t i = 0; i < cells.size(); ++i)
      ranks[i] = std::isnan(cells[i]) ? distinct_count : ranks[i];
  }

  // Single 64-bit words sort fastest, so a key is the value with its low bits replaced by the row
  // index. Runs of keys with equal high bits are then sorted again by the values' low bits.
  void sort_known_rows(std::span<const double> cells, uint64_t row_mask) {
    keys_.resize(cells.size());
    size_t key_count = 0;
    for (size_t i = 0; i < cells.size(); ++i) {
      keys_[key_count] = (to_sortable_bits(cells[i]) & ~row_mask) | i;
      key_count += std::isnan(cells[i]) ? 0 : 1;
    }
    known_count = key_count;
    sorter_(keys_.data(), key_count, hwy::SortAscending());
    for (size_t first = 0, last = 1; first < key_count; first = last++) {
      while (last < key_count && (keys_[last] ^ keys_[first]) <= row_mask) ++last;
      if (last - first == 1) continue;
      const std::span<uint64_t> run(&keys_[first], last - first);
      for (uint64_t& key : run)
        key = to_sortable_bits(cells[key & row_mask]) << 32U | (key & row_mask);
      if (!std::ranges::is_sorted(run)) sorter_(run.data(), run.size(), hwy::SortAscending());
    }
  }

  std::vector<uint64_t> keys_;
  hwy::Sorter sorter_;
};

// Returns the target row count per bin, given that a more frequent value occupies only one bin.
double compute_target_bin_size(const ColumnRanking& ranking, size_t bin_count) {
  double target_bin_size =
      static_cast<double>(ranking.known_count) / static_cast<double>(bin_count);
  for (size_t previous_frequent_count = 0;;) {
    size_t frequent_value_count = 0;
    size_t infrequent_row_count = 0;
    for (const uint32_t count : ranking.counts) {
      frequent_value_count += count > target_bin_size ? 1 : 0;
      infrequent_row_count += count > target_bin_size ? 0 : count;
    }
    if (frequent_value_count <= previous_frequent_count || frequent_value_count >= bin_count)
      return target_bin_size;
    previous_frequent_count = frequent_value_count;
    target_bin_size = static_cast<double>(infrequent_row_count) /
                      static_cast<double>(bin_count - frequent_value_count);
  }
}

// Returns the index in ranking.values of each bin's first value, followed by the end index.
std::vector<uint32_t> compute_bin_starts(const ColumnRanking& ranking, size_t bin_count) {
  const size_t distinct_count = ranking.values.size();
  const double target_bin_size =
      distinct_count <= bin_count ? 1 : compute_target_bin_size(ranking, bin_count);
  double remaining_row_count = 0;
  for (const uint32_t count : ranking.counts)
    remaining_row_count += std::min<double>(count, target_bin_size);
  std::vector<uint32_t> starts;
  double remaining_capacity = 0;
  for (size_t v = 0; v < distinct_count; ++v) {
    const double row_count = std::min<double>(ranking.counts[v], target_bin_size);
    const size_t unused_bin_count = bin_count - starts.size();
    const bool fits = row_count == target_bin_size ? row_count <= remaining_capacity
                                                   : row_count / 2 <= remaining_capacity;
    if (unused_bin_count > 0 && (!fits || distinct_count - v <= unused_bin_count)) {
      starts.push_back(v);
      remaining_capacity = remaining_row_count / static_cast<double>(unused_bin_count);
    }
    remaining_capacity -= row_count;
    remaining_row_count -= row_count;
  }
  starts.push_back(distinct_count);
  return starts;
}

// One column's output buffers. Pages that are never written use no physical memory.
struct ColumnBuffers {
  double* edges;
  uint8_t* byte_codes;
  uint32_t* wide_codes;
};

template <class CodeFunction>
void write_codes(BinnedColumn& column, ColumnBuffers buffers, size_t row_count,
                 const CodeFunction& compute_code) {
  const auto fill_codes = [=](auto* codes) {
    for (size_t i = 0; i < row_count; ++i) codes[i] = compute_code(i);
    return codes;
  };
  if (column.get_code_count() <= max_byte_code_count) {
    column.byte_codes = fill_codes(buffers.byte_codes);
  } else {
    column.wide_codes = fill_codes(buffers.wide_codes);
  }
}

BinnedColumn encode_categories(std::span<const double> cells, uint32_t category_count,
                               ColumnBuffers buffers) {
  const bool has_missing = std::ranges::any_of(cells, [](double cell) { return std::isnan(cell); });
  BinnedColumn column{
      .bin_count = category_count, .has_missing = has_missing, .is_categorical = true};
  write_codes(column, buffers, cells.size(), [=](size_t i) {
    return cells[i] < category_count ? static_cast<uint32_t>(cells[i]) : category_count;
  });
  return column;
}

BinnedColumn encode_ranks(const ColumnRanking& ranking, ColumnBuffers buffers) {
  BinnedColumn column{.bin_count = static_cast<uint32_t>(ranking.values.size()),
                      .has_missing = ranking.known_count < ranking.ranks.size()};
  write_codes(column, buffers, ranking.ranks.size(),
              [ranks = ranking.ranks.data()](size_t i) { return ranks[i]; });
  return column;
}

BinnedColumn encode_bins(const ColumnRanking& ranking, size_t max_bins, ColumnBuffers buffers) {
  const bool has_missing = ranking.known_count < ranking.ranks.size();
  const std::vector<uint32_t> starts =
      compute_bin_starts(ranking, std::min(max_bins, max_byte_code_count - (has_missing ? 1 : 0)));
  const auto bin_count = static_cast<uint32_t>(starts.size() - 1);
  std::vector<uint8_t> bin_by_rank(ranking.values.size() + 1, bin_count);
  for (uint32_t bin = 0; bin < bin_count; ++bin) {
    buffers.edges[bin] = ranking.values[starts[bin]];
    buffers.edges[bin_count + bin] = ranking.values[starts[bin + 1] - 1];
    std::fill(&bin_by_rank[starts[bin]], &bin_by_rank[starts[bin + 1]], bin);
  }
  BinnedColumn column{.bin_count = bin_count,
                      .has_missing = has_missing,
                      .bin_minima = buffers.edges,
                      .bin_maxima = buffers.edges + bin_count};
  write_codes(
      column, buffers, ranking.ranks.size(),
      [ranks = ranking.ranks.data(), bin = bin_by_rank.data()](size_t i) { return bin[ranks[i]]; });
  return column;
}

bool may_need_wide_codes(Table table, size_t j, std::optional<size_t> max_bins) {
  const size_t code_count =
      table.categorical(j) ? table.category_count(j) + 1 : max_bins.value_or(table.rows());
  return code_count > max_byte_code_count;
}

// Cache entry layout: one BinnedColumn per column, then bin edges, wide codes and byte codes.
void bin_table(Context context, Table table, std::optional<size_t> max_bins, CacheBuilder builder) {
  const size_t row_count = table.rows();
  const size_t column_count = table.columns();
  const size_t edges_per_column = 2 * std::min(row_count, max_bins.value_or(0));
  std::vector<size_t> wide_offsets{0};
  for (size_t j = 0; j < column_count; ++j)
    wide_offsets.push_back(wide_offsets.back() +
                           (may_need_wide_codes(table, j, max_bins) ? row_count : 0));
  const size_t byte_count =
      column_count * (sizeof(BinnedColumn) + edges_per_column * sizeof(double) + row_count) +
      wide_offsets.back() * sizeof(uint32_t);
  auto* columns = reinterpret_cast<BinnedColumn*>(builder.allocate<std::byte>(byte_count).data());
  auto* edges = reinterpret_cast<double*>(columns + column_count);
  auto* wide_codes = reinterpret_cast<uint32_t*>(edges + column_count * edges_per_column);
  auto* byte_codes = reinterpret_cast<uint8_t*>(wide_codes + wide_offsets.back());

  // The columns of a block reuse one ColumnRanking to avoid allocations.
  constexpr size_t cells_per_block = 1U << 16U;
  const size_t block_column_count =
      std::max(1 + cells_per_block / table.rows(), table.columns() / 16);
  context.parallel_blocks(table.columns(), block_column_count, [&](size_t first, size_t last) {
    ColumnRanking ranking;
    for (size_t j = first; j < last; ++j) {
      const ColumnBuffers buffers{edges + j * edges_per_column, byte_codes + j * row_count,
                                  wide_codes + wide_offsets[j]};
      if (table.categorical(j)) {
        columns[j] = encode_categories(table.column(j), table.category_count(j), buffers);
        continue;
      }
      ranking.compute_ranks(table.column(j));
      columns[j] =
          max_bins ? encode_bins(ranking, *max_bins, buffers) : encode_ranks(ranking, buffers);
    }
  });
}

}  // namespace

BinnedTable::BinnedTable(Context context, Table table, std::optional<size_t> max_bins)
    : entry_(context.cached(
          table, "tree/bins/1/" + std::to_string(max_bins.value_or(0)),
          [&](CacheBuilder builder) { bin_table(context, table, max_bins, builder); })) {}

}  // namespace melon::common
