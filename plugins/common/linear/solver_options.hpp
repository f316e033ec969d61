// Solver selection, parameters and convergence checks shared by the linear models.
#pragma once

#include <melon/context.hpp>
#include <melon/description.hpp>
#include <melon/parameters.hpp>

namespace melon::common {

struct LinearSolverOptions {
  enum class Kind { exact, gd, sgd };

  Kind kind = Kind::exact;
  size_t max_iter = 0;
  double tol = 0;
  double learning_rate = 0;
  double lr_decay = 0;
  size_t check_every = 0;
  size_t patience = 0;
  std::optional<size_t> log_every;
  size_t batch_size = 0;

  // The default value and help text of `tol`, for an iterative exact solver.
  struct ToleranceSpec {
    const char* default_value;
    const char* help;
  };

  void declare_parameters(Parameters& declare, std::optional<ToleranceSpec> tolerance);

  // Only gradient descent is sensitive to column scales.
  melon_capabilities get_capabilities() const {
    return MELON_WEIGHTS | (kind == Kind::exact ? 0 : MELON_SCALE_SENSITIVE);
  }
};

struct LinearSolverResult {
  double loss = 0;  // the mean loss + λ‖w‖²
  size_t iteration_count = 0;
  bool stopped_early = false;

  void describe(Description& description) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(loss, iteration_count, stopped_early);
  }
};

void warn_unconverged(Context context, size_t max_iter);

// Stops an exact solver that cannot reach its tolerance: at max_iter, or when rounding errors have
// prevented progress for `max_stalled_iterations` iterations.
class ConvergenceMonitor {
 public:
  ConvergenceMonitor(Context context, const LinearSolverOptions& options,
                     size_t max_stalled_iterations)
      : context_(context), options_(options), max_stalled_iterations_(max_stalled_iterations) {}

  // Counts one iteration. `suboptimality` estimates how far `loss` is above the minimum. Emits a
  // warning when it returns false.
  bool should_continue(double loss, double suboptimality);
  size_t get_iteration_count() const { return iteration_count_; }
  // True after more than half of `max_stalled_iterations` without progress.
  bool is_stalled() const {
    return iteration_count_ > last_progress_iteration_ + max_stalled_iterations_ / 2;
  }

 private:
  Context context_;
  const LinearSolverOptions& options_;
  size_t max_stalled_iterations_;
  size_t iteration_count_ = 0;
  size_t last_progress_iteration_ = 0;
  double best_loss_ = unbounded;
  double best_suboptimality_ = unbounded;
};

}  // namespace melon::common
