// AdaBoost (the book's section 8.2). Each round fits the base model with higher weights on the rows
// that earlier members misclassified. A member's vote weight depends on its weighted error.
//
// The loop is shared with multiboost: see Boosting::fit in common/ensemble/boosting.cpp.
#include <melon/plugin.hpp>

#include "common/ensemble/boosting.hpp"

namespace {

class AdaBoost : public melon::common::Boosting {
 public:
  static constexpr auto summary = "AdaBoost: a weighted vote of models fitted to reweighted rows";

  void parameters(melon::Parameters& declare) {
    declare(
        base_,
        {.name = "base",
         .default_value = "{type: decision_tree, max_depth: 1}",
         .help =
             "Model to fit in each round; it only needs to be more accurate than random guessing"});
    declare(round_count_, {.name = "n_estimators",
                           .default_value = "50",
                           .help = "Maximum number of rounds. Boosting stops early if a member has "
                                   "zero error or is no better than random guessing",
                           .min = 1,
                           .max = 1e6});
    declare(learning_rate_, {.name = "learning_rate",
                             .default_value = "1",
                             .help = "Factor on the vote weight of each member, which also scales "
                                     "the reweighting of misclassified rows",
                             .above = 0,
                             .max = 100});
  }
};

}  // namespace

MELON_EXPORT(AdaBoost)
