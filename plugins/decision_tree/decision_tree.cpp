// A decision tree (the book's chapter 4): ID3, C4.5 or CART, depending on the parameters.
// Training is in common/tree_training/grower.cpp, which random_forest also uses.
#include <melon/plugin.hpp>

#include "common/statistics/hold_out.hpp"
#include "common/tree/voting.hpp"
#include "common/tree_training/grower.hpp"
#include "describe.hpp"
#include "fractional_traversal.hpp"
#include "pruning.hpp"

namespace melon::common {
namespace {

class DecisionTree {
 public:
  static constexpr auto summary = "Decision tree: ID3, C4.5 or CART";

  void parameters(Parameters& declare) {
    parameters_.declare_parameters(declare, "all", "none");
    declare(parameters_.categorical_split,
            {.name = "categorical_split",
             .default_value = "binary",
             .help = "binary partitions the categories of a column into two subsets; multiway "
                     "creates one branch per category, as in the book",
             .choices = "binary|multiway"});
    declare(
        parameters_.missing,
        {.name = "missing",
         .default_value = "best_side",
         .help = "best_side sends rows with a missing value to the branch that maximizes the gain; "
                 "fractional sends them to all branches with fractional weights, as in C4.5",
         .choices = "best_side|fractional"});
    declare(pruning_method_, {.name = "prune",
                              .default_value = "none",
                              .help = "pre keeps a split only if it reduces the validation error; "
                                      "post removes a subtree if that reduces the validation "
                                      "error; cost_complexity adds a penalty of ccp_alpha per leaf",
                              .choices = "none|pre|post|cost_complexity"});
    declare(validation_fraction_, {.name = "validation_fraction",
                                   .default_value = "0.25",
                                   .help = "Fraction of the training rows held out for pruning if "
                                           "the dataset has no validation rows",
                                   .above = 0,
                                   .below = 1,
                                   .when = "prune=pre|post"});
    declare(ccp_alpha_, {.name = "ccp_alpha",
                         .default_value = "0.01",
                         .help = "Penalty per leaf: the minimum decrease in the mean impurity of "
                                 "the tree for each additional leaf",
                         .min = 0,
                         .when = "prune=cost_complexity"});
  }

  melon_capabilities capabilities() const {
    return MELON_CLASSIFICATION | MELON_REGRESSION | MELON_WEIGHTS | MELON_MISSING |
           MELON_CATEGORICAL | MELON_PROBABILITIES |
           (needs_validation_rows() ? MELON_VALIDATION_ROWS : 0);
  }

  void fit(Context context, Training training) {
    HoldOutSplit held_out;
    if (needs_validation_rows() && !training.validation) {
      held_out = make_hold_out_split(training, validation_fraction_, context.random(1));
      training.weights = held_out.training_weights;
      training.validation = Rows{training.table, training.targets, held_out.validation_weights};
    }
    is_fractional_ = parameters_.missing == MissingValuePolicy::fractional;
    const bool keeps_statistics = training.will_describe || is_fractional_;
    const GrowthOptions options{
        .record_statistics = keeps_statistics || pruning_method_ != PruningMethod::none,
        .record_details = training.will_describe,
        .is_standalone = true};
    model_ = grow_tree(context, training, parameters_, options, context.random(0));
    if (pruning_method_ != PruningMethod::none) {
      const TreeModel unpruned =
          std::exchange(model_, {{}, LeafDistributions(training.problem.classes), {}});
      model_.graft_subtree(0, unpruned, select_nodes_to_prune(unpruned, training));
    }
    if (!keeps_statistics) model_.drop_node_statistics();
    column_count_ = training.table.columns();
  }

  void predict(Context context, Table table, Prediction prediction) const {
    if (is_fractional_) {
      predict_with_fractional_rows(context, model_, table, prediction);
    } else {
      predict_with_tree(context, model_, table, prediction);
    }
  }

  void describe(Context /*context*/, Description& description) const {
    if (model_.node_statistics.empty()) return;  // fitted with will_describe = false
    describe_tree(model_,
                  is_fractional_ ? MissingValuePolicy::fractional : MissingValuePolicy::best_side,
                  description);
    description.importances(model_.compute_importances(column_count_));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(is_fractional_, column_count_, model_);
  }

  void check_loaded(const Problem& problem) const {
    model_.check_loaded(problem);
    require_intact(column_count_ == problem.columns &&
                   (!is_fractional_ || !model_.node_statistics.empty()));
  }

 private:
  enum class PruningMethod { none, pre, post, cost_complexity };

  bool needs_validation_rows() const {
    return pruning_method_ == PruningMethod::pre || pruning_method_ == PruningMethod::post;
  }

  std::vector<bool> select_nodes_to_prune(const TreeModel& unpruned,
                                          const Training& training) const {
    if (pruning_method_ == PruningMethod::cost_complexity)
      return prune_by_cost_complexity(unpruned, ccp_alpha_);
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): fit sets it if needs_validation_rows().
    const Rows& validation = *training.validation;
    const std::vector<double> losses =
        compute_validation_losses(unpruned, parameters_.missing, validation);
    return pruning_method_ == PruningMethod::pre ? pre_prune(unpruned.tree, losses)
                                                 : post_prune(unpruned.tree, losses);
  }

  TreeParameters parameters_;
  PruningMethod pruning_method_ = PruningMethod::none;
  double validation_fraction_ = 0;
  double ccp_alpha_ = 0;

  bool is_fractional_ = false;
  size_t column_count_ = 0;
  TreeModel model_;
};

}  // namespace
}  // namespace melon::common

MELON_EXPORT(melon::common::DecisionTree)
