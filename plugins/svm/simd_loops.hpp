// The inner loops of SMO and of sums of kernel values. T is float or double.
#pragma once

#include <span>

#include "common/memory/aligned_vector.hpp"

namespace melon::svm {

// The residuals and slope offsets of a DualProblem in the kernel's precision, padded to whole
// panels with fixed variables.
template <class T>
struct SmoState {
  common::AlignedVector<T> residual, up_offset, down_offset;
  common::AlignedVector<T> diagonal;  // K_ii
};

// Replaces a zero or negative curvature K_ii + K_jj - 2 K_ij.
inline constexpr double min_curvature = 1e-12;

// In all of these functions, ties go to the lowest variable index.
template <class T>
struct SimdLoops {
  // Subtracts step * (increased_row - decreased_row) from the residuals; both are kernel rows.
  // Returns the variable with the largest up slope after the update.
  size_t (*update_residuals)(SmoState<T>& state, T step, const T* increased_row,
                             const T* decreased_row);

  // Returns the j that maximizes the gain from increasing beta_i and decreasing beta_j: (up_slope_i
  // - down_slope_j)^2 / curvature. `row` is kernel row i. Sets `violation` to the largest
  // up_slope_i - down_slope_j, or to 0 if none is positive.
  size_t (*select_second_variable)(const SmoState<T>& state, size_t i, const T* row, T& violation);

  // sums[lane] += factors[r] * rows[r][lane] for each r in order, for each lane of a panel.
  void (*add_rows)(std::span<const T* const> rows, const double* factors, double* sums);
};

// Returns the implementations for the current CPU.
template <class T>
SimdLoops<T> get_simd_loops();

}  // namespace melon::svm
