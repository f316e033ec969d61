// A feed-forward network, in its serialized layout.
#pragma once

#include <melon/context.hpp>

#include "mlp/simd_loops.hpp"

namespace melon::mlp {

struct Network {
  Activation activation = Activation::relu;  // for the hidden layers; the output layer is linear
  // Each matrix has one column per unit, which holds its input weights followed by its bias.
  std::vector<Matrix> layers;

  // Glorot uniform initialization. `layer_sizes` is ordered from the input layer to the output
  // layer.
  static Network make_random(std::span<const size_t> layer_sizes, Activation activation,
                             Random& random);

  size_t get_input_count() const { return layers.front().get_row_count() - 1; }
  size_t get_output_count() const { return layers.back().get_column_count(); }
  size_t count_weights() const;
  void check_loaded(size_t expected_input_count, size_t expected_output_count) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(activation, layers);
  }
};

}  // namespace melon::mlp
