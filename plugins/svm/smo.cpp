// Sequential minimal optimization, for a problem whose whole kernel matrix is in memory. Each step
// increases one beta and decreases another by the same amount, which preserves their sum. The pair
// is selected by the second-order rule of Fan, Chen and Lin (2005).
#include "svm/smo.hpp"

#include "svm/simd_loops.hpp"

namespace melon::svm {
namespace {

template <class T>
void update_slope_offsets(SmoState<T>& state, const DualProblem& dual, size_t i) {
  state.up_offset[i] = static_cast<T>(dual.get_up_offset(i));
  state.down_offset[i] = static_cast<T>(dual.get_down_offset(i));
}

template <class T>
SmoState<T> make_smo_state(const DualProblem& dual, const common::PointArray<T>& kernel) {
  const auto make_filled_vector = [&](T value) {
    return common::AlignedVector<T>(kernel.dimension, value);
  };
  SmoState<T> state{make_filled_vector(0), make_filled_vector(-INFINITY),
                    make_filled_vector(INFINITY), make_filled_vector(0)};
  // Only differences between residuals matter. Shifting the relevant ones near 0 preserves
  // precision.
  double origin = -HUGE_VAL;
  for (size_t i = 0; i < dual.size(); ++i) origin = std::max(origin, dual.get_up_slope(i));
  for (size_t i = 0; i < dual.size(); ++i) {
    state.residual[i] = static_cast<T>(dual.residual[i] - origin);
    state.diagonal[i] = kernel[i][i];
    update_slope_offsets(state, dual, i);
  }
  return state;
}

// Returns beta + step, or `limit` if that sum passes it or is within rounding error of it.
double advance_toward_limit(double beta, double step, double limit) {
  return std::abs(limit - beta) <= std::abs(step) * (1 + 1e-12) ? limit : beta + step;
}

}  // namespace

template <class T>
size_t run_smo(DualProblem& dual, const common::PointArray<T>& kernel, double tolerance,
               size_t max_step_count) {
  const SimdLoops<T> loops = get_simd_loops<T>();
  SmoState<T> state = make_smo_state(dual, kernel);
  size_t i = loops.update_residuals(state, 0, kernel[0], kernel[0]);
  for (size_t step_count = 0; step_count < max_step_count; ++step_count) {
    T violation = 0;
    const size_t j = loops.select_second_variable(state, i, kernel[i], violation);
    if (!(violation >= tolerance) || std::max(i, j) >= dual.size()) return step_count;

    // The objective is quadratic along this direction. Step to its minimum or to the nearest limit.
    const double slope =
        (state.residual[i] + state.up_offset[i]) - (state.residual[j] + state.down_offset[j]);
    const double curvature = state.diagonal[i] + state.diagonal[j] - 2 * kernel[i][j];
    const double step =
        std::min({slope / std::max(curvature, min_curvature),
                  dual.get_upper_limit(i) - dual.beta[i], dual.beta[j] - dual.get_lower_limit(j)});
    if (!(step > 0)) return step_count;
    dual.beta[i] = advance_toward_limit(dual.beta[i], step, dual.get_upper_limit(i));
    dual.beta[j] = advance_toward_limit(dual.beta[j], -step, dual.get_lower_limit(j));

    update_slope_offsets(state, dual, i);
    update_slope_offsets(state, dual, j);
    i = loops.update_residuals(state, static_cast<T>(step), kernel[i], kernel[j]);
  }
  return max_step_count;
}

template size_t run_smo(DualProblem&, const common::PointArray<float>&, double, size_t);
template size_t run_smo(DualProblem&, const common::PointArray<double>&, double, size_t);

}  // namespace melon::svm
