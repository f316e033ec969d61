// Stratified hold-out split, for datasets that have no validation rows.
#pragma once

#include <melon/context.hpp>
#include <vector>

namespace melon::common {

// Each training row keeps its weight in one of the two vectors and has weight 0 in the other.
struct HoldOutSplit {
  std::vector<double> training_weights;
  std::vector<double> validation_weights;
};

// Assigns about `fraction` of the rows of each class to validation, but never all rows of a class.
HoldOutSplit make_hold_out_split(const Training& training, double fraction, Random random);

}  // namespace melon::common
