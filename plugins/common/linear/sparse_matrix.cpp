#include "common/linear/sparse_matrix.hpp"

#include <numeric>

namespace melon::common {
namespace {

constexpr double max_density = 0.08;  // above this density, vectorized dense loops are faster
constexpr size_t sample_size = 61;

// Returns the column medians of a sample of the rows, or an empty vector if the fraction of sampled
// cells that differ from them exceeds `max_density`. A value that fills more than half of a column
// is its median.
std::vector<double> estimate_base_values(Table table) {
  std::vector<double> base_values;
  double remaining_entry_budget = max_density * static_cast<double>(sample_size * table.columns());
  for (size_t j = 0; j < table.columns(); ++j) {
    std::array<double, sample_size> sample;
    for (size_t s = 0; s < sample_size; ++s) sample[s] = table(s * table.rows() / sample_size, j);
    std::ranges::nth_element(sample, sample.begin() + sample_size / 2);
    base_values.push_back(sample[sample_size / 2]);
    remaining_entry_budget -=
        static_cast<double>(sample_size - std::ranges::count(sample, base_values.back()));
    if (remaining_entry_budget < 0) return {};
  }
  return base_values;
}

std::vector<SparseEntry> collect_sparse_entries(std::span<const double> column, double base_value) {
  constexpr size_t chunk_size = 256;
  std::vector<SparseEntry> entries;
  for (size_t first_row = 0; first_row < column.size(); first_row += chunk_size) {
    std::array<size_t, chunk_size> row_indices;
    size_t entry_count = 0;
    for (size_t i = first_row; i < std::min(first_row + chunk_size, column.size()); ++i) {
      row_indices[entry_count] = i;  // branchless, because the comparison is unpredictable
      entry_count += static_cast<size_t>(column[i] != base_value);
    }
    for (const size_t i : std::span(row_indices).first(entry_count))
      entries.push_back({i, column[i]});
  }
  return entries;
}

// Layout: for each column, a header {entry count, base value} followed by its entries. The cache
// entry is empty if the table is not sparse.
void build_cache_entry(Context context, Table table, CacheBuilder builder) {
  const std::vector<double> base_values = estimate_base_values(table);
  std::vector<std::vector<SparseEntry>> columns(base_values.size());
  context.parallel_blocks(base_values.size(), (1 << 17) / table.rows() + 1,
                          [&](size_t begin, size_t end) {
                            for (size_t j = begin; j < end; ++j)
                              columns[j] = collect_sparse_entries(table.column(j), base_values[j]);
                          });
  size_t entry_count = 0;
  for (const auto& column : columns) entry_count += 1 + column.size();
  auto next_entry = builder.allocate<SparseEntry>(entry_count).begin();
  for (size_t j = 0; j < columns.size(); ++j) {
    *next_entry++ = {columns[j].size(), base_values[j]};
    next_entry = std::copy(columns[j].begin(), columns[j].end(), next_entry);
  }
}

}  // namespace

std::optional<SparseColumns> SparseColumns::try_create(Context context, Table table) {
  SparseColumns columns(context.cached(table, "linear/sparse/1", [&](CacheBuilder builder) {
    build_cache_entry(context, table, builder);
  }));
  if (columns.get_column_count() == 0) return {};
  return columns;
}

SparseColumns::SparseColumns(CacheEntry cache_entry) : cache_entry_(std::move(cache_entry)) {
  for (SparseVector remaining = cache_entry_.as<SparseEntry>(); !remaining.empty();
       remaining = remaining.subspan(1 + remaining[0].index)) {
    base_values_.push_back(remaining[0].value);
    columns_.push_back(remaining.subspan(1, remaining[0].index));
  }
}

Moments SparseColumns::compute_moments(size_t j, std::span<const double> sample_weights) const {
  std::vector<double> values{base_values_[j]};
  std::vector<double> weights{1};
  for (const auto& [i, value] : columns_[j]) {
    values.push_back(value);
    weights.push_back(sample_weights[i]);
    weights[0] = std::max(weights[0] - sample_weights[i], std::numeric_limits<double>::epsilon());
  }
  return compute_weighted_moments(values, weights);
}

SparseRows::SparseRows(const SparseColumns& columns, size_t row_count,
                       std::span<const double> scales)
    : row_offsets_(row_count + 1, 1) {
  row_offsets_[0] = 0;
  for (size_t j = 0; j < columns.get_column_count(); ++j) {
    for (const SparseEntry& entry : columns.get_entries(j)) ++row_offsets_[entry.index + 1];
  }
  std::partial_sum(row_offsets_.begin(), row_offsets_.end(), row_offsets_.begin());
  entries_.resize(row_offsets_.back());
  std::vector<size_t> next_entry = row_offsets_;
  for (size_t j = 0; j < columns.get_column_count(); ++j) {
    for (const auto& [i, value] : columns.get_entries(j))
      entries_[next_entry[i]++] = {j, (value - columns.get_base_value(j)) * scales[j]};
  }
  for (size_t i = 0; i < row_count; ++i) entries_[next_entry[i]] = {columns.get_column_count(), 1};
}

void SparseRows::scale_columns(std::span<const double> factors) {
  for (auto& [j, value] : entries_) value *= factors[j];
}

}  // namespace melon::common
