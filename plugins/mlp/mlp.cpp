// The multilayer perceptron: log loss for classification, squared error for regression.

#include <melon/plugin.hpp>
#include <numeric>

#include "common/linear/examples.hpp"
#include "common/linear/linear_model.hpp"
#include "common/statistics/hold_out.hpp"
#include "common/text/format.hpp"
#include "mlp/training.hpp"

namespace melon::mlp {
namespace {

std::vector<size_t> find_positive_weight_rows(const Rows& rows) {
  std::vector<size_t> row_indices;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows.weight(i) > 0) row_indices.push_back(i);
  }
  return row_indices;
}

// If most rows have the same value, standardization maps the other values far from 0, and the
// network overfits them. The factor √(other_weight / majority_weight) keeps a rare 1 among zeros at
// about 1.
double compute_sparsity_damping(std::span<const double> values, const Rows& rows) {
  // Boyer-Moore majority vote: finds the majority value if there is one.
  double majority_value = 0;
  double vote_margin = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    vote_margin += values[i] == majority_value ? rows.weight(i) : -rows.weight(i);
    if (vote_margin < 0) std::tie(majority_value, vote_margin) = std::pair(values[i], -vote_margin);
  }
  double majority_weight = 0;
  double other_weight = 0;
  for (size_t i = 0; i < values.size(); ++i)
    (values[i] == majority_value ? majority_weight : other_weight) += rows.weight(i);
  return majority_weight > other_weight ? std::sqrt(other_weight / majority_weight) : 1;
}

class Mlp {
 public:
  static constexpr auto summary =
      "Multilayer perceptron: a neural network trained by backpropagation";

  void parameters(Parameters& declare) {
    declare(hidden_layer_sizes_, {.name = "hidden",
                                  .default_value = "[100]",
                                  .help = "Number of units in each hidden layer",
                                  .min = 1});
    declare(activation_, {.name = "activation",
                          .default_value = "relu",
                          .help = "Activation function of the hidden layers",
                          .choices = "relu|tanh|logistic|identity"});
    declare(options_.method,
            {.name = "solver",
             .default_value = "adam",
             .help = "adam uses an adaptive step size per weight; sgd is minibatch gradient "
                     "descent; gd is full-batch gradient descent",
             .choices = "adam|sgd|gd"});
    declare(options_.learning_rate, {.name = "learning_rate",
                                     .default_value = "auto",
                                     .help = "Step size; auto is 0.001 for adam and 0.1 otherwise",
                                     .choices = "auto",
                                     .above = 0});
    declare(options_.batch_size,
            {.name = "batch_size",
             .default_value = "auto",
             .help = "Number of rows in each minibatch; auto is about 1/16 of the rows, from 8 to "
                     "200, and at least 64 for a large network",
             .choices = "auto",
             .min = 1,
             .when = "solver=adam|sgd"});
    declare(options_.alpha, {.name = "alpha",
                             .default_value = "0.0001",
                             .help = "L2 penalty: the factor of half the squared norm of the "
                                     "weights, added to the total loss of each batch",
                             .min = 0});
    declare_stopping_parameters(declare);
  }

  melon_capabilities capabilities() const {
    return MELON_CLASSIFICATION | MELON_REGRESSION | MELON_WEIGHTS | MELON_PROBABILITIES |
           (early_stopping_ ? MELON_VALIDATION_ROWS : 0);
  }

  void fit(Context context, const Training& training) {
    is_classification_ = training.problem.job == MELON_CLASSIFICATION;
    if (is_classification_) classes_ = ClassScoreMapping(training);
    fit_standardization(context, training);
    std::vector<size_t> rows = find_positive_weight_rows(training);
    // A row of weight 2 counts as two rows; a weight below 1 counts as one row.
    double row_count = 0;
    for (const size_t i : rows) row_count += std::max(training.weight(i), 1.0);
    network_ = make_initial_network(context, row_count);

    TrainingData<double> validation;
    if (training.validation) {
      validation = make_training_data<double>(context, *training.validation,
                                              find_positive_weight_rows(*training.validation));
    } else if (early_stopping_) {
      const HoldOutSplit split =
          make_hold_out_split(training, validation_fraction_, context.random(1));
      const auto first_validation_row = std::stable_partition(
          rows.begin(), rows.end(), [&](size_t i) { return split.training_weights[i] > 0; });
      validation =
          make_training_data<double>(context, training, {first_validation_row, rows.end()});
      rows.erase(first_validation_row, rows.end());
    }
    if (early_stopping_ && validation.size() == 0) {
      context.warn(
          "early_stopping monitors the training loss, because there are no validation rows; "
          "increase validation_fraction or add validation rows to the dataset");
    }
    solver_result_ = train_network(
        context, network_, is_classification_ ? compute_log_loss : compute_squared_loss,
        make_training_data<float>(context, training, std::move(rows)), validation, options_);
    context.iterations(solver_result_.iteration_count);
  }

  void predict(Context context, Table table, Prediction prediction) const {
    const Layers<double> layers = pack_layers<double>(network_);
    const auto compute_scores = [&](Block block, MatrixView output) {
      Propagator propagator(context, network_, layers);
      center_and_scale_transposed(to_matrix_view(table).slice_rows(block.first, block.count),
                                  centers_, scales_, block.scratch.features,
                                  propagator.prepare_inputs(block.count));
      copy_elements(propagator.run_forward(), output);
    };
    if (is_classification_) {
      classes_.predict(context, network_.count_weights(), compute_scores, prediction);
      return;
    }
    for_each_block(context, table.rows(), network_.count_weights(), [&](Block block) {
      compute_scores(block, to_column_view(block.get_slice(prediction.values)));
    });
    for (double& value : prediction.values) value = target_mean_ + value * target_deviation_;
  }

  void describe(Context /*context*/, Description& description) const {
    std::string layer_sizes = std::to_string(network_.get_input_count());
    for (const Matrix& layer : network_.layers)
      layer_sizes += format_text("-{}", layer.get_column_count());
    description.fact("layers", layer_sizes);
    description.fact("weights", static_cast<double>(network_.count_weights()));
    solver_result_.describe(description);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(is_classification_, classes_, centers_, scales_, target_mean_, target_deviation_,
            network_, solver_result_);
  }

  void check_loaded(const Problem& problem) const {
    require_intact(is_classification_ == (problem.job == MELON_CLASSIFICATION) &&
                   centers_.size() == problem.columns && scales_.size() == problem.columns);
    if (is_classification_) classes_.check_loaded(problem);
    network_.check_loaded(problem.columns, get_output_count());
  }

 private:
  void declare_stopping_parameters(Parameters& declare) {
    declare(
        options_.max_iter,
        {.name = "max_iter", .default_value = "200", .help = "Maximum number of epochs", .min = 1});
    declare(options_.tol,
            {.name = "tol",
             .default_value = "0.0001",
             .help = "Minimum decrease from the best loss that counts as an improvement",
             .min = 0});
    declare(options_.n_iter_no_change, {.name = "n_iter_no_change",
                                        .default_value = "10",
                                        .help = "Number of consecutive epochs without improvement "
                                                "before training stops; 0 runs all max_iter epochs",
                                        .min = 0});
    declare(early_stopping_,
            {.name = "early_stopping",
             .default_value = "false",
             .help = "Monitor the validation loss, and keep the weights of the best epoch"});
    declare(validation_fraction_, {.name = "validation_fraction",
                                   .default_value = "0.1",
                                   .help = "Fraction of the training rows held out for validation, "
                                           "if the dataset has no validation rows",
                                   .above = 0,
                                   .below = 1,
                                   .when = "early_stopping=true"});
  }

  size_t get_output_count() const { return is_classification_ ? classes_.get_output_count() : 1; }

  // The network uses standardized inputs and targets, which the initial weights and learning rates
  // assume.
  void fit_standardization(Context context, const Training& training) {
    const Table table = training.table;
    centers_.resize(table.columns());
    scales_.resize(table.columns());
    for_each_block(context, table.columns(), 50 * table.rows(), [&](Block block) {
      for (size_t j = block.first; j < block.first + block.count; ++j) {
        const Moments column_moments = compute_weighted_moments(table.column(j), training.weights);
        centers_[j] = column_moments.mean;
        scales_[j] = column_moments.standard_deviation > 0
                         ? compute_sparsity_damping(table.column(j), training) /
                               column_moments.standard_deviation
                         : 0;
      }
    });
    if (is_classification_) return;
    const Moments target_moments = compute_weighted_moments(training.targets, training.weights);
    target_mean_ = target_moments.mean;
    target_deviation_ = target_moments.standard_deviation;
  }

  Network make_initial_network(Context context, double row_count) const {
    std::vector<size_t> layer_sizes = hidden_layer_sizes_;
    layer_sizes.insert(layer_sizes.begin(), centers_.size());
    layer_sizes.push_back(get_output_count());
    // Each weight needs a gradient, two Adam moments and copies; each unit needs activations and
    // deltas. A layer may be padded with up to 15 units.
    double value_count = 0;
    for (size_t l = 1; l < layer_sizes.size(); ++l) {
      value_count += (15.0 + layer_sizes[l]) * (5.0 * layer_sizes[l - 1] + 3 * block_size);
    }
    context.check_memory(8 * value_count, "a network with the layer sizes in hidden");
    Random random = context.random(0);
    Network network = Network::make_random(layer_sizes, activation_, random);
    // Training changes a unit's weights only within the span of the training rows. In all other
    // directions the initial weights remain as noise, so they are scaled down.
    const double shrink_factor =
        std::sqrt(std::min(row_count / static_cast<double>(layer_sizes[0]), 1.0));
    for (double& weight : network.layers[0].get_elements()) weight *= shrink_factor;
    return network;
  }

  // Returns std::nullopt for a class absent from the training rows.
  std::optional<double> encode_target(double target) const {
    if (!is_classification_)
      return target_deviation_ > 0 ? (target - target_mean_) / target_deviation_ : 0;
    const auto codes = classes_.get_class_codes();
    const auto found = std::ranges::find(codes, static_cast<size_t>(target));
    if (found == codes.end()) return {};
    return static_cast<double>(found - codes.begin());
  }

  template <class T>
  TrainingData<T> make_training_data(Context context, const Rows& rows,
                                     std::vector<size_t> row_indices) const {
    TrainingData<T> result;
    std::erase_if(row_indices, [&](size_t i) { return !encode_target(rows.targets[i]); });
    for (const size_t i : row_indices) {
      result.targets.push_back(encode_target(rows.targets[i]).value_or(0));
      result.weights.push_back(rows.weight(i));
    }
    const double total_weight = std::accumulate(result.weights.begin(), result.weights.end(), 0.0);
    for (double& weight : result.weights)
      weight = weight / total_weight * static_cast<double>(row_indices.size());

    const size_t column_count = centers_.size();
    context.check_memory(1.0 * sizeof(T) * column_count * row_indices.size(),
                         "a standardized copy of the rows");
    result.inputs = BasicMatrix<T>::make_uninitialized(column_count, row_indices.size());
    for_each_block(context, row_indices.size(), 50 * column_count, [&](Block block) {
      const MatrixView x = block.scratch.features.get_scratch_view(block.count, column_count);
      gather_rows(to_matrix_view(rows.table), block.get_slice(row_indices), x);
      Matrix scratch;
      center_and_scale_transposed(x, centers_, scales_, scratch,
                                  result.inputs.get_view().slice_columns(block.first, block.count));
    });
    return result;
  }

  std::vector<size_t> hidden_layer_sizes_;
  Activation activation_ = Activation::relu;
  OptimizerOptions options_;
  bool early_stopping_ = false;
  double validation_fraction_ = 0;

  bool is_classification_ = false;
  ClassScoreMapping classes_;
  std::vector<double> centers_, scales_;
  double target_mean_ = 0;
  double target_deviation_ = 1;
  Network network_;
  LinearSolverResult solver_result_;
};

}  // namespace
}  // namespace melon::mlp

MELON_EXPORT(melon::mlp::Mlp)
