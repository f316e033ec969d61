#include "estimator/row_weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace melon::core {

std::vector<double> compute_balanced_weights(const Training& rows) {
  const std::vector<double> class_totals = rows.class_weights();
  const auto present_class_count = std::count_if(class_totals.begin(), class_totals.end(),
                                                 [](double total) { return total > 0; });
  const double weight_per_class = std::accumulate(class_totals.begin(), class_totals.end(), 0.0) /
                                  static_cast<double>(present_class_count);
  std::vector<double> weights(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows.weight(i) > 0)
      weights[i] = rows.weight(i) * weight_per_class / class_totals[rows.label(i)];
  }
  return weights;
}

std::vector<RowIndex> resample_by_weight(std::span<const double> weights, Random random) {
  // Clamp the sample size, because the weights may sum to 1 or to billions.
  constexpr double max_mean_copy_count = 10;
  const auto weighted_row_count = static_cast<double>(
      std::count_if(weights.begin(), weights.end(), [](double weight) { return weight > 0; }));
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const double scale =
      std::clamp(total, weighted_row_count, weighted_row_count * max_mean_copy_count) / total;
  std::vector<RowIndex> rows;
  double remainder = random.uniform();
  for (size_t i = 0; i < weights.size(); ++i) {
    const double expected_copy_count = weights[i] * scale;
    double copy_count = std::floor(expected_copy_count);
    remainder += expected_copy_count - copy_count;
    if (remainder >= 1) {
      remainder -= 1;
      copy_count += 1;
    }
    rows.insert(rows.end(), static_cast<size_t>(copy_count), static_cast<RowIndex>(i));
  }
  if (rows.empty())
    rows.push_back(
        static_cast<RowIndex>(std::max_element(weights.begin(), weights.end()) - weights.begin()));
  return rows;
}

}  // namespace melon::core
