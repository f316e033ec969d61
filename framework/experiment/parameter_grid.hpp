// Parameter grids for `tune` and `sweep`. Each parameter whose value is {tune: ...} or {sweep: ...}
// is an axis, and an estimator's grid is the Cartesian product of its axes.
#pragma once

#include <string>
#include <vector>

#include "plugin/registry.hpp"
#include "text/yaml.hpp"

namespace melon::core {

inline constexpr size_t max_combination_count = 50'000;
inline constexpr size_t max_axis_value_count = 1000;

// The value that a grid point selects on one axis.
struct AxisSelection {
  // The keys that lead to the parameter, with a step's 0-based index after "preprocess".
  std::vector<std::string> path;  // {"base", "preprocess", "0", "n_components"}
  std::string name;               // as shown in the results: "base.pca.n_components"
  bool is_tuned = false;
  const YamlNode* values = nullptr;  // the axis's list of values
  size_t value_index = 0;
};

struct GridPoint {
  YamlNode estimator;  // every axis is replaced by its selected value
  std::vector<AxisSelection> selections;
};

// Returns the `tune` or `sweep` item of a parameter's value, or null.
const YamlNode* find_axis(const YamlNode& value);

// Validates the axes of `estimator` and expands each to a list of values. Invalid axes are removed.
// Stops early once the grid exceeds max_combination_count points.
void expand_axes(YamlNode& estimator, const PluginRegistry& registry, DiagnosticList& diagnostics);

// Call expand_axes first. Returns a double because the count can overflow size_t.
double count_grid_points(const YamlNode& estimator);
// Call expand_axes first. The first axis varies slowest. The selections point into `estimator`.
GridPoint make_grid_point(const YamlNode& estimator, size_t index);

}  // namespace melon::core
