#include "common/linear/gradient_descent.hpp"

#include <cmath>
#include <numeric>

#include "common/linalg/matrix_products.hpp"
#include "common/text/format.hpp"

namespace melon::common {
namespace {

constexpr double min_improvement = 1e-6;
constexpr double divergence_factor = 1e6;  // relative to the loss at zero weights

// All sample-weighted sums are stored in one matrix, so that blocks can be reduced together. It has
// one gradient row per weight, followed by these rows.
enum SumRow : size_t { intercept_row, loss_row, correct_row, margin_weight_row, extra_row_count };

// The target value that the scores of row i predict.
double predict_target(LossFunction loss_function, ConstMatrixView scores, size_t i) {
  if (loss_function == compute_hinge_loss) return scores(i, 0) >= 0 ? 1 : -1;
  if (scores.column_count == 1) return scores(i, 0) > 0 ? 1 : 0;
  size_t best_class = 0;
  for (size_t k = 1; k < scores.column_count; ++k)
    best_class = scores(i, k) > scores(i, best_class) ? k : best_class;
  return static_cast<double>(best_class);
}

class GradientDescent {
 public:
  GradientDescent(Context context, const Examples& examples, const LinearObjective& objective)
      : context_(context),
        examples_(examples),
        objective_(objective),
        model_(LinearModel::make_zero(examples.x.column_count, objective.output_count)) {}

  const LinearModel& get_model() const { return model_; }
  bool is_classification() const { return objective_.loss_function != compute_squared_loss; }

  // Accumulates the sums over all rows at the current weights, for get_loss, get_accuracy and
  // take_full_batch_step.
  void accumulate_sums(bool include_accuracy) {
    const size_t cost_per_row =
        get_column_count() * (2 * objective_.output_count + 8) + 40 * objective_.output_count;
    sums_ = sum_over_blocks(context_, examples_.x.row_count, cost_per_row,
                            get_column_count() + extra_row_count, objective_.output_count,
                            [&](Block block, MatrixView sums) {
                              accumulate_rows({examples_.x.slice_rows(block.first, block.count),
                                               block.get_slice(examples_.targets),
                                               block.get_slice(examples_.sample_weights)},
                                              include_accuracy, block.scratch.scores, sums);
                            });
  }

  double get_loss() const {
    return get_sum(loss_row) +
           objective_.lambda * dot(model_.weights.get_elements(), model_.weights.get_elements());
  }
  double get_accuracy() const { return get_sum(correct_row); }

  // With the hinge loss, the intercept gradient is averaged over the rows inside the margin, not
  // over all rows.
  void take_full_batch_step(double learning_rate) {
    const double margin_weight = get_sum(margin_weight_row);
    apply_update(learning_rate, 1, margin_weight > 0 ? 1 / margin_weight : 1);
  }

  void run_minibatch_epoch(double learning_rate, size_t batch_size,
                           std::span<const size_t> row_order) {
    BlockScratch scratch;
    for (size_t offset = 0; offset < row_order.size(); offset += batch_size) {
      context_.stop_if_cancelled();
      const auto row_indices =
          row_order.subspan(offset, std::min(batch_size, row_order.size() - offset));
      const MatrixView batch =
          scratch.features.get_scratch_view(row_indices.size(), get_column_count() + 2);
      gather_rows(examples_.x, row_indices, batch);
      gather_rows(to_column_view(examples_.targets), row_indices,
                  batch.slice_columns(get_column_count(), 1));
      gather_rows(to_column_view(examples_.sample_weights), row_indices,
                  batch.slice_columns(get_column_count() + 1, 1));
      std::ranges::fill(sums_.get_elements(), 0);
      accumulate_rows(
          {batch.slice_columns(0, get_column_count()), batch.get_column(get_column_count()),
           batch.get_column(get_column_count() + 1)},
          false, scratch.scores, sums_);
      // The step is scaled down for a short last batch, so that every row has the same influence.
      const auto full_batch_size = static_cast<double>(batch_size);
      const auto row_count = static_cast<double>(row_indices.size());
      const double mean_factor = static_cast<double>(row_order.size()) / row_count;
      apply_update(learning_rate * row_count / full_batch_size, mean_factor, mean_factor);
    }
  }

 private:
  size_t get_column_count() const { return examples_.x.column_count; }
  double get_sum(SumRow row) const { return sums_(get_column_count() + row, 0); }

  void accumulate_rows(const Examples& rows, bool include_accuracy, Matrix& scratch,
                       MatrixView sums) const {
    const MatrixView extra_sums = sums.slice_rows(get_column_count(), extra_row_count);
    const MatrixView scores = scratch.get_scratch_view(rows.x.row_count, objective_.output_count);
    fill_with_intercepts(scores, model_.intercepts);
    add_product(context_, rows.x, model_.weights, scores);
    for (size_t i = 0; include_accuracy && i < scores.row_count; ++i) {
      const bool is_correct =
          predict_target(objective_.loss_function, scores, i) == rows.targets[i];
      extra_sums(correct_row, 0) += is_correct ? rows.sample_weights[i] : 0;
    }
    extra_sums(loss_row, 0) += objective_.loss_function(scores, rows.targets, rows.sample_weights);
    const ConstMatrixView score_gradients = scores;
    add_inner_product(context_, rows.x, rows.sample_weights, score_gradients,
                      sums.slice_rows(0, get_column_count()));
    for (size_t k = 0; k < score_gradients.column_count; ++k) {
      extra_sums(intercept_row, k) += dot(rows.sample_weights, score_gradients.get_column(k));
    }
    // The derivative of the hinge loss is ±1 inside the margin and 0 outside, so its square
    // indicates the rows inside.
    if (objective_.loss_function == compute_hinge_loss) {
      add_gram_matrix(context_, score_gradients, rows.sample_weights,
                      extra_sums.slice_rows(margin_weight_row, 1));
    }
  }

  // `weight_factor` and `intercept_factor` convert the gradient sums to means.
  void apply_update(double learning_rate, double weight_factor, double intercept_factor) {
    for (size_t k = 0; k < objective_.output_count; ++k) {
      for (size_t j = 0; j < get_column_count(); ++j) {
        double& weight = model_.weights(j, k);
        weight -= learning_rate * (weight_factor * sums_(j, k) + 2 * objective_.lambda * weight);
      }
      model_.intercepts[k] -=
          learning_rate * intercept_factor * sums_(get_column_count() + intercept_row, k);
    }
  }

  Context context_;
  Examples examples_;
  LinearObjective objective_;
  LinearModel model_;
  Matrix sums_;
};

// Counts the epochs since a check last found a lower loss.
class EarlyStopping {
 public:
  bool should_stop(double loss, const LinearSolverOptions& options) {
    const bool has_improved = loss < best_loss_ - min_improvement;
    if (has_improved) best_loss_ = loss;
    epochs_without_improvement_ =
        has_improved ? 0 : epochs_without_improvement_ + options.check_every;
    return options.patience > 0 && epochs_without_improvement_ >= options.patience;
  }

 private:
  double best_loss_ = unbounded;
  size_t epochs_without_improvement_ = 0;
};

void record_curves(Context context, const GradientDescent& descent, size_t epoch,
                   double learning_rate) {
  context.curve("loss", epoch, descent.get_loss());
  if (descent.is_classification()) context.curve("accuracy", epoch, descent.get_accuracy());
  context.curve("learning_rate", epoch, learning_rate);
}

void log_epoch(Context context, const GradientDescent& descent, size_t epoch,
               double learning_rate) {
  const std::string accuracy_text =
      descent.is_classification() ? format_text("  accuracy {:.4f}", descent.get_accuracy()) : "";
  context.log(format_text("epoch {:>5}  loss {:.4f}{}  learning rate {:.6f}", epoch,
                          descent.get_loss(), accuracy_text, learning_rate));
}

constexpr auto divergence_remedy = "decrease learning_rate, or add zscore to preprocess";

void validate_no_divergence(double loss, double initial_loss, size_t epoch) {
  if (loss <= divergence_factor * initial_loss) return;
  throw Error(format_text("the loss diverged at or before epoch {}; {}", epoch, divergence_remedy));
}

}  // namespace

LinearModel run_gradient_descent(Context context, const Examples& examples,
                                 const LinearObjective& objective,
                                 const LinearSolverOptions& options, LinearSolverResult& result) {
  const bool is_stochastic =
      options.kind == LinearSolverOptions::Kind::sgd && options.batch_size < examples.x.row_count;
  const size_t log_every = options.log_every.value_or(std::max<size_t>(options.max_iter / 100, 1));
  std::vector<size_t> row_order(is_stochastic ? examples.x.row_count : 0);
  std::ranges::iota(row_order, 0);
  Random random = context.random();
  EarlyStopping early_stopping;

  GradientDescent descent(context, examples, objective);
  descent.accumulate_sums(false);
  const double initial_loss = descent.get_loss();
  double last_loss_decrease = 0;  // between the last two points of the curve
  result = {.loss = initial_loss};
  while (result.iteration_count < options.max_iter && !result.stopped_early) {
    const double learning_rate =
        options.learning_rate * std::pow(options.lr_decay, result.iteration_count);
    const size_t epoch = ++result.iteration_count;
    if (is_stochastic) {
      random.shuffle(row_order);
      descent.run_minibatch_epoch(learning_rate, options.batch_size, row_order);
    } else {
      descent.take_full_batch_step(learning_rate);
    }

    const bool is_check_epoch = epoch % options.check_every == 0;
    const bool is_log_epoch = epoch == 1 || epoch % log_every == 0 || epoch == options.max_iter;
    if (is_check_epoch || is_log_epoch || !is_stochastic)
      descent.accumulate_sums((is_check_epoch || is_log_epoch) && descent.is_classification());
    if (!is_check_epoch && !is_log_epoch) continue;
    validate_no_divergence(descent.get_loss(), initial_loss, epoch);
    result.stopped_early = is_check_epoch &&
                           early_stopping.should_stop(descent.get_loss(), options) &&
                           epoch < options.max_iter;
    if (epoch == 1 || is_check_epoch) log_epoch(context, descent, epoch, learning_rate);
    if (!is_log_epoch && !result.stopped_early) continue;
    record_curves(context, descent, epoch, learning_rate);
    last_loss_decrease = std::exchange(result.loss, descent.get_loss()) - descent.get_loss();
  }

  if (result.stopped_early) {
    context.log(format_text(
        "stopped early at epoch {}: the loss did not decrease within patience = {} epochs",
        result.iteration_count, options.patience));
  }
  if (result.loss > initial_loss + min_improvement) {
    context.warn(
        format_text("the final loss is higher than the initial loss; {}", divergence_remedy));
  } else if (!result.stopped_early && last_loss_decrease > min_improvement) {
    warn_unconverged(context, options.max_iter);
  }
  return descent.get_model();
}

}  // namespace melon::common
