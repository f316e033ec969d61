#include "mlp/training.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "common/linalg/blocks.hpp"
#include "common/linalg/vector_operations.hpp"
#include "common/text/format.hpp"

namespace melon::mlp {
namespace {

using Method = OptimizerOptions::Method;

// Small tables get small batches, so that an epoch still has several steps. In a large network each
// step is expensive and makes more progress, so the batch size is reduced less.
size_t choose_batch_size(const OptimizerOptions& options, size_t row_count, size_t weight_count) {
  if (options.method == Method::gd) return row_count;
  const size_t default_size = std::clamp<size_t>(
      std::max(row_count / 16, std::min<size_t>(weight_count / 2048, 64)) / 8 * 8, 8, 200);
  return std::min(row_count, options.batch_size.value_or(default_size));
}

// The part of a batch that one thread processes.
struct Shard {
  Propagator<float> propagator;
  Layers<float> gradients;
  std::vector<double> targets = {};
  std::vector<double> weights = {};
  double loss = 0;

  // Adds factor × Σ weight × loss over `rows` to `loss`, and its gradient to `gradients`.
  void accumulate_gradients(const TrainingData<float>& data, std::span<const size_t> rows,
                            double factor, LossFunction loss_function) {
    const FloatMatrixView inputs = propagator.prepare_inputs(rows.size());
    targets.resize(rows.size());
    weights.resize(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      std::copy_n(data.inputs.get_column(rows[i]).begin(), inputs.row_count,
                  inputs.get_column(i).begin());
      targets[i] = data.targets[rows[i]];
      weights[i] = factor * data.weights[rows[i]];
    }
    const MatrixView scores = propagator.run_forward();
    loss += loss_function(scores, targets, weights);
    propagator.run_backward(scores, weights, gradients);
  }
};

// Sharding does not help a small batch. Nor does it help a large network, whose gradients are
// expensive to sum and whose matrix products are already parallel.
size_t choose_shard_count(size_t batch_size, size_t weight_count) {
  constexpr size_t min_rows_per_shard = 96;
  constexpr size_t min_work_per_shard = 200'000;
  constexpr size_t max_total_weight_count = 1 << 20;
  const size_t count =
      std::min({batch_size / min_rows_per_shard, batch_size * weight_count / min_work_per_shard,
                max_total_weight_count / weight_count});
  return std::bit_floor(std::clamp<size_t>(count, 1, 16));
}

class Trainer {
 public:
  Trainer(Context context, const Network& network, LossFunction loss_function,
          const OptimizerOptions& options, size_t row_count)
      : context_(context),
        loss_function_(loss_function),
        options_(options),
        batch_size_(choose_batch_size(options, row_count, network.count_weights())),
        layers_(pack_layers<float>(network)) {
    for (size_t s = choose_shard_count(batch_size_, network.count_weights()); s > 0; --s) {
      shards_.push_back({Propagator(context, network, layers_), make_zero_layers(layers_)});
    }
    if (options.method == Method::adam)
      first_moments_ = second_moments_ = make_zero_layers(layers_);
  }

  const Layers<float>& get_layers() const { return layers_; }

  // Takes one step per batch. Returns the mean loss of the rows, each measured before the step of
  // its batch.
  double run_epoch(const TrainingData<float>& data, std::span<const size_t> order) {
    for (size_t first = 0; first < order.size(); first += batch_size_) {
      compute_gradients(data, order.subspan(first, std::min(batch_size_, order.size() - first)));
      update_weights();
    }
    double total = 0;
    for (Shard& shard : shards_) total += std::exchange(shard.loss, 0);
    return total * static_cast<double>(batch_size_) / static_cast<double>(order.size());
  }

 private:
  // Always divides by batch_size_, even for a short last batch, so that all rows have equal
  // influence.
  void compute_gradients(const TrainingData<float>& data, std::span<const size_t> rows) {
    const auto get_shard_offset = [&](size_t s) { return rows.size() * s / shards_.size(); };
    context_.parallel_for(shards_.size(), [&](size_t s) {
      for (size_t first = get_shard_offset(s); first < get_shard_offset(s + 1);
           first += block_size) {
        context_.stop_if_cancelled();
        shards_[s].accumulate_gradients(
            data, rows.subspan(first, std::min(block_size, get_shard_offset(s + 1) - first)),
            1 / static_cast<double>(batch_size_), loss_function_);
      }
    });
  }

  double advance_learning_rate() {
    if (options_.method != Method::adam) return options_.learning_rate.value_or(0.1);
    ++step_count_;
    // Adam's bias correction, for moment estimates that start at 0.
    return options_.learning_rate.value_or(0.001) *
           std::sqrt(1 - std::pow(adam_beta2, step_count_)) /
           (1 - std::pow(adam_beta1, step_count_));
  }

  void update_weights() {
    constexpr size_t weights_per_task = 1 << 17;
    const auto learning_rate = static_cast<float>(advance_learning_rate());
    const auto weight_decay = static_cast<float>(options_.alpha / static_cast<double>(batch_size_));
    for (size_t l = 0; l < layers_.size(); ++l) {
      const size_t bias_offset = layers_[l].get_elements().size() - layers_[l].get_row_count();
      context_.parallel_blocks(bias_offset, weights_per_task, [&](size_t begin, size_t end) {
        apply_gradient_step(reduce_gradients(l, begin, end - begin), learning_rate, weight_decay);
      });
      apply_gradient_step(reduce_gradients(l, bias_offset, layers_[l].get_row_count()),
                          learning_rate, 0);  // no weight decay for biases
    }
  }

  // Returns `count` parameters of layer `l` from index `first`, after moving the gradients of all
  // shards into the first shard.
  ParameterSlice reduce_gradients(size_t l, size_t first, size_t count) {
    const auto get_slice = [&](Layers<float>& matrices) {
      return matrices.empty() ? std::span<float>()
                              : matrices[l].get_elements().subspan(first, count);
    };
    const std::span<float> gradient = get_slice(shards_[0].gradients);
    for (size_t s = 1; s < shards_.size(); ++s) {
      const std::span<float> shard_gradient = get_slice(shards_[s].gradients);
      add_scaled(1, shard_gradient, gradient);
      std::ranges::fill(shard_gradient, 0);
    }
    return {get_slice(layers_), gradient, get_slice(first_moments_), get_slice(second_moments_)};
  }

  Context context_;
  LossFunction loss_function_;
  const OptimizerOptions& options_;
  size_t batch_size_;
  Layers<float> layers_, first_moments_, second_moments_;
  std::vector<Shard> shards_;
  double step_count_ = 0;
};

// Uses double precision, so that the result matches the loss of the network's predictions.
double compute_mean_loss(Context context, const Network& network, LossFunction loss_function,
                         const TrainingData<double>& data) {
  const Layers<double> layers = pack_layers<double>(network);
  const auto add_block_loss = [&](Block block, MatrixView sum) {
    Propagator propagator(context, network, layers);
    copy_elements(data.inputs.get_view().slice_columns(block.first, block.count),
                  propagator.prepare_inputs(block.count));
    sum(0, 0) += loss_function(propagator.run_forward(), block.get_slice(data.targets),
                               block.get_slice(data.weights));
  };
  const Matrix total_loss =
      sum_over_blocks(context, data.size(), network.count_weights(), 1, 1, add_block_loss);
  return total_loss(0, 0) / static_cast<double>(data.size());
}

void validate_no_divergence(double loss, size_t epoch) {
  // Inputs and targets are standardized, so a typical loss is near 1.
  constexpr double max_loss = 1e8;
  if (loss <= max_loss) return;
  throw Error(format_text("the loss diverged at epoch {}; decrease learning_rate", epoch));
}

void log_epoch(Context context, const LinearSolverResult& result,
               std::optional<double> validation_loss, size_t max_iter) {
  const size_t epoch = result.iteration_count;
  const auto is_logged_epoch = [&](size_t entry_count) {
    return epoch == 1 || epoch == max_iter || result.stopped_early ||
           epoch % std::max<size_t>(max_iter / entry_count, 1) == 0;
  };
  if (is_logged_epoch(200)) {
    context.curve("loss", epoch, result.loss);
    if (validation_loss) context.curve("validation_loss", epoch, *validation_loss);
  }
  if (is_logged_epoch(10)) {
    const std::string validation_text =
        validation_loss ? format_text("  validation loss {:.4f}", *validation_loss) : "";
    context.log(format_text("epoch {:>5}  loss {:.4f}{}", epoch, result.loss, validation_text));
  }
}

}  // namespace

LinearSolverResult train_network(Context context, Network& network, LossFunction loss_function,
                                 const TrainingData<float>& data,
                                 const TrainingData<double>& validation,
                                 const OptimizerOptions& options) {
  Trainer trainer(context, network, loss_function, options, data.size());
  std::vector<size_t> order(data.size());
  std::ranges::iota(order, 0);
  Random random = context.random(2);
  Layers<float> best_layers;
  double best_loss = unbounded;
  size_t epochs_without_improvement = 0;
  LinearSolverResult result;
  while (result.iteration_count < options.max_iter && !result.stopped_early) {
    if (options.method != Method::gd) random.shuffle(order);
    result.loss = trainer.run_epoch(data, order);
    validate_no_divergence(result.loss, ++result.iteration_count);

    std::optional<double> validation_loss;
    if (validation.size() > 0) {
      unpack_layers(trainer.get_layers(), network);
      validation_loss = compute_mean_loss(context, network, loss_function, validation);
    }
    const double monitored_loss = validation_loss.value_or(result.loss);
    epochs_without_improvement =
        monitored_loss < best_loss - options.tol ? 0 : epochs_without_improvement + 1;
    if (validation_loss && monitored_loss < best_loss) best_layers = trainer.get_layers();
    best_loss = std::min(best_loss, monitored_loss);
    result.stopped_early =
        options.n_iter_no_change > 0 && epochs_without_improvement >= options.n_iter_no_change;
    log_epoch(context, result, validation_loss, options.max_iter);
  }
  if (!result.stopped_early && options.n_iter_no_change > 0) {
    warn_unconverged(context, options.max_iter);
  }
  unpack_layers(best_layers.empty() ? trainer.get_layers() : best_layers, network);
  return result;
}

}  // namespace melon::mlp
