// A random forest (the book's section 8.3.2): bagged trees that sample a new random subset of the
// columns at every node. Tree training is in common/tree_training/grower.cpp, and the bagging loop
// in common/ensemble/bagging.cpp.
#include <melon/plugin.hpp>

#include "common/ensemble/bagging.hpp"
#include "common/statistics/sum.hpp"
#include "common/text/format.hpp"
#include "common/tree/voting.hpp"
#include "common/tree_training/binning.hpp"
#include "common/tree_training/grower.hpp"

namespace melon::common {
namespace {

class RandomForest {
 public:
  static constexpr auto summary = "Random forest: bagged trees that sample columns at each node";

  void parameters(Parameters& declare) {
    declare(tree_count_,
            {.name = "n_estimators",
             .default_value = "100",
             .help = "Number of trees. More trees take longer to fit but do not cause overfitting",
             .min = 1,
             .max = 1e6});
    parameters_.declare_parameters(declare, "auto", "256");
  }

  static melon_capabilities capabilities() {
    return MELON_CLASSIFICATION | MELON_REGRESSION | MELON_WEIGHTS | MELON_MISSING |
           MELON_CATEGORICAL | MELON_PROBABILITIES;
  }

  void fit(Context context, const Training& training) {
    // Bin the table first, using all threads, and keep the cache entry alive for all trees.
    const BinnedTable binned_table(context, training.table,
                                   parameters_.get_effective_max_bins(training.table));
    trees_.resize(tree_count_);
    std::vector<std::vector<double>> importances(tree_count_);
    fit_bagged_members(context, training, tree_count_,
                       [&](size_t t, const Training& sample, Random& random) {
                         TreeModel& model = trees_[t];
                         model = grow_tree(context, sample, parameters_,
                                           {.record_statistics = training.will_describe}, random);
                         if (training.will_describe)
                           importances[t] = model.compute_importances(training.table.columns());
                         model.drop_node_statistics();
                         if (t == 0) check_forest_memory(context);
                       });
    if (training.will_describe) importances_ = compute_mean_importances(importances);
    out_of_bag_ = compute_out_of_bag_score(context, training,
                                           make_ensemble_predictor(context, training.table));
  }

  void predict(Context context, Table table, Prediction prediction) const {
    predict_with_trees(context, trees_, table, prediction);
  }

  void stages(Context context, Table table, Prediction prediction, StageDone on_stage_done) const {
    predict_stages_by_voting(context, make_ensemble_predictor(context, table), prediction,
                             on_stage_done);
  }

  void describe(Context /*context*/, Description& description) const {
    size_t leaf_count = 0;
    for (const TreeModel& model : trees_) leaf_count += model.tree.count_leaves();
    description.fact("trees", static_cast<double>(trees_.size()));
    description.fact("mean_leaves",
                     static_cast<double>(leaf_count) / static_cast<double>(trees_.size()));
    out_of_bag_.describe(description);
    description.importances(importances_);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(trees_, importances_, out_of_bag_);
  }

  void check_loaded(const Problem& problem) const {
    require_intact(!trees_.empty());
    require_intact(importances_.empty() || importances_.size() == problem.columns);
    for (const TreeModel& model : trees_) model.check_loaded(problem);
  }

 private:
  // Estimates the memory of the remaining trees from the size of the first.
  void check_forest_memory(Context context) const {
    const auto bytes = static_cast<double>(trees_[0].tree.size() * sizeof(Node));
    context.check_memory(bytes * static_cast<double>(tree_count_ - 1),
                         format_text("a forest with n_estimators: {} and min_samples_leaf: {}",
                                     tree_count_, parameters_.min_samples_leaf));
  }

  static std::vector<double> compute_mean_importances(
      const std::vector<std::vector<double>>& importances_by_tree) {
    std::vector<double> sums(importances_by_tree.front().size());
    for (const std::vector<double>& values : importances_by_tree) {
      for (size_t j = 0; j < sums.size(); ++j) sums[j] += values[j];
    }
    return normalize_to_unit_sum(std::move(sums));
  }

  EnsemblePredictor make_ensemble_predictor(Context context, Table table) const {
    const size_t class_count = trees_.front().distributions.get_class_count();
    return {trees_.size(), class_count, class_count > 0,
            [=, this](size_t t, Prediction prediction, auto row_mask) {
              predict_with_tree(context, trees_[t], table, prediction, row_mask);
            }};
  }

  size_t tree_count_ = 0;
  TreeParameters parameters_;

  std::vector<TreeModel> trees_;
  std::vector<double> importances_;  // mean over the trees
  OutOfBagScore out_of_bag_;
};

}  // namespace
}  // namespace melon::common

MELON_EXPORT(melon::common::RandomForest)
