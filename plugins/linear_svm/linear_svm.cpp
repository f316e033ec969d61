// The soft-margin linear SVM: minimizes  mean max(0, 1 − y (w·x + b)) + λ‖w‖²  for y = ±1.
#include <melon/plugin.hpp>

#include "augmented_lagrangian.hpp"
#include "common/linear/estimator.hpp"

namespace melon::linear_svm {
namespace {

class LinearSvm : public SingleOutputLinearEstimator {
 public:
  static constexpr auto summary =
      "Linear support vector machine, solved exactly or by gradient descent";

  void parameters(Parameters& declare) {
    declare(lambda_, {.name = "reg_lambda",
                      .default_value = "0.001",
                      .help = "L2 penalty: the factor of the squared norm of the weights, added to "
                              "the mean hinge loss; a larger value gives a wider margin",
                      .min = 0});
    solver_options_.declare_parameters(
        declare,
        {{"1e-6", "Stopping tolerance: the maximum duality gap as a fraction of the loss"}});
  }

  melon_capabilities capabilities() const {
    return MELON_SIGNED_LABELS | solver_options_.get_capabilities();
  }

  void fit(Context context, const Training& training) {
    const WeightedRows rows(context, training);
    const auto labels = rows.get_examples().targets;
    if (std::equal(labels.begin() + 1, labels.end(), labels.begin())) {
      throw Error("the training rows contain only one class; two classes are required");
    }
    const auto solve_exactly = [&](const DesignMatrix& design) {
      return minimize_hinge_loss(context, design, solver_options_, solver_result_);
    };
    minimize_objective(context, rows, {compute_hinge_loss, lambda_}, solve_exactly, training.table);
  }

 private:
  double lambda_ = 0;
};

}  // namespace
}  // namespace melon::linear_svm

MELON_EXPORT(melon::linear_svm::LinearSvm)
