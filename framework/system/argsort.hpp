// Stable sorts that return indices. The indices of NaN values are omitted.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace melon::core {

inline std::vector<size_t> argsort_ascending(const std::vector<double>& values) {
  std::vector<size_t> indices;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) indices.push_back(i);
  }
  std::ranges::stable_sort(indices, [&](size_t a, size_t b) { return values[a] < values[b]; });
  return indices;
}

inline std::vector<size_t> argsort_descending(std::vector<double> values) {
  for (double& value : values) value = -value;
  return argsort_ascending(values);
}

// Returns the indices of at most `max_count` largest values, in increasing index order.
inline std::vector<size_t> find_top_indices(const std::vector<double>& values, size_t max_count) {
  std::vector<size_t> indices = argsort_descending(values);
  indices.resize(std::min(indices.size(), max_count));
  std::ranges::sort(indices);
  return indices;
}

}  // namespace melon::core
