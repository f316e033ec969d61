// Converts decision values to probabilities.
#pragma once

#include <span>

namespace melon::svm {

// Platt's P(y = +1 | f) = 1 / (1 + exp(-(slope * f + offset))).
struct Sigmoid {
  double slope = 0;
  double offset = 0;

  double operator()(double decision) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(slope, offset);
  }
};

// Fits by maximum likelihood. Each label is -1 or +1.
Sigmoid fit_sigmoid(std::span<const double> decisions, std::span<const double> labels,
                    std::span<const double> weights);

// Computes the class probabilities that best agree with the pairwise ones, by the second method of
// Wu, Lin and Weng (2004). `pairwise` holds P(b | a or b) for (a, b) = (0, 1), (0, 2), ..., (1, 2),
// ...
void couple_pairwise_probabilities(std::span<const double> pairwise,
                                   std::span<double> probabilities);

}  // namespace melon::svm
