#include "common/distance/points.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace melon::common {
namespace {

double compute_median(std::span<double> values) {
  const auto middle = values.begin() + static_cast<ptrdiff_t>(values.size() / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

// Returns the median of 7 evenly spaced rows, as an offset estimate that is robust to outliers.
double estimate_median(std::span<const double> column, Indices rows) {
  std::array<double, 7> sample{};
  for (size_t s = 0; s < sample.size(); ++s) {
    sample[s] = column[rows[(2 * s + 1) * rows.size() / (2 * sample.size())]];
  }
  return compute_median(sample);
}

// Returns the median of the rows' nonzero Chebyshev distances from `center`, or 1 if all are zero.
double compute_median_extent(Table table, Indices rows, std::span<const double> center) {
  std::vector<double> extents(table.rows());
  for (size_t j = 0; j < table.columns(); ++j) {
    const double* column = table.column(j).data();
    const double column_center = center[j];
    for (size_t i = 0; i < extents.size(); ++i) {
      extents[i] = std::max(extents[i], std::abs(column[i] - column_center));
    }
  }
  extents = select_elements(extents, rows);
  std::erase(extents, 0.0);
  return extents.empty() ? 1 : compute_median(extents);
}

void update_row_hashes(std::span<const double> column, std::vector<uint64_t>& hashes) {
  for (size_t i = 0; i < column.size(); ++i) {
    const auto bits = std::bit_cast<uint64_t>(column[i] + 0.0);  // -0 becomes 0
    hashes[i] = (std::rotl(hashes[i], 29) ^ bits ^ (bits >> 32U)) * 0x9E3779B97F4A7C15U;
  }
}

bool have_equal_cells(Table table, size_t a, size_t b) {
  for (size_t j = 0; j < table.columns(); ++j) {
    if (table(a, j) != table(b, j)) return false;
  }
  return true;
}

}  // namespace

std::vector<Index> make_index_range(size_t first, size_t last) {
  std::vector<Index> indices(last - first);
  std::ranges::iota(indices, static_cast<Index>(first));
  return indices;
}

CoordinateFrame fit_coordinate_frame(Table table, Indices rows) {
  CoordinateFrame frame;
  for (size_t j = 0; j < table.columns(); ++j) {
    frame.center.push_back(estimate_median(table.column(j), rows));
  }
  const int exponent =
      std::clamp(std::ilogb(compute_median_extent(table, rows, frame.center)), -992, 992);
  const double center_granularity = std::ldexp(8, exponent);
  for (double& center : frame.center) center -= std::remainder(center, center_granularity);
  frame.scale = std::ldexp(1, -(exponent / 16 * 16));
  return frame;
}

template <class T>
PointArray<T> extract_points(Context context, Table table, Indices rows,
                             const CoordinateFrame& frame) {
  constexpr size_t tile_width = 16;  // columns per pass, so that whole cache lines are written
  const size_t column_count = table.columns();
  PointArray<T> points(rows.size(), column_count);
  context.parallel_blocks(rows.size(), 256 + 65536 / column_count, [&](size_t first, size_t last) {
    for (size_t first_column = 0; first_column < column_count; first_column += tile_width) {
      const size_t end_column = std::min(column_count, first_column + tile_width);
      for (size_t i = first; i < last; ++i) {
        T* point = points[i];
        for (size_t j = first_column; j < end_column; ++j)
          point[j] = frame.to_coordinate<T>(table(rows[i], j), j);
      }
    }
  });
  return points;
}

template PointArray<float> extract_points(Context, Table, Indices, const CoordinateFrame&);
template PointArray<double> extract_points(Context, Table, Indices, const CoordinateFrame&);

std::vector<Index> find_first_duplicates(const Rows& rows, std::span<const double> targets) {
  std::vector<uint64_t> hashes(rows.size());
  for (size_t j = 0; j < rows.table.columns(); ++j) update_row_hashes(rows.table.column(j), hashes);
  update_row_hashes(targets, hashes);
  const auto is_duplicate = [&](size_t a, size_t b) {
    return hashes[a] == hashes[b] && (targets.empty() || targets[a] == targets[b]) &&
           have_equal_cells(rows.table, a, b);
  };

  // A hash table of row indices with open addressing. Allocating one node per row would take longer
  // than the rest of a knn fit.
  constexpr Index empty_slot = UINT32_MAX;
  std::vector<Index> slots(std::bit_ceil(2 * rows.size()), empty_slot);
  std::vector<Index> first_duplicates = make_index_range(0, rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows.weight(i) <= 0) continue;
    size_t slot = hashes[i] >> (64 - std::countr_zero(slots.size()));
    while (slots[slot] != empty_slot && !is_duplicate(slots[slot], i))
      slot = (slot + 1) & (slots.size() - 1);
    if (slots[slot] == empty_slot) slots[slot] = first_duplicates[i];
    first_duplicates[i] = slots[slot];
  }
  return first_duplicates;
}

}  // namespace melon::common
