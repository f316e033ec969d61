// Encodes a table's cells as small order-preserving integers (codes). The codes depend only on the
// cells, and are computed once per table and stored in its cache.
#pragma once

#include <bit>
#include <melon/context.hpp>
#include <optional>

namespace melon::common {

// The number of distinct codes that fit in one byte.
inline constexpr size_t max_byte_code_count = 256;

// A cell's code is its bin index or its category. A missing value has the highest code,
// `bin_count`.
struct BinnedColumn {
  uint32_t bin_count = 0;  // 0 if every cell is missing
  bool has_missing = false;
  bool is_categorical = false;
  // One code per row. byte_codes is used if the codes fit in a byte; the other pointer is null.
  const uint8_t* byte_codes = nullptr;
  const uint32_t* wide_codes = nullptr;
  // The minimum and maximum value in each bin of a numeric column; null without max_bins.
  const double* bin_minima = nullptr;
  const double* bin_maxima = nullptr;

  size_t get_code_count() const { return size_t{bin_count} + (has_missing ? 1 : 0); }
  uint32_t get_code(size_t row) const {
    return byte_codes != nullptr ? byte_codes[row] : wide_codes[row];
  }
};

// Holds a reference to a cache entry: do not store it in a model.
class BinnedTable {
 public:
  // A numeric column gets one bin per distinct value if `max_bins` (2 to 256) allows, and otherwise
  // bins with about equal row counts. With max_bins, only high-cardinality categorical columns need
  // wide codes: a numeric column with missing values has at most 255 bins.
  BinnedTable(Context context, Table table, std::optional<size_t> max_bins);

  const BinnedColumn& operator[](size_t j) const { return entry_.as<BinnedColumn>()[j]; }

 private:
  CacheEntry entry_;
};

// Maps doubles to unsigned integers in the same order. Adding 0.0 converts -0.0 to +0.0.
inline uint64_t to_sortable_bits(double value) {
  const auto bits = std::bit_cast<uint64_t>(value + 0.0);
  return bits ^ (static_cast<uint64_t>(static_cast<int64_t>(bits) >> 63U) | (1ULL << 63U));
}

// Returns the midpoint of `lower` and `upper`, or `lower` if the midpoint rounds to `upper`.
inline double compute_threshold(double lower, double upper) {
  const double midpoint = lower / 2 + upper / 2;
  return midpoint >= lower && midpoint < upper ? midpoint : lower;
}

}  // namespace melon::common
