#include "common/statistics/classes.hpp"

#include <algorithm>
#include <array>

namespace melon::common {

std::vector<size_t> find_present_classes(const Training& training) {
  const std::vector<double> class_weights = training.class_weights();
  std::vector<size_t> present;
  for (size_t k = 0; k < class_weights.size(); ++k) {
    if (class_weights[k] > 0) present.push_back(k);
  }
  if (present.size() < 2) {
    throw Error("the training rows contain only one class; at least two classes are required");
  }
  return present;
}

void compute_argmax_classes(std::span<const double> scores, std::span<double> values) {
  constexpr size_t block_row_count = 512;
  const size_t row_count = values.size();
  for (size_t first_row = 0; first_row < row_count; first_row += block_row_count) {
    const size_t count = std::min(block_row_count, row_count - first_row);
    std::array<double, block_row_count> best_scores;
    std::copy_n(&scores[first_row], count, best_scores.begin());
    double* best_classes = &values[first_row];
    std::fill_n(best_classes, count, 0);
    for (size_t k = 1; k < scores.size() / row_count; ++k) {
      const double* column = &scores[k * row_count + first_row];
      const auto code = static_cast<double>(k);
      for (size_t i = 0; i < count; ++i) {
        best_classes[i] = column[i] > best_scores[i] ? code : best_classes[i];
        best_scores[i] = std::max(best_scores[i], column[i]);
      }
    }
  }
}

}  // namespace melon::common
