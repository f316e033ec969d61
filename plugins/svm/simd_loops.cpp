#include "svm/simd_loops.hpp"

#include <cmath>

#include "common/distance/panels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svm/simd_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace melon::svm::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Finds the first index of the maximum in a sequence of SIMD vectors.
template <class T>
class ArgMax {
  using D = hn::ScalableTag<T>;

 public:
  HWY_INLINE ArgMax()
      : max_values_(hn::Set(D(), -INFINITY)),
        max_indices_(hn::Zero(D())),
        next_indices_(hn::Iota(D(), 0)) {}

  HWY_INLINE void add(hn::Vec<D> values) {
    max_indices_ = hn::IfThenElse(hn::Gt(values, max_values_), next_indices_, max_indices_);
    max_values_ = hn::Max(values, max_values_);
    next_indices_ = hn::Add(next_indices_, hn::Set(D(), static_cast<T>(hn::Lanes(D()))));
  }

  HWY_INLINE size_t get_index() const {
    const auto is_below_max = hn::Lt(max_values_, hn::MaxOfLanes(D(), max_values_));
    return static_cast<size_t>(hn::GetLane(
        hn::MinOfLanes(D(), hn::IfThenElse(is_below_max, next_indices_, max_indices_))));
  }

 private:
  hn::Vec<D> max_values_, max_indices_, next_indices_;
};

template <class T>
size_t update_residuals(SmoState<T>& state, T step, const T* increased_row,
                        const T* decreased_row) {
  const hn::ScalableTag<T> d;
  T* residuals = state.residual.data();
  const T* offsets = state.up_offset.data();
  const size_t count = state.residual.size();
  ArgMax<T> argmax;
  for (size_t t = 0; t < count; t += hn::Lanes(d)) {
    const auto change = hn::Sub(hn::LoadU(d, increased_row + t), hn::LoadU(d, decreased_row + t));
    const auto residual = hn::NegMulAdd(hn::Set(d, step), change, hn::LoadU(d, residuals + t));
    hn::StoreU(residual, d, residuals + t);
    argmax.add(hn::Add(residual, hn::LoadU(d, offsets + t)));
  }
  return argmax.get_index();
}

template <class T>
size_t select_second_variable(const SmoState<T>& state, size_t i, const T* row, T& violation) {
  const hn::ScalableTag<T> d;
  const auto up_slope = hn::Set(d, state.residual[i] + state.up_offset[i]);
  const auto diagonal_i = hn::Set(d, state.diagonal[i]);
  const auto curvature_floor = hn::Set(d, static_cast<T>(min_curvature));
  auto max_violation = hn::Zero(d);
  ArgMax<T> argmax;
  for (size_t t = 0; t < state.residual.size(); t += hn::Lanes(d)) {
    const auto down_slope =
        hn::Add(hn::LoadU(d, &state.residual[t]), hn::LoadU(d, &state.down_offset[t]));
    const auto pair_violation = hn::Max(hn::Sub(up_slope, down_slope), hn::Zero(d));
    const auto curvature = hn::NegMulAdd(hn::Set(d, 2), hn::LoadU(d, row + t),
                                         hn::Add(diagonal_i, hn::LoadU(d, &state.diagonal[t])));
    max_violation = hn::Max(max_violation, pair_violation);
    argmax.add(
        hn::Div(hn::Mul(pair_violation, pair_violation), hn::Max(curvature, curvature_floor)));
  }
  violation = hn::GetLane(hn::MaxOfLanes(d, max_violation));
  return argmax.get_index();
}

template <class T>
void add_rows(std::span<const T* const> rows, const double* factors, double* sums) {
  const hn::ScalableTag<double> d;
  const hn::Rebind<T, decltype(d)> input_tag;
  constexpr size_t vector_count = 8;
  const size_t lane_count = hn::Lanes(d);
  for (size_t first = 0; first < common::panel_width; first += vector_count * lane_count) {
    hn::Vec<decltype(d)> totals[vector_count];
    for (size_t v = 0; v < vector_count; ++v)
      totals[v] = hn::LoadU(d, sums + first + v * lane_count);
    for (size_t r = 0; r < rows.size(); ++r) {
      const auto factor = hn::Set(d, factors[r]);
      for (size_t v = 0; v < vector_count; ++v) {
        const auto values = hn::LoadU(input_tag, rows[r] + first + v * lane_count);
        if constexpr (std::is_same_v<T, float>) {
          totals[v] = hn::MulAdd(factor, hn::PromoteTo(d, values), totals[v]);
        } else {
          totals[v] = hn::MulAdd(factor, values, totals[v]);
        }
      }
    }
    for (size_t v = 0; v < vector_count; ++v)
      hn::StoreU(totals[v], d, sums + first + v * lane_count);
  }
}

SimdLoops<float> get_float_loops() {
  return {update_residuals<float>, select_second_variable<float>, add_rows<float>};
}

SimdLoops<double> get_double_loops() {
  return {update_residuals<double>, select_second_variable<double>, add_rows<double>};
}

}  // namespace melon::svm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::svm {

HWY_EXPORT(get_float_loops);
HWY_EXPORT(get_double_loops);

template <>
SimdLoops<float> get_simd_loops() {
  return HWY_DYNAMIC_DISPATCH(get_float_loops)();
}

template <>
SimdLoops<double> get_simd_loops() {
  return HWY_DYNAMIC_DISPATCH(get_double_loops)();
}

}  // namespace melon::svm
#endif
