// Table rows as points: stored row-major, in coordinates that are safe for single precision.
#pragma once

#include <algorithm>
#include <cstdint>
#include <melon/context.hpp>
#include <span>
#include <type_traits>
#include <vector>

#include "common/memory/aligned_vector.hpp"

namespace melon::common {

using Index = uint32_t;  // index of a row or a point
using Indices = std::span<const Index>;

// Returns first, first + 1, ..., last - 1.
std::vector<Index> make_index_range(size_t first, size_t last);

template <class Range>
auto select_elements(const Range& values, Indices indices) {
  std::vector<std::remove_cvref_t<decltype(values[0])>> selected(indices.size());
  for (size_t i = 0; i < indices.size(); ++i) selected[i] = values[indices[i]];
  return selected;
}

// Maps a cell value x to the coordinate (x - center) * scale.
struct CoordinateFrame {
  std::vector<double> center;
  double scale = 1;  // a power of two

  static CoordinateFrame make_identity(size_t column_count) {
    return {std::vector<double>(column_count)};
  }

  // Single-precision coordinates are clamped to this magnitude, so that their squares do not
  // overflow.
  static constexpr float max_coordinate = 1e15F;

  template <class T>
  T to_coordinate(double cell, size_t column) const {
    const double value = (cell - center[column]) * scale;
    if constexpr (std::is_same_v<T, float>)
      return std::clamp(static_cast<T>(value), -max_coordinate, max_coordinate);
    return static_cast<T>(value);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(center, scale);
  }
};

// Returns a frame that maps most of `rows` near the origin, at a magnitude whose square fits in a
// float. The center and scale are rounded coarsely, so that ordinary data gets the identity frame
// for any choice of `rows`.
CoordinateFrame fit_coordinate_frame(Table table, Indices rows);

template <class T>
struct PointArray {
  size_t dimension = 0;
  AlignedVector<T> coordinates;

  PointArray() = default;
  PointArray(size_t count, size_t column_count)
      : dimension(column_count), coordinates(count * column_count) {}

  size_t size() const { return dimension == 0 ? 0 : coordinates.size() / dimension; }
  const T* operator[](size_t i) const { return coordinates.data() + i * dimension; }
  T* operator[](size_t i) { return coordinates.data() + i * dimension; }

  std::vector<const T*> get_pointers() const {
    return select_elements(*this, make_index_range(0, size()));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(dimension, coordinates);
  }
};

// T is float or double.
template <class T>
PointArray<T> extract_points(Context context, Table table, Indices rows,
                             const CoordinateFrame& frame);

// Returns, for each row, the index of the first row with equal cells, which may be the row itself.
// If `targets` (one per row) is not empty, the targets must be equal too. A row of weight 0 maps to
// itself, and no other row maps to it.
std::vector<Index> find_first_duplicates(const Rows& rows, std::span<const double> targets = {});

}  // namespace melon::common
