// Finds a leaf's best split in its histogram. With G = Σ g and H = Σ h on each side,
//
//   gain = G_left² / (H_left + λ) + G_right² / (H_right + λ) - G² / (H + λ)
#pragma once

#include <vector>

#include "gradient_boosting/derivatives.hpp"
#include "gradient_boosting/histogram_layout.hpp"

namespace melon::boosting {

struct Split {
  double gain = 0;  // 0 if no split has a positive gain
  uint32_t column = 0;
  GradientSums left{};
  bool missing_goes_right = false;
  // The codes on either side of a numeric threshold. `upper_code` is the missing value code if only
  // missing values go right.
  uint32_t lower_code = 0;
  uint32_t upper_code = 0;
  // The categories that take the opposite branch from missing values, ascending.
  std::vector<uint32_t> listed_categories = {};
};

// Ties in gain go to the lower column index.
inline bool is_better_split(double gain, uint32_t column, const Split& best) {
  return gain > best.gain || (gain == best.gain && column < best.column);
}

// Replaces `best` if a column of `block` has a better split. `total` is the sum over the leaf.
void update_best_split(const HistogramBlock& block, const GradientSums* histogram,
                       GradientSums total, const Quantization& quantization, Split& best);

}  // namespace melon::boosting
