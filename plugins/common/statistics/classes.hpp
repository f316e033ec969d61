// Class-related helpers shared by the classifiers.
#pragma once

#include <melon/context.hpp>
#include <span>
#include <vector>

namespace melon::common {

// Returns the classes with positive total weight, in ascending order. Throws if there are fewer
// than two.
std::vector<size_t> find_present_classes(const Training& training);

// Sets values[i] to the class with the highest score in row i. Ties go to the lowest class index.
// `scores` is column-major, with values.size() rows and one column per class.
void compute_argmax_classes(std::span<const double> scores, std::span<double> values);

}  // namespace melon::common
