#include "mlp/propagation.hpp"

#include <cmath>

#include "common/linalg/matrix_products.hpp"

namespace melon::mlp {

template <class T>
Layers<T> pack_layers(const Network& network) {
  constexpr size_t values_per_cache_line = 64 / sizeof(T);
  Layers<T> layers;
  for (const Matrix& layer : network.layers) {
    layers.emplace_back((layer.get_column_count() + values_per_cache_line - 1) /
                            values_per_cache_line * values_per_cache_line,
                        layer.get_row_count());
    copy_transposed(layer.get_view(), layers.back().get_view());
  }
  return layers;
}

void unpack_layers(const Layers<float>& layers, Network& network) {
  for (size_t l = 0; l < layers.size(); ++l) {
    const MatrixView layer = network.layers[l];
    copy_transposed(layers[l].get_view().slice_rows(0, layer.column_count), layer);
  }
}

template <class T>
Propagator<T>::Propagator(Context context, const Network& network, const Layers<T>& layers)
    : context_(context),
      network_(network),
      layers_(layers),
      activation_buffers_(layers.size() + 1),
      layer_inputs_(layers.size()) {}

template <class T>
BasicMatrixView<T> Propagator<T>::prepare_inputs(size_t example_count) {
  layer_inputs_[0] =
      activation_buffers_[0].get_scratch_view(network_.get_input_count() + 1, example_count);
  return layer_inputs_[0].slice_rows(0, network_.get_input_count());
}

template <class T>
MatrixView Propagator<T>::run_forward() {
  const size_t example_count = layer_inputs_[0].column_count;
  BasicMatrixView<T> preactivations;
  for (size_t l = 0; l < layers_.size(); ++l) {
    const BasicMatrix<T>& layer = layers_[l];
    if (l > 0) {
      apply_activation(network_.activation, preactivations);
      layer_inputs_[l] = preactivations.slice_rows(0, layer.get_column_count());
    }
    for (size_t i = 0; i < example_count; ++i)
      layer_inputs_[l](layer.get_column_count() - 1, i) = 1;
    // The extra row holds the next layer's bias inputs.
    preactivations = activation_buffers_[l + 1]
                         .get_zeroed_scratch_view(layer.get_row_count() + 1, example_count)
                         .slice_rows(0, layer.get_row_count());
    add_product(context_, layer, layer_inputs_[l], preactivations);
  }
  const MatrixView scores =
      score_buffer_.get_scratch_view(example_count, network_.get_output_count());
  copy_transposed(preactivations.slice_rows(0, scores.column_count), scores);
  return scores;
}

// The gradient of a weight is its input times the delta of its unit. The delta of a hidden unit is
// the weighted sum of the next layer's deltas, times the derivative of its activation.
template <class T>
void Propagator<T>::run_backward(ConstMatrixView score_gradients, std::span<const double> weights,
                                 Layers<T>& gradients) {
  const size_t example_count = score_gradients.row_count;
  BasicMatrixView<T> deltas = delta_buffers_[layers_.size() % 2].get_zeroed_scratch_view(
      layers_.back().get_row_count(), example_count);
  for (size_t i = 0; i < example_count; ++i) {
    for (size_t k = 0; k < score_gradients.column_count; ++k) {
      const auto delta = static_cast<T>(weights[i] * score_gradients(i, k));
      deltas(k, i) = std::abs(delta) < min_gradient_magnitude ? 0 : delta;
    }
  }
  for (size_t l = layers_.size(); l-- > 0;) {
    add_outer_product(context_, deltas, layer_inputs_[l], gradients[l]);
    if (l == 0) break;
    const size_t input_count = layers_[l].get_column_count() - 1;
    const size_t unit_count = network_.layers[l].get_column_count();
    const BasicMatrixView<T> transposed =
        transposed_buffer_.get_zeroed_scratch_view(layers_[l - 1].get_row_count(), unit_count);
    copy_transposed(layers_[l].get_view().slice_rows(0, unit_count).slice_columns(0, input_count),
                    transposed);
    const BasicMatrixView<T> previous_deltas =
        delta_buffers_[l % 2].get_zeroed_scratch_view(transposed.row_count, example_count);
    add_product(context_, transposed, deltas.slice_rows(0, unit_count), previous_deltas);
    apply_activation_derivative(network_.activation,
                                layer_inputs_[l].slice_rows(0, previous_deltas.row_count),
                                previous_deltas);
    deltas = previous_deltas;
  }
}

template Layers<float> pack_layers(const Network&);
template Layers<double> pack_layers(const Network&);
template class Propagator<float>;
template class Propagator<double>;

}  // namespace melon::mlp
