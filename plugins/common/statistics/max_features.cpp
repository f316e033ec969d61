#include "common/statistics/max_features.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace melon::common {

size_t resolve_max_features(Amount max_features, const Problem& problem) {
  const auto column_count = static_cast<double>(problem.columns);
  double count = max_features.number;
  if (max_features.kind == Amount::Kind::fraction) count *= column_count;
  if (max_features.kind == Amount::Kind::choice) {
    const double auto_count = problem.classes > 0 ? std::sqrt(column_count) : column_count / 3;
    count =
        std::array{column_count, std::sqrt(column_count), std::log2(column_count), auto_count}.at(
            static_cast<size_t>(count));
  }
  return static_cast<size_t>(std::clamp(count, 1.0, column_count));
}

}  // namespace melon::common
