// Sparse representation of a table in which each column mostly holds one value (its base value),
// such as word counts or one-hot columns, scaled or not. Centering on the base values makes the
// table mostly zero, and only the other entries are stored.
#pragma once

#include <melon/context.hpp>

#include "common/memory/huge_page_vector.hpp"
#include "common/statistics/moments.hpp"

namespace melon::common {

struct SparseEntry {
  size_t index;  // row index within a column, or column index within a row
  double value;
};

using SparseVector = std::span<const SparseEntry>;

// The entries are stored in the table's cache, so they are computed once for all fits on a table.
class SparseColumns {
 public:
  // Returns nullopt if, in a sample of the rows, too many cells differ from their column's base
  // value.
  static std::optional<SparseColumns> try_create(Context context, Table table);

  size_t get_column_count() const { return columns_.size(); }
  double get_base_value(size_t j) const { return base_values_[j]; }
  SparseVector get_entries(size_t j) const { return columns_[j]; }
  // `sample_weights` must sum to 1.
  Moments compute_moments(size_t j, std::span<const double> sample_weights) const;

 private:
  explicit SparseColumns(CacheEntry cache_entry);

  CacheEntry cache_entry_;
  std::vector<double> base_values_;
  std::vector<SparseVector> columns_;
};

class SparseRows {
 public:
  // The rows of (x − base value) × scale, with a column of ones appended.
  SparseRows(const SparseColumns& columns, size_t row_count, std::span<const double> scales);

  // The entries are sorted by column index.
  SparseVector get_row(size_t i) const {
    return {entries_.data() + row_offsets_[i], entries_.data() + row_offsets_[i + 1]};
  }
  size_t get_mean_entries_per_row() const { return entries_.size() / (row_offsets_.size() - 1); }

  void scale_columns(std::span<const double> factors);

 private:
  std::vector<size_t> row_offsets_;
  HugePageVector<SparseEntry> entries_;
};

inline double dot(SparseVector row, std::span<const double> dense) {
  double sum = 0;
  for (const auto& [j, value] : row) sum += value * dense[j];
  return sum;
}

inline void add_scaled(double factor, SparseVector row, std::span<double> sum) {
  for (const auto& [j, value] : row) sum[j] += factor * value;
}

}  // namespace melon::common
