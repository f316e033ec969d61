// A model's output for the rows of a table.
#pragma once

#include <cstddef>
#include <vector>

namespace melon::core {

struct Predictions {
  std::vector<double> values;  // class codes or regression values
  std::vector<double> scores;  // column-major, rows x classes
  bool has_probabilities = false;

  double get_score(size_t i, size_t k) const { return scores[k * values.size() + i]; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(values, scores, has_probabilities);
  }
};

}  // namespace melon::core
