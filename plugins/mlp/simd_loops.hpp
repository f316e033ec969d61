// The element-wise SIMD loops of the network.
#pragma once

#include "common/linalg/matrix.hpp"

namespace melon::mlp {

using namespace common;

enum class Activation { relu, tanh, logistic, identity };

// Applies `activation` to `values` in place.
void apply_activation(Activation activation, MatrixView values);
void apply_activation(Activation activation, FloatMatrixView values);

// Multiplies each of `deltas` by the derivative of `activation`, computed from `outputs`.
void apply_activation_derivative(Activation activation, ConstMatrixView outputs, MatrixView deltas);
void apply_activation_derivative(Activation activation, ConstFloatMatrixView outputs,
                                 FloatMatrixView deltas);

// Smaller gradients are flushed to 0, because their products would be subnormal floats, which are
// slow.
inline constexpr float min_gradient_magnitude = 1e-15F;

// The decay rates of Adam's moving averages of the gradient and of its square.
inline constexpr float adam_beta1 = 0.9F;
inline constexpr float adam_beta2 = 0.999F;

// A range of weights and their optimizer state. The moments are empty for plain gradient descent.
struct ParameterSlice {
  std::span<float> weights, gradient, first_moments, second_moments;
};

// Adds weight_decay × weight to the gradient, subtracts a step from the weights, and clears the
// gradient. The step is learning_rate × gradient, or for Adam learning_rate × first_moment /
// (√second_moment + 1e-8).
void apply_gradient_step(const ParameterSlice& slice, float learning_rate, float weight_decay);

}  // namespace melon::mlp
