#include "common/linalg/vector_operations.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/linalg/vector_operations.cpp"
#include <hwy/foreach_target.h>

#include "common/linalg/simd_loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace melon::common::HWY_NAMESPACE {
namespace {

double dot(const double* a, const double* b, size_t count) {
  return sum_over_vectors(count, [=](auto tag, size_t i) HWY_ATTR {
    return hn::Mul(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i));
  });
}

// Uses four accumulators to hide the latency of dependent additions.
float dot_floats(const float* a, const float* b, size_t count) {
  const VectorTag<float> tag;
  const size_t lane_count = hn::Lanes(tag);
  hn::Vec<VectorTag<float>> sums[4] = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
  size_t i = 0;
  while (i + 4 * lane_count <= count) {
#pragma GCC unroll 4
    for (auto& sum : sums) {
      sum = hn::MulAdd(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i), sum);
      i += lane_count;
    }
  }
  for (; i < count; i += lane_count)
    sums[0] = hn::MulAdd(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i), sums[0]);
  return reduce_sum(tag, hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3])));
}

template <class T>
HWY_INLINE void add_scaled(T factor, const T* values, T* sum, size_t count) {
  for_each_vector<T>(count, [=](auto tag, size_t i) HWY_ATTR {
    const auto old_sum = hn::LoadU(tag, sum + i);
    hn::StoreU(hn::MulAdd(hn::Set(tag, factor), hn::LoadU(tag, values + i), old_sum), tag, sum + i);
  });
}

void add_scaled_doubles(double factor, const double* values, double* sum, size_t count) {
  add_scaled(factor, values, sum, count);
}

void add_scaled_floats(float factor, const float* values, float* sum, size_t count) {
  add_scaled(factor, values, sum, count);
}

void center_and_scale(const double* values, double center, double scale, double* output,
                      size_t count) {
  for_each_vector(count, [=](auto tag, size_t i) HWY_ATTR {
    const auto centered = hn::Sub(hn::LoadU(tag, values + i), hn::Set(tag, center));
    hn::StoreU(hn::Mul(centered, hn::Set(tag, scale)), tag, output + i);
  });
}

// The column segment of one block is too short for the hardware prefetcher, so column j + 2 is
// prefetched explicitly.
void center_and_scale_columns(ConstMatrixView x, std::span<const double> centers,
                              std::span<const double> scales, MatrixView output,
                              std::span<const double> row_factors) {
  for (size_t j = 0; j < x.column_count; ++j) {
    const double* values = x.get_column(j).data();
    const double* prefetch_column = x.get_column(std::min(j + 2, x.column_count - 1)).data();
    double* output_column = output.get_column(j).data();
    const double center = centers[j];
    const double scale = scales.empty() ? 1 : scales[j];
    for_each_vector(x.row_count, [=](auto tag, size_t i) HWY_ATTR {
      __builtin_prefetch(prefetch_column + i);
      const auto centered = hn::Sub(hn::LoadU(tag, values + i), hn::Set(tag, center));
      const auto scaled = hn::Mul(centered, hn::Set(tag, scale));
      hn::StoreU(row_factors.empty() ? scaled : hn::Mul(scaled, hn::LoadU(tag, &row_factors[i])),
                 tag, output_column + i);
    });
  }
}

}  // namespace
}  // namespace melon::common::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::common {

HWY_EXPORT(dot);
double dot(std::span<const double> a, std::span<const double> b) {
  return HWY_DYNAMIC_DISPATCH(dot)(a.data(), b.data(), a.size());
}

HWY_EXPORT(add_scaled_doubles);
void add_scaled(double factor, std::span<const double> values, std::span<double> sum) {
  HWY_DYNAMIC_DISPATCH(add_scaled_doubles)(factor, values.data(), sum.data(), values.size());
}

HWY_EXPORT(dot_floats);
float dot(std::span<const float> a, std::span<const float> b) {
  return HWY_DYNAMIC_DISPATCH(dot_floats)(a.data(), b.data(), a.size());
}

HWY_EXPORT(add_scaled_floats);
void add_scaled(float factor, std::span<const float> values, std::span<float> sum) {
  HWY_DYNAMIC_DISPATCH(add_scaled_floats)(factor, values.data(), sum.data(), values.size());
}

HWY_EXPORT(center_and_scale);
void center_and_scale(std::span<const double> values, double center, double scale,
                      std::span<double> output) {
  HWY_DYNAMIC_DISPATCH(center_and_scale)(values.data(), center, scale, output.data(),
                                         values.size());
}

HWY_EXPORT(center_and_scale_columns);
void center_and_scale(ConstMatrixView x, std::span<const double> centers,
                      std::span<const double> scales, MatrixView output,
                      std::span<const double> row_factors) {
  HWY_DYNAMIC_DISPATCH(center_and_scale_columns)(x, centers, scales, output, row_factors);
}

}  // namespace melon::common
#endif
