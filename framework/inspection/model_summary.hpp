// The summary of one fitted model that the report plots. Indices are resolved to names, and sizes
// are limited to what fits in a figure.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace melon::core::reporting {

// Written as null in report.json.
inline constexpr double missing_number = std::numeric_limits<double>::quiet_NaN();

using NameValuePairs = std::vector<std::pair<std::string, std::string>>;

struct Series {
  std::string name = {};
  std::vector<double> x = {};
  std::vector<double> y = {};

  void add_point(double x_value, double y_value) {
    x.push_back(x_value);
    y.push_back(y_value);
  }
};

// Weights or importances of the top columns, in descending order of magnitude.
struct TopColumnValues {
  std::vector<std::string> column_names;
  size_t total_column_count = 0;
  std::vector<std::string> vector_names;  // one per vector, such as its class name
  size_t total_vector_count = 0;
  std::vector<std::vector<double>> values;  // [vector][column]
  // The members' own steps, which follow ModelSummary::step_names. If there are any, each member
  // has its own columns, and a value is NaN where the member has no column of that name.
  std::vector<std::string> member_step_names;
};

struct TreeSummaryNode {
  size_t parent_index = 0;
  std::string branch_label;       // for example "≤ 0.38"
  std::string split_column_name;  // empty in a leaf
  double value = 0;               // a class code or a regression value
  double weight = 0;
  double purity = missing_number;  // fraction of `weight` that has class `value`
  bool is_truncated = false;       // some children are omitted
};

struct TreeSummary {
  std::vector<TreeSummaryNode> nodes;  // each parent precedes its children
  size_t total_node_count = 0;
  size_t member_count = 0;        // ensemble size, if the tree is its first member
  bool predicts_classes = false;  // false for the regression trees of a boosted classifier
  std::string member_class;       // the positive class of a one-vs-rest member
  std::vector<std::string> member_step_names;  // they follow ModelSummary::step_names
};

// The predictions of a model with one or two input columns, over the range of the data.
struct DecisionSurface {
  std::string x_name;
  std::string y_name;
  std::vector<double> bounds;        // {min_x, max_x, min_y, max_y}
  std::vector<Series> point_groups;  // sampled training rows, by class or target bin
  size_t total_point_count = 0;
  Series marked_points;  // sampled rows that the model marks, such as support vectors
  // For two columns: the predicted class or target bin on a grid that spans `bounds`. Row-major
  // from the bottom row, run-length encoded as (value, count) pairs.
  size_t grid_width = 0;
  std::vector<uint32_t> run_length_grid;
  std::vector<double> direction;  // in the units of x and y
  // For one column: the prediction as a function of that column.
  Series fitted_curve;
};

struct ModelSummary {
  NameValuePairs facts;
  double stopped_early_at = missing_number;
  std::vector<std::string> step_names;  // the steps that produce the model's input columns
  TopColumnValues weights;
  // True if `weights` multiply the columns; false for named per-column parameters, such as "mean".
  bool weights_are_coefficients = false;
  TopColumnValues importances;
  TreeSummary tree;
  DecisionSurface decision_surface;
  std::string notice;  // explains why a part is missing
};

std::string serialize_model_summary(const ModelSummary& summary);
ModelSummary parse_model_summary(const std::string& text);

}  // namespace melon::core::reporting
