#include "mlp/network.hpp"

#include <cmath>

namespace melon::mlp {

Network Network::make_random(std::span<const size_t> layer_sizes, Activation activation,
                             Random& random) {
  Network network{activation, {}};
  for (size_t l = 0; l + 1 < layer_sizes.size(); ++l) {
    const double bound = std::sqrt(6 / static_cast<double>(layer_sizes[l] + layer_sizes[l + 1]));
    for (double& weight :
         network.layers.emplace_back(layer_sizes[l] + 1, layer_sizes[l + 1]).get_elements()) {
      weight = bound * (2 * random.uniform() - 1);
    }
  }
  return network;
}

size_t Network::count_weights() const {
  size_t count = 0;
  for (const Matrix& layer : layers) count += layer.get_elements().size();
  return count;
}

void Network::check_loaded(size_t expected_input_count, size_t expected_output_count) const {
  size_t size = expected_input_count;
  for (const Matrix& layer : layers) {
    require_intact(layer.get_row_count() == size + 1 && layer.get_column_count() > 0);
    size = layer.get_column_count();
  }
  require_intact(!layers.empty() && size == expected_output_count &&
                 activation >= Activation::relu && activation <= Activation::identity);
}

}  // namespace melon::mlp
