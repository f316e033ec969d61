// Forward propagation and backpropagation. Training uses float, which is twice as fast; prediction
// uses double.
#pragma once

#include "common/linalg/losses.hpp"
#include "mlp/network.hpp"

namespace melon::mlp {

// The layers of a network, transposed to one row per unit so that SIMD vectors span units. The row
// count is padded with zero rows to a whole cache line.
template <class T>
using Layers = std::vector<BasicMatrix<T>>;

template <class T>
Layers<T> pack_layers(const Network& network);
// The inverse of pack_layers. `network` must have the same shape.
void unpack_layers(const Layers<float>& layers, Network& network);

template <class T>
Layers<T> make_zero_layers(const Layers<T>& layers) {
  Layers<T> zeros;
  for (const auto& layer : layers)
    zeros.emplace_back(layer.get_row_count(), layer.get_column_count());
  return zeros;
}

// Propagates successive batches through a network, reusing its buffers.
template <class T>
class Propagator {
 public:
  // `network` gives the shape, and `layers` the weights.
  Propagator(Context context, const Network& network, const Layers<T>& layers);

  // Starts a batch. The caller fills the returned view with one column per example.
  BasicMatrixView<T> prepare_inputs(size_t example_count);
  // Returns the output scores, one row per example.
  MatrixView run_forward();
  // Adds the gradient of the weighted sum of the examples' losses to `gradients`. `score_gradients`
  // holds the derivatives of each example's loss with respect to its scores.
  void run_backward(ConstMatrixView score_gradients, std::span<const double> weights,
                    Layers<T>& gradients);

 private:
  Context context_;
  const Network& network_;
  const Layers<T>& layers_;
  std::vector<BasicMatrix<T>> activation_buffers_;
  std::vector<BasicMatrixView<T>> layer_inputs_;  // each includes a row of ones for the bias
  std::array<BasicMatrix<T>, 2> delta_buffers_;
  BasicMatrix<T> transposed_buffer_;
  Matrix score_buffer_;
};

}  // namespace melon::mlp
