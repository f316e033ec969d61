// Logistic regression, with softmax for more than two classes: minimizes  ½‖w‖² + C Σ log loss.
// The solvers use the equivalent form  mean log loss + λ‖w‖²  with λ = 1 / (2 C n).
#include <melon/plugin.hpp>

#include "common/linear/estimator.hpp"
#include "newton.hpp"

namespace melon::logistic_regression {
namespace {

class LogisticRegression : public LinearEstimator {
 public:
  static constexpr auto summary =
      "Logistic regression; multinomial (softmax) for more than two classes";

  void parameters(Parameters& declare) {
    declare(c_, {.name = "C",
                 .default_value = "1",
                 .help = "Inverse regularization strength: the factor of the total log loss, added "
                         "to half the squared norm of the weights; .inf disables the penalty",
                 .above = 0,
                 .max = unbounded});
    solver_options_.declare_parameters(declare,
                                       {{"1e-4",
                                         "Stopping tolerance: the maximum Newton decrement "
                                         "relative to the square root of the loss"}});
  }

  melon_capabilities capabilities() const {
    return MELON_CLASSIFICATION | MELON_PROBABILITIES | solver_options_.get_capabilities();
  }

  void fit(Context context, const Training& training) {
    classes_ = ClassScoreMapping(training);
    WeightedRows rows(context, training);
    rows.renumber_classes(classes_.get_class_codes());
    const double lambda = std::min(0.5 / c_ / rows.get_total_weight(), 1e300);
    const auto solve_exactly = [&](const DesignMatrix& design) {
      return maximize_likelihood(context, design, classes_.get_output_count(), solver_options_,
                                 solver_result_);
    };
    minimize_objective(context, rows, {compute_log_loss, lambda, classes_.get_output_count()},
                       solve_exactly, training.table);
  }

  void predict(Context context, Table table, Prediction prediction) const {
    classes_.predict(context, model_, table, prediction);
  }

  void describe(Context /*context*/, Description& description) const {
    solver_result_.describe(description);
    classes_.describe(model_, description);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(classes_, model_, solver_result_);
  }

  void check_loaded(const Problem& problem) const {
    classes_.check_loaded(problem);
    model_.check_loaded(problem.columns, classes_.get_output_count());
  }

 private:
  double c_ = 0;
  ClassScoreMapping classes_;
};

}  // namespace
}  // namespace melon::logistic_regression

MELON_EXPORT(melon::logistic_regression::LogisticRegression)
