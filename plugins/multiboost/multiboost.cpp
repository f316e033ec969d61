// MultiBoost (Webb, 2000): AdaBoost in ⌊√T⌋ subcommittees. Each subcommittee after the first starts
// from random weights. Boosting reduces bias, and the restarts reduce variance as bagging does.
//
// The loop is shared with adaboost: see Boosting::fit in common/ensemble/boosting.cpp.
#include <melon/plugin.hpp>

#include "common/ensemble/boosting.hpp"

namespace {

class MultiBoost : public melon::common::Boosting {
 public:
  static constexpr auto summary = "MultiBoost: AdaBoost with periodic restarts from random weights";

  MultiBoost() { has_restarts_ = true; }

  void parameters(melon::Parameters& declare) {
    declare(base_, {.name = "base",
                    .default_value = "{type: decision_tree, max_depth: 3}",
                    .help = "Model to fit in each round"});
    declare(
        round_count_,
        {.name = "n_estimators",
         .default_value = "50",
         .help = "Number of members. The number of subcommittees is its square root, rounded down",
         .min = 1,
         .max = 1e6});
  }
};

}  // namespace

MELON_EXPORT(MultiBoost)
