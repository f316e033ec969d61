// Gradient boosting on histograms (Friedman, 2001; Chen and Guestrin, 2016; Ke et al., 2017).
//
//   F = the best constant
//   for t = 1 .. T
//     g, h = each row's first and second derivative of the loss at F        loss.hpp
//     grow a tree whose leaves are the Newton step -Σg / (Σh + λ)           grower.hpp
//     F += learning_rate × the tree
#include <melon/plugin.hpp>
#include <mutex>

#include "common/statistics/hold_out.hpp"
#include "common/statistics/sum.hpp"
#include "common/text/format.hpp"
#include "common/tree/traversal.hpp"
#include "gradient_boosting/early_stopping.hpp"
#include "gradient_boosting/grower.hpp"
#include "gradient_boosting/loss.hpp"

namespace melon::boosting {
namespace {

// A pool of growers for the threads that grow a round's trees. It holds at most one per thread.
class GrowerPool {
 public:
  GrowerPool(Context context, const GrowthContext& growth) : context_(context), growth_(growth) {}

  GrownTree grow_tree(const float* residuals, double* scores) {
    std::unique_ptr<TreeGrower> grower;
    if (const std::scoped_lock lock(mutex_); !idle_growers_.empty()) {
      grower = std::move(idle_growers_.back());
      idle_growers_.pop_back();
    }
    if (!grower) grower = std::make_unique<TreeGrower>(context_, growth_);
    GrownTree grown_tree = grower->grow_tree(residuals, scores);
    const std::scoped_lock lock(mutex_);
    idle_growers_.push_back(std::move(grower));
    return grown_tree;
  }

 private:
  Context context_;
  const GrowthContext& growth_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<TreeGrower>> idle_growers_;
};

// Returns each column's fraction of the total split gain.
std::vector<double> compute_importances(const std::vector<SplitGains>& gains_by_tree,
                                        size_t column_count) {
  std::vector<double> totals(column_count);
  for (const SplitGains& gains : gains_by_tree) {
    for (const auto& [column, gain] : gains) totals[column] += gain;
  }
  return common::normalize_to_unit_sum(std::move(totals));
}

class GradientBoosting {
 public:
  static constexpr auto summary = "Histogram-based gradient boosting of decision trees";

  void parameters(Parameters& declare) {
    declare(round_count_, {.name = "n_estimators",
                           .default_value = "100",
                           .help = "Number of boosting rounds. Each round adds one tree, or one "
                                   "per class if there are more than two classes",
                           .min = 1,
                           .max = 1e6});
    declare(learning_rate_,
            {.name = "learning_rate",
             .default_value = "0.1",
             .help = "Factor on the output of each tree; smaller values need more rounds",
             .above = 0,
             .max = 1});
    declare(
        max_leaves_,
        {.name = "max_leaves",
         .default_value = "31",
         .help = "Maximum number of leaves per tree; the leaf with the highest gain is split first",
         .min = 2,
         .max = 131072});
    declare(max_depth_, {.name = "max_depth",
                         .default_value = "none",
                         .help = "Maximum depth of a tree",
                         .choices = "none",
                         .min = 1});
    declare(min_samples_leaf_,
            {.name = "min_samples_leaf",
             .default_value = "20",
             .help = "Minimum number of rows in a leaf; decrease it for a small dataset",
             .min = 1});
    declare(lambda_,
            {.name = "reg_lambda",
             .default_value = "1",
             .help = "L2 penalty on the leaf values, which mainly shrinks leaves with few rows",
             .min = 0});
    declare(max_bins_, {.name = "max_bins",
                        .default_value = "255",
                        .help = "Maximum number of bins per numeric column",
                        .min = 2,
                        .max = 256});
    declare(early_stopping_, {.name = "early_stopping",
                              .default_value = "false",
                              .help = "Stop when the validation loss no longer decreases, and keep "
                                      "the trees up to the best round"});
    declare(
        patience_,
        {.name = "n_iter_no_change",
         .default_value = "10",
         .help = "Number of rounds without a decrease in the validation loss before training stops",
         .min = 1,
         .when = "early_stopping=true"});
    declare(validation_fraction_, {.name = "validation_fraction",
                                   .default_value = "0.1",
                                   .help = "Fraction of the training rows held out for early "
                                           "stopping if the dataset has no validation rows",
                                   .above = 0,
                                   .below = 1,
                                   .when = "early_stopping=true"});
  }

  melon_capabilities capabilities() const {
    return MELON_CLASSIFICATION | MELON_REGRESSION | MELON_WEIGHTS | MELON_MISSING |
           MELON_CATEGORICAL | MELON_PROBABILITIES | (early_stopping_ ? MELON_VALIDATION_ROWS : 0);
  }

  void fit(Context context, Training training) {
    common::HoldOutSplit held_out;
    std::optional<CompactedRows> validation;
    if (early_stopping_ && !training.validation) {
      held_out = common::make_hold_out_split(training, validation_fraction_, context.random());
      training.weights = held_out.training_weights;
      training.validation =
          validation.emplace(Rows{training.table, training.targets, held_out.validation_weights})
              .get_rows();
    }
    loss_ = Loss(training);
    context.check_memory(static_cast<double>(training.size() * loss_.get_output_count()) *
                             (sizeof(double) + sizeof(float)),
                         common::format_text("the scores of {} rows and {} outputs",
                                             training.size(), loss_.get_output_count()));
    importances_ = compute_importances(fit_trees(context, training), training.problem.columns);
    context.iterations(trees_.size() / loss_.get_output_count());
    if (std::ranges::all_of(trees_, [](const auto& tree) { return tree.size() == 1; })) {
      context.warn(
          common::format_text("no tree has a split with min_samples_leaf: {}, so the prediction is "
                              "constant; decrease min_samples_leaf if the dataset is small",
                              min_samples_leaf_));
    }
  }

  void predict(Context context, Table table, Prediction prediction) const {
    std::vector<double> scores = loss_.make_initial_scores(table.rows());
    common::add_leaf_values(context, trees_, table, scores);
    loss_.predict(context, scores, prediction);
  }

  // One stage is the trees of one round.
  void stages(Context context, Table table, Prediction prediction, StageDone on_stage_done) const {
    std::vector<double> scores = loss_.make_initial_scores(table.rows());
    const size_t output_count = loss_.get_output_count();
    for (size_t round = 0; round < trees_.size() / output_count; ++round) {
      common::add_leaf_values(context, {&trees_[round * output_count], output_count}, table,
                              scores);
      loss_.predict(context, scores, prediction);
      on_stage_done(round + 1);
    }
  }

  void describe(Context /*context*/, Description& description) const {
    const size_t round_count = trees_.size() / loss_.get_output_count();
    size_t leaf_count = 0;
    for (const common::Tree& tree : trees_) leaf_count += tree.count_leaves();
    description.fact("trees", static_cast<double>(trees_.size()));
    description.fact("leaves", static_cast<double>(leaf_count));
    if (round_count < round_count_)
      description.fact("stopped_early_at", static_cast<double>(round_count));
    description.importances(importances_);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(round_count_, loss_, trees_, importances_);
  }

  void check_loaded(const Problem& problem) const {
    loss_.check_loaded(problem);
    require_intact(!trees_.empty() && trees_.size() % loss_.get_output_count() == 0 &&
                   importances_.size() == problem.columns);
    for (const common::Tree& tree : trees_) tree.check_loaded(problem.columns);
  }

 private:
  // Fills trees_ and returns the split gains of each tree.
  std::vector<SplitGains> fit_trees(Context context, const Training& training) {
    const size_t row_count = training.size();
    const size_t output_count = loss_.get_output_count();
    const common::BinnedTable binned_table(context, training.table, max_bins_);
    const Derivatives derivatives(training, loss_.is_classification(), lambda_, min_samples_leaf_);
    const HistogramLayout layout(context, training.table, binned_table, derivatives);
    // With several trees per round, the trees already run in parallel, so tasks can be larger.
    const size_t min_task_cost = output_count == 1 ? 1U << 13U : 1U << 18U;
    const GrowthContext growth{binned_table,
                               layout,
                               derivatives,
                               row_count,
                               max_leaves_,
                               max_depth_,
                               learning_rate_ * loss_.get_target_scale(),
                               min_task_cost};
    GrowerPool grower_pool(context, growth);
    std::optional<EarlyStopping> early_stopping;
    if (training.validation) early_stopping.emplace(*training.validation, loss_, patience_);

    const LossTargets loss_targets = loss_.make_targets(training);
    std::vector<double> scores = loss_.make_initial_scores(row_count);
    std::vector<float> residuals(scores.size());
    std::vector<SplitGains> gains;
    loss_.compute_loss(context, loss_targets, scores, residuals);
    for (size_t round = 0; round < round_count_; ++round) {
      const size_t first_tree = round * output_count;
      trees_.resize(first_tree + output_count);
      gains.resize(first_tree + output_count);
      context.parallel_for(output_count, [&](size_t output) {
        GrownTree grown_tree =
            grower_pool.grow_tree(&residuals[output * row_count], &scores[output * row_count]);
        trees_[first_tree + output] = std::move(grown_tree.tree);
        gains[first_tree + output] = std::move(grown_tree.gains);
      });
      const double loss = loss_.compute_loss(context, loss_targets, scores, residuals);
      context.curve("loss", round + 1, loss * loss_.get_target_scale() * loss_.get_target_scale());
      if (early_stopping &&
          early_stopping->record_round_and_check_stop(context, {&trees_[first_tree], output_count}))
        break;
    }
    if (early_stopping) {
      trees_.resize(early_stopping->get_best_round() * output_count);
      gains.resize(trees_.size());
    }
    return gains;
  }

  size_t round_count_ = 0;
  double learning_rate_ = 0;
  size_t max_leaves_ = 0;
  std::optional<size_t> max_depth_;
  size_t min_samples_leaf_ = 0;
  double lambda_ = 0;
  size_t max_bins_ = 0;
  bool early_stopping_ = false;
  size_t patience_ = 0;
  double validation_fraction_ = 0;

  Loss loss_;
  std::vector<common::Tree> trees_;  // ordered by round, then by output
  std::vector<double> importances_;
};

}  // namespace
}  // namespace melon::boosting

MELON_EXPORT(melon::boosting::GradientBoosting)
