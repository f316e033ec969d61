#include <boost/test/unit_test.hpp>

#include "mlp/propagation.hpp"
#include "support/fitting.hpp"

using namespace melon::mlp;

namespace {

constexpr size_t batch_row_count = 11;

// Returns the loss of a fixed batch and its gradient.
template <class T>
std::pair<double, Layers<T>> compute_loss_and_gradient(const Network& network, LossFunction loss) {
  const melon::core::PluginContext plugin({&melon::test::get_test_registry()},
                                          melon::test::get_test_registry().load_plugin("dummy"));
  const Layers<T> layers = pack_layers<T>(network);
  Propagator propagator(melon::Context(plugin), network, layers);
  melon::Random random(1);
  const BasicMatrixView<T> inputs = propagator.prepare_inputs(batch_row_count);
  std::vector<double> targets;
  std::vector<double> weights;
  for (size_t i = 0; i < batch_row_count; ++i) {
    for (T& input : inputs.get_column(i)) input = static_cast<T>(random.normal());
    targets.push_back(static_cast<double>(i % std::max<size_t>(network.get_output_count(), 2)));
    weights.push_back(random.uniform());
  }
  const MatrixView scores = propagator.run_forward();
  const double value = loss(scores, targets, weights);
  Layers<T> gradients = make_zero_layers(layers);
  propagator.run_backward(scores, weights, gradients);
  return {value, gradients};
}

double compute_max_gradient_error(Network network, LossFunction loss) {
  constexpr double step = 1e-6;
  const Layers<double> gradients = compute_loss_and_gradient<double>(network, loss).second;
  double max_error = 0;
  for (size_t l = 0; l < gradients.size(); ++l) {
    Matrix& layer = network.layers[l];
    for (size_t w = 0; w < layer.get_elements().size(); ++w) {
      double& weight = layer.get_elements()[w];
      weight += step;
      const double loss_plus = compute_loss_and_gradient<double>(network, loss).first;
      weight -= 2 * step;
      const double loss_minus = compute_loss_and_gradient<double>(network, loss).first;
      weight += step;
      const double analytic_gradient =
          gradients[l](w / layer.get_row_count(), w % layer.get_row_count());
      max_error =
          std::max(max_error, std::abs((loss_plus - loss_minus) / (2 * step) - analytic_gradient));
    }
  }
  return max_error;
}

constexpr std::array activations{Activation::relu, Activation::tanh, Activation::logistic,
                                 Activation::identity};

}  // namespace

BOOST_AUTO_TEST_CASE(gradients_match_finite_differences) {
  melon::Random random(0);
  for (const Activation activation : activations) {
    const auto make_network = [&](size_t output_count) {
      return Network::make_random(std::vector<size_t>{3, 5, 4, 2, output_count}, activation,
                                  random);
    };
    BOOST_TEST(compute_max_gradient_error(make_network(1), compute_squared_loss) < 1e-7);
    BOOST_TEST(compute_max_gradient_error(make_network(1), compute_log_loss) < 1e-7);
    BOOST_TEST(compute_max_gradient_error(make_network(3), compute_log_loss) < 1e-7);
  }
}

// The layers occupy one to seven SIMD vectors, with and without padding.
BOOST_AUTO_TEST_CASE(float_gradients_match_double_gradients) {
  melon::Random random(0);
  for (const Activation activation : activations) {
    const Network network =
        Network::make_random(std::vector<size_t>{150, 100, 32, 16, 17, 3}, activation, random);
    const Layers<double> double_gradients =
        compute_loss_and_gradient<double>(network, compute_log_loss).second;
    const Layers<float> float_gradients =
        compute_loss_and_gradient<float>(network, compute_log_loss).second;
    double max_error = 0;
    for (size_t l = 0; l < double_gradients.size(); ++l) {
      for (size_t j = 0; j < double_gradients[l].get_column_count(); ++j) {
        for (size_t k = 0; k < double_gradients[l].get_row_count(); ++k) {
          max_error =
              std::max(max_error, std::abs(double_gradients[l](k, j) - float_gradients[l](k, j)));
        }
      }
    }
    BOOST_TEST(max_error < 1e-5);
  }
}

BOOST_AUTO_TEST_CASE(gradient_step_matches_adam_and_sgd_formulas) {
  std::array weight{2.0F};
  std::array gradient{3.0F};
  std::array first_moment{1.0F};
  std::array second_moment{4.0F};
  // The gradient with weight decay is 3 + 0.5 × 2.
  apply_gradient_step({weight, gradient, first_moment, second_moment}, 0.1F, 0.5F);
  BOOST_TEST(std::abs(weight[0] - (2 - 0.1 * 1.3 / std::sqrt(4.012))) < 1e-6);
  BOOST_TEST(gradient[0] == 0);
  weight = {2};
  gradient = {3};
  apply_gradient_step({weight, gradient, {}, {}}, 0.25F, 0.5F);
  BOOST_TEST(weight[0] == 1);
}

BOOST_AUTO_TEST_CASE(activations_match_their_definitions) {
  for (const double x : {-900.0, -1.5, 0.0, 0.25, 900.0}) {
    const auto evaluate_activation = [&](Activation activation) {
      double value = x;
      apply_activation(activation, MatrixView{&value, 1, 1});
      return value;
    };
    BOOST_TEST(evaluate_activation(Activation::relu) == std::max(x, 0.0));
    BOOST_TEST(std::abs(evaluate_activation(Activation::tanh) - std::tanh(x)) < 1e-15);
    BOOST_TEST(std::abs(evaluate_activation(Activation::logistic) - 1 / (1 + std::exp(-x))) <
               1e-15);
  }
}
