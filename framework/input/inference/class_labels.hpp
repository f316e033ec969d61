// The order of a target's classes, and the matching of labels to classes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "input/inference/column_reader.hpp"

namespace melon::core {

// Removes unused categories and recodes `cells`. If all categories are numbers, sorts them in
// ascending order, unless `has_declared_order`. Returns the cell count of each category.
std::vector<size_t> sort_categories(std::vector<std::string>& categories, std::span<double> cells,
                                    bool has_declared_order);

// Finds the first category that differs from an earlier one, or from one of `known_names`, only in
// letter case, character width or a trailing period. Returns its code and the other name.
std::optional<std::pair<size_t, std::string>> find_near_duplicate_category(
    const FileColumn& column, const ParsedColumn& values,
    const std::vector<std::string>& known_names);
// Throws an InputError if find_near_duplicate_category finds one among `labels`.
void reject_near_duplicate_labels(const DataSource& source, const ParsedColumn& labels,
                                  const std::vector<std::string>& known_names);

// Returns the index of the class that matches `requested_label`. 1, 1.0 and +1 are the same label.
std::optional<size_t> find_class(const std::vector<std::string>& classes,
                                 std::string_view requested_label);

}  // namespace melon::core
