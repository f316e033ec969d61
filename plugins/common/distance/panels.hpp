// SIMD squared distances and dot products between many points.
//
// Every result is summed in coordinate order with the same operations, so it depends neither on the
// block that computed it nor on which of the two points was in the panel. A distance is computed as
// the sum of (a - b)^2, because |a|^2 + |b|^2 - 2ab suffers cancellation for close points.
#pragma once

#include <array>
#include <span>

#include "common/distance/points.hpp"

namespace melon::common {

// The number of points in a panel. Coordinate j of point i is at panel[j * panel_width + i].
inline constexpr size_t panel_width = 64;

constexpr size_t count_panels(size_t point_count) {
  return (point_count + panel_width - 1) / panel_width;
}
constexpr size_t round_up_to_panels(size_t point_count) {
  return count_panels(point_count) * panel_width;
}

// Packs the first panel_width points into `panel`. If there are fewer, the last point is repeated.
template <class T>
void pack_panel(std::span<const T* const> points, size_t dimension, T* panel) {
  if (dimension == 0) return;  // zero-dimensional points have no valid pointers
  // This loop order reads each point sequentially and writes whole cache lines.
  std::array<const T*, 16> sources;
  for (size_t first = 0; first < panel_width; first += sources.size()) {
    for (size_t s = 0; s < sources.size(); ++s) {
      sources[s] = points[std::min(first + s, points.size() - 1)];
    }
    for (size_t j = 0; j < dimension; ++j) {
      for (size_t s = 0; s < sources.size(); ++s)
        panel[j * panel_width + first + s] = sources[s][j];
    }
  }
}

// Element p of the result is the panel that starts at points[p * panel_width].
template <class T>
PointArray<T> pack_panels(Context context, std::span<const T* const> points, size_t dimension) {
  PointArray<T> panels(count_panels(points.size()), dimension * panel_width);
  context.parallel_blocks(panels.size(), 1 + 8192 / dimension, [&](size_t first, size_t last) {
    for (size_t p = first; p < last; ++p) {
      pack_panel(points.subspan(p * panel_width), dimension, panels[p]);
    }
  });
  return panels;
}

// Each function sets output[i * panel_width + lane] to the result for points[i] and the point in
// that lane of `panel`.
void compute_squared_distances(std::span<const float* const> points, const float* panel,
                               size_t dimension, float* output);
void compute_squared_distances(std::span<const double* const> points, const double* panel,
                               size_t dimension, double* output);
void compute_dot_products(std::span<const double* const> points, const double* panel,
                          size_t dimension, double* output);

}  // namespace melon::common
