#include "common/linear/solver_options.hpp"

#include "common/text/format.hpp"

namespace melon::common {

void LinearSolverOptions::declare_parameters(Parameters& declare,
                                             std::optional<ToleranceSpec> tolerance) {
  constexpr auto descent_condition = "solver=gd|sgd";
  declare(kind, {.name = "solver",
                 .default_value = "exact",
                 .help = "exact finds the optimum at any column scale; gd is full-batch gradient "
                         "descent; sgd is minibatch stochastic gradient descent",
                 .choices = "exact|gd|sgd"});
  declare(max_iter, {.name = "max_iter",
                     .default_value = "20000",
                     .help = "Maximum number of iterations; for gd and sgd, the number of epochs",
                     .min = 1,
                     .when = tolerance ? nullptr : descent_condition});
  if (tolerance) {
    declare(tol, {.name = "tol",
                  .default_value = tolerance->default_value,
                  .help = tolerance->help,
                  .min = 0,
                  .when = "solver=exact"});
  }
  declare(learning_rate,
          {.name = "learning_rate",
           .default_value = "0.1",
           .help = "Step size of the first epoch, applied to the gradient of the mean loss",
           .above = 0,
           .when = descent_condition});
  declare(lr_decay,
          {.name = "lr_decay",
           .default_value = "0.9995",
           .help = "Factor that multiplies the learning rate after each epoch; 1 keeps it constant",
           .above = 0,
           .max = 1,
           .when = descent_condition});
  declare(check_every,
          {.name = "check_every",
           .default_value = "2000",
           .help = "Number of epochs between checks that the loss has decreased by 1e-6",
           .min = 1,
           .when = descent_condition});
  declare(
      patience,
      {.name = "patience",
       .default_value = "2000",
       .help =
           "Number of epochs without improvement before training stops; 0 disables early stopping",
       .min = 0,
       .when = descent_condition});
  declare(log_every,
          {.name = "log_every",
           .default_value = "auto",
           .help = "Number of epochs between points of the training curves; auto is max_iter / 100",
           .choices = "auto",
           .min = 1,
           .when = descent_condition});
  declare(batch_size,
          {.name = "batch_size",
           .default_value = "32",
           .help = "Number of rows in each minibatch; the rows are shuffled every epoch",
           .min = 1,
           .when = "solver=sgd"});
}

void LinearSolverResult::describe(Description& description) const {
  description.fact("loss", loss);
  description.fact("iterations", static_cast<double>(iteration_count));
  if (stopped_early) description.fact("stopped_early_at", static_cast<double>(iteration_count));
}

void warn_unconverged(Context context, size_t max_iter) {
  context.warn(
      format_text("did not converge within max_iter = {} iterations; increase max_iter", max_iter));
}

bool ConvergenceMonitor::should_continue(double loss, double suboptimality) {
  constexpr double min_relative_improvement = 1e-6;
  if (loss < best_loss_ * (1 - min_relative_improvement)) {
    best_loss_ = loss;
    best_suboptimality_ = unbounded;
  }
  if (suboptimality < best_suboptimality_ / 2) {
    best_suboptimality_ = suboptimality;
    last_progress_iteration_ = iteration_count_;
  }
  if (iteration_count_ == options_.max_iter) {
    warn_unconverged(context_, options_.max_iter);
    return false;
  }
  if (iteration_count_ > last_progress_iteration_ + max_stalled_iterations_) {
    context_.warn(format_text(
        "did not converge to tol = {}: rounding errors prevent further progress, usually because "
        "columns are nearly collinear; increase tol or the regularization",
        options_.tol));
    return false;
  }
  ++iteration_count_;
  return true;
}

}  // namespace melon::common
