// Least squares and ridge regression: minimizes  mean (w·x + b − y)² + λ‖w‖².
#include <melon/plugin.hpp>

#include "common/linear/estimator.hpp"
#include "least_squares.hpp"

namespace melon::linear_regression {
namespace {

class LinearRegression : public SingleOutputLinearEstimator {
 public:
  static constexpr auto summary =
      "Least squares or ridge regression, in closed form or by gradient descent";

  void parameters(Parameters& declare) {
    declare(lambda_, {.name = "reg_lambda",
                      .default_value = "0",
                      .help = "L2 penalty: the factor of the squared norm of the weights, added to "
                              "the mean squared error; a positive value gives ridge regression",
                      .min = 0});
    solver_options_.declare_parameters(declare, std::nullopt);
  }

  melon_capabilities capabilities() const {
    return MELON_REGRESSION | solver_options_.get_capabilities();
  }

  void fit(Context context, const Training& training) {
    const WeightedRows rows(context, training);
    minimize_objective(context, rows, {compute_squared_loss, lambda_},
                       [&](const DesignMatrix& design) {
                         return solve_least_squares(context, design, solver_result_);
                       });
  }

 private:
  double lambda_ = 0;
};

}  // namespace
}  // namespace melon::linear_regression

MELON_EXPORT(melon::linear_regression::LinearRegression)
