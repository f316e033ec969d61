#include "mlp/simd_loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mlp/simd_loops.cpp"
#include <hwy/foreach_target.h>
// The headers below are compiled once per CPU target.
#include <hwy/contrib/math/math-inl.h>

#include "common/linalg/simd_loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace melon::mlp::HWY_NAMESPACE {
namespace {

using namespace common::HWY_NAMESPACE;

// Sets output(i, j) to function(tag, input(i, j), output(i, j)).
template <class T, class Function>
void map_cells(BasicMatrixView<const T> input, BasicMatrixView<T> output,
               const Function& function) {
  for (size_t j = 0; j < input.column_count; ++j) {
    const T* source = &input(0, j);
    T* destination = &output(0, j);
    for_each_vector<T>(input.row_count, [&](auto tag, size_t i) HWY_ATTR {
      hn::StoreU(function(tag, hn::LoadU(tag, source + i), hn::LoadU(tag, destination + i)), tag,
                 destination + i);
    });
  }
}

template <class T>
void activate_cells(Activation activation, BasicMatrixView<T> values) {
  if (activation == Activation::relu) {
    map_cells<T>(values, values,
                 [](auto tag, auto x, auto) HWY_ATTR { return hn::Max(x, hn::Zero(tag)); });
  } else if (activation != Activation::identity) {
    // logistic(x) = 1 / (1 + exp(−x)), and tanh(x) = 2 logistic(2x) − 1.
    const T scale = activation == Activation::tanh ? 2 : 1;
    // Beyond this, the result is constant up to rounding.
    const T saturation_limit = std::is_same_v<T, float> ? 20 : 100;
    map_cells<T>(values, values, [=](auto tag, auto x, auto) HWY_ATTR {
      const auto exponent =
          hn::Clamp(hn::Mul(x, hn::Set(tag, -scale)), hn::Set(tag, -saturation_limit),
                    hn::Set(tag, saturation_limit));
      const auto denominator = hn::Add(hn::Set(tag, T{1}), hn::Exp(tag, exponent));
      return hn::Sub(hn::Div(hn::Set(tag, scale), denominator), hn::Set(tag, scale - 1));
    });
  }
}

template <class T>
void multiply_by_derivative(Activation activation, BasicMatrixView<const T> outputs,
                            BasicMatrixView<T> deltas) {
  if (activation == Activation::relu) {
    map_cells(outputs, deltas, [](auto tag, auto y, auto delta) HWY_ATTR {
      return hn::IfThenElseZero(hn::Gt(y, hn::Zero(tag)), delta);
    });
  } else if (activation == Activation::tanh) {
    map_cells(outputs, deltas, [](auto tag, auto y, auto delta) HWY_ATTR {
      return hn::Mul(delta, hn::NegMulAdd(y, y, hn::Set(tag, T{1})));
    });
  } else if (activation == Activation::logistic) {
    map_cells(outputs, deltas, [](auto, auto y, auto delta) HWY_ATTR {
      return hn::Mul(delta, hn::NegMulAdd(y, y, y));
    });
  }
}

void activate_doubles(Activation activation, MatrixView values) {
  activate_cells(activation, values);
}
void activate_floats(Activation activation, FloatMatrixView values) {
  activate_cells(activation, values);
}

void apply_double_derivative(Activation activation, ConstMatrixView outputs, MatrixView deltas) {
  multiply_by_derivative(activation, outputs, deltas);
}

void apply_float_derivative(Activation activation, ConstFloatMatrixView outputs,
                            FloatMatrixView deltas) {
  multiply_by_derivative(activation, outputs, deltas);
}

template <class Tag>
HWY_INLINE hn::Vec<Tag> flush_to_zero(Tag tag, float threshold, hn::Vec<Tag> x) {
  return hn::IfThenZeroElse(hn::Lt(hn::Abs(x), hn::Set(tag, threshold)), x);
}

// Updates the exponential moving average at `average` with `latest`, and returns it.
template <class Tag>
HWY_INLINE hn::Vec<Tag> update_moving_average(Tag tag, float* average, float decay,
                                              hn::Vec<Tag> latest) {
  const auto decayed = hn::Mul(hn::LoadU(tag, average), hn::Set(tag, decay));
  const auto updated = flush_to_zero(tag, min_gradient_magnitude * min_gradient_magnitude,
                                     hn::MulAdd(latest, hn::Set(tag, 1 - decay), decayed));
  hn::StoreU(updated, tag, average);
  return updated;
}

void apply_gradient_step(ParameterSlice slice, float learning_rate, float weight_decay) {
  for_each_vector<float>(slice.weights.size(), [=](auto tag, size_t i) HWY_ATTR {
    const auto weight = hn::LoadU(tag, &slice.weights[i]);
    const auto gradient = hn::LoadU(tag, &slice.gradient[i]);
    auto step = flush_to_zero(tag, min_gradient_magnitude,
                              hn::MulAdd(weight, hn::Set(tag, weight_decay), gradient));
    if (!slice.first_moments.empty()) {
      const auto root_mean_square = hn::Sqrt(
          update_moving_average(tag, &slice.second_moments[i], adam_beta2, hn::Mul(step, step)));
      step = hn::Div(update_moving_average(tag, &slice.first_moments[i], adam_beta1, step),
                     hn::Add(root_mean_square, hn::Set(tag, 1e-8F)));
    }
    hn::StoreU(hn::NegMulAdd(step, hn::Set(tag, learning_rate), weight), tag, &slice.weights[i]);
    hn::StoreU(hn::Zero(tag), tag, &slice.gradient[i]);
  });
}

}  // namespace
}  // namespace melon::mlp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::mlp {

HWY_EXPORT(activate_doubles);
void apply_activation(Activation activation, MatrixView values) {
  HWY_DYNAMIC_DISPATCH(activate_doubles)(activation, values);
}

HWY_EXPORT(activate_floats);
void apply_activation(Activation activation, FloatMatrixView values) {
  HWY_DYNAMIC_DISPATCH(activate_floats)(activation, values);
}

HWY_EXPORT(apply_double_derivative);
void apply_activation_derivative(Activation activation, ConstMatrixView outputs,
                                 MatrixView deltas) {
  HWY_DYNAMIC_DISPATCH(apply_double_derivative)(activation, outputs, deltas);
}

HWY_EXPORT(apply_float_derivative);
void apply_activation_derivative(Activation activation, ConstFloatMatrixView outputs,
                                 FloatMatrixView deltas) {
  HWY_DYNAMIC_DISPATCH(apply_float_derivative)(activation, outputs, deltas);
}

HWY_EXPORT(apply_gradient_step);
void apply_gradient_step(const ParameterSlice& slice, float learning_rate, float weight_decay) {
  HWY_DYNAMIC_DISPATCH(apply_gradient_step)(slice, learning_rate, weight_decay);
}

}  // namespace melon::mlp
#endif
