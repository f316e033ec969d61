// Vectorized (SIMD) operations on vectors and matrix columns, for inner loops. They select the
// instruction set at run time, which Armadillo's element-wise expressions cannot, and they do not
// load OpenBLAS.
#pragma once

#include <cmath>

#include "common/linalg/matrix.hpp"

namespace melon::common {

double dot(std::span<const double> a, std::span<const double> b);
// The size must be a multiple of 16 (whole cache lines).
float dot(std::span<const float> a, std::span<const float> b);

inline double compute_norm(std::span<const double> values) {
  return std::sqrt(dot(values, values));
}

// sum += factor × values.
void add_scaled(double factor, std::span<const double> values, std::span<double> sum);
void add_scaled(float factor, std::span<const float> values, std::span<float> sum);

// output = (values − center) × scale. `output` may alias `values`.
void center_and_scale(std::span<const double> values, double center, double scale,
                      std::span<double> output);

// values ×= factor.
inline void scale_in_place(double factor, std::span<double> values) {
  center_and_scale(values, 0, factor, values);
}

// output(i, j) = (x(i, j) − centers[j]) × scales[j] × row_factors[i]. An empty `scales` or
// `row_factors` means all 1.
void center_and_scale(ConstMatrixView x, std::span<const double> centers,
                      std::span<const double> scales, MatrixView output,
                      std::span<const double> row_factors = {});

// Centers and scales `x`, and writes its row i to the start of column i of `output`.
template <class T>
void center_and_scale_transposed(ConstMatrixView x, std::span<const double> centers,
                                 std::span<const double> scales, Matrix& scratch,
                                 BasicMatrixView<T> output) {
  constexpr size_t strip_width = 128;  // small enough for a strip to stay in the cache
  for (size_t j = 0; j < x.column_count; j += strip_width) {
    const MatrixView strip =
        scratch.get_scratch_view(x.row_count, std::min(strip_width, x.column_count - j));
    center_and_scale(x.slice_columns(j, strip.column_count), centers.subspan(j), scales.subspan(j),
                     strip);
    copy_transposed(strip, output.slice_rows(j, strip.column_count));
  }
}

}  // namespace melon::common
