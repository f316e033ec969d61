#include "common/distance/panels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/distance/panels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "common/distance/panels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace melon::common::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

enum class Term { squared_difference, product };

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop a vector's attributes.
template <Term term, size_t row_count, class T>
HWY_INLINE void sum_tile(const T* const* points, const T* panel, size_t dimension, T* output) {
  const hn::ScalableTag<T> d;
  const size_t lane_count = hn::Lanes(d);
  hn::Vec<decltype(d)> sums[row_count][vectors_per_tile];
  for (size_t r = 0; r < row_count; ++r) {
    for (size_t v = 0; v < vectors_per_tile; ++v) sums[r][v] = hn::Zero(d);
  }
  for (size_t j = 0; j < dimension; ++j) {
    for (size_t r = 0; r < row_count; ++r) {
      const auto a = hn::Set(d, points[r][j]);
      for (size_t v = 0; v < vectors_per_tile; ++v) {
        const auto b = hn::LoadU(d, panel + j * panel_width + v * lane_count);
        if constexpr (term == Term::product) {
          sums[r][v] = hn::MulAdd(a, b, sums[r][v]);
        } else {
          sums[r][v] = hn::MulAdd(hn::Sub(a, b), hn::Sub(a, b), sums[r][v]);
        }
      }
    }
  }
  for (size_t r = 0; r < row_count; ++r) {
    for (size_t v = 0; v < vectors_per_tile; ++v) {
      hn::StoreU(sums[r][v], d, output + r * panel_width + v * lane_count);
    }
  }
}
// NOLINTEND(modernize-avoid-c-arrays)

template <Term term, class T>
void sum_terms(std::span<const T* const> points, const T* panel, size_t dimension, T* output) {
  for_each_tile<T>(points.size(), [&]<size_t row_count>(size_t i, size_t lane) HWY_ATTR {
    sum_tile<term, row_count>(&points[i], panel + lane, dimension, output + i * panel_width + lane);
  });
}

void compute_float_distances(std::span<const float* const> points, const float* panel,
                             size_t dimension, float* output) {
  sum_terms<Term::squared_difference>(points, panel, dimension, output);
}

void compute_double_distances(std::span<const double* const> points, const double* panel,
                              size_t dimension, double* output) {
  sum_terms<Term::squared_difference>(points, panel, dimension, output);
}

void compute_double_dot_products(std::span<const double* const> points, const double* panel,
                                 size_t dimension, double* output) {
  sum_terms<Term::product>(points, panel, dimension, output);
}

}  // namespace melon::common::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::common {

HWY_EXPORT(compute_float_distances);
HWY_EXPORT(compute_double_distances);
HWY_EXPORT(compute_double_dot_products);

void compute_squared_distances(std::span<const float* const> points, const float* panel,
                               size_t dimension, float* output) {
  HWY_DYNAMIC_DISPATCH(compute_float_distances)(points, panel, dimension, output);
}

void compute_squared_distances(std::span<const double* const> points, const double* panel,
                               size_t dimension, double* output) {
  HWY_DYNAMIC_DISPATCH(compute_double_distances)(points, panel, dimension, output);
}

void compute_dot_products(std::span<const double* const> points, const double* panel,
                          size_t dimension, double* output) {
  HWY_DYNAMIC_DISPATCH(compute_double_dot_products)(points, panel, dimension, output);
}

}  // namespace melon::common
#endif
