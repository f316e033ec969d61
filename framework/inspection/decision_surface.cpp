#include "inspection/decision_surface.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "inspection/padded_range.hpp"
#include "system/stopwatch.hpp"
#include "text/number_formatting.hpp"

namespace melon::core::reporting {
namespace {

constexpr size_t curve_point_count = 300;
constexpr size_t target_bin_count = 8;

// The grid is refined from every 32nd point to every 16th, and so on. At steps up to
// `max_interpolated_step`, a point whose neighbors agree is not predicted, so most predictions are
// near class boundaries.
constexpr size_t grid_width = 321;
constexpr size_t grid_height = 225;
constexpr size_t coarsest_step = 32;
constexpr size_t max_interpolated_step = 4;
// Refinement stops at these limits, so a slow model or an irregular boundary gets a coarser grid.
constexpr double time_budget_seconds = 0.25;
constexpr size_t max_query_count = 15'000;

using Coordinates = std::array<std::vector<double>, 2>;

// The plotted columns and their transformation to the model's input columns.
struct PlotSpace {
  const FittedPipeline* pipeline;
  bool uses_raw_columns;
  const CallContext* call_context;

  DataTable to_model_input(const Coordinates& points) const {
    DataTable table(uses_raw_columns ? pipeline->input_schema : pipeline->get_model_input_schema(),
                    points[0].size());
    for (size_t j = 0; j < table.get_column_count(); ++j) {
      std::ranges::copy(points.at(j), table.get_column(j).begin());
    }
    return uses_raw_columns ? pipeline->transform(std::move(table), *call_context)
                            : std::move(table);
  }

  std::vector<double> predict_points(const Coordinates& points) const {
    return predict(pipeline->model, to_model_input(points).get_view(), *call_context).values;
  }
};

bool is_plottable(const Schema& schema) {
  const size_t column_count = schema.get_columns().size();
  return (column_count == 1 || column_count == 2) && !schema.has_categorical_columns();
}

// The groups that color the points and regions: classes, or equal-width bins of a numeric target.
struct ColorGroups {
  std::vector<std::string> names;
  double low = 0;
  double bin_width = 1;

  uint32_t find_group(double value) const {
    const auto last_group = static_cast<double>(names.size() - 1);
    return static_cast<uint32_t>(std::clamp((value - low) / bin_width, 0.0, last_group));
  }
};

ColorGroups make_color_groups(const Dataset& dataset, const PaddedRange& target_range,
                              bool has_two_columns) {
  if (!dataset.classes.empty()) return {dataset.classes};
  if (!has_two_columns) return {{""}};
  ColorGroups groups{
      {}, target_range.low, (target_range.high - target_range.low) / target_bin_count};
  for (size_t bin = 0; bin < target_bin_count; ++bin) {
    const double bin_center = groups.low + (static_cast<double>(bin) + 0.5) * groups.bin_width;
    groups.names.push_back("≈ " +
                           format_for_spread(bin_center, target_range.high - target_range.low));
  }
  return groups;
}

double compute_grid_coordinate(double low, double high, size_t index, size_t count) {
  return std::lerp(low, high, static_cast<double>(index) / static_cast<double>(count - 1));
}

// Assigns each point that is new at `step` the group of its lower left neighbor on the coarser
// grid. Returns the points that need a prediction.
std::vector<size_t> interpolate_grid_points(std::vector<uint32_t>& grid, size_t step) {
  std::vector<size_t> query_points;
  for (size_t i = 0; i < grid_height; i += step) {
    for (size_t j = 0; j < grid_width; j += step) {
      const size_t point = i * grid_width + j;
      const size_t row_offset = i % (2 * step) * grid_width;
      const size_t column_offset = j % (2 * step);
      if (step == coarsest_step) query_points.push_back(point);
      if (step == coarsest_step || row_offset + column_offset == 0) continue;
      const uint32_t interpolated_group = grid[point] = grid[point - row_offset - column_offset];
      const bool corners_agree = grid[point - row_offset + column_offset] == interpolated_group &&
                                 grid[point + row_offset - column_offset] == interpolated_group &&
                                 grid[point + row_offset + column_offset] == interpolated_group;
      if (!corners_agree || step > max_interpolated_step) query_points.push_back(point);
    }
  }
  return query_points;
}

std::vector<uint32_t> compute_region_grid(const PlotSpace& space, const std::vector<double>& bounds,
                                          const ColorGroups& groups) {
  const Stopwatch stopwatch;
  std::vector<uint32_t> grid(grid_width * grid_height);
  bool is_within_budget = true;
  for (size_t step = coarsest_step; step > 0; step /= 2) {
    const std::vector<size_t> query_points = interpolate_grid_points(grid, step);
    is_within_budget =
        is_within_budget && query_points.size() <= max_query_count &&
        (step == coarsest_step || stopwatch.get_elapsed_seconds() < time_budget_seconds);
    if (!is_within_budget || query_points.empty()) continue;
    Coordinates points;
    for (const size_t point : query_points) {
      points[0].push_back(
          compute_grid_coordinate(bounds[0], bounds[1], point % grid_width, grid_width));
      points[1].push_back(
          compute_grid_coordinate(bounds[2], bounds[3], point / grid_width, grid_height));
    }
    const std::vector<double> predictions = space.predict_points(points);
    for (size_t i = 0; i < query_points.size(); ++i)
      grid[query_points[i]] = groups.find_group(predictions[i]);
  }
  return grid;
}

std::vector<uint32_t> encode_run_lengths(const std::vector<uint32_t>& grid) {
  std::vector<uint32_t> runs;
  for (const uint32_t group : grid) {
    if (runs.empty() || runs[runs.size() - 2] != group) runs.append_range(std::array{group, 0U});
    ++runs.back();
  }
  return runs;
}

// If the preprocessing T is affine, w·T(x) = v·x + b, and v is the direction in the plotted
// columns. v is computed from three corners of `bounds`; the other two points check that T is
// affine. Returns an empty vector if it is not.
std::vector<double> compute_plot_direction(const PlotSpace& space,
                                           const std::vector<double>& bounds,
                                           const std::vector<double>& direction) {
  constexpr std::array x_fractions{0.0, 1.0, 0.0, 1.0, 0.3};
  constexpr std::array y_fractions{0.0, 0.0, 1.0, 1.0, 0.6};
  Coordinates points;
  for (size_t i = 0; i < x_fractions.size(); ++i) {
    points[0].push_back(std::lerp(bounds[0], bounds[1], x_fractions.at(i)));
    points[1].push_back(std::lerp(bounds[2], bounds[3], y_fractions.at(i)));
  }
  const DataTable model_input = space.to_model_input(points);
  std::array<double, x_fractions.size()> projections{};
  for (size_t i = 0; i < projections.size(); ++i) {
    for (size_t j = 0; j < model_input.get_column_count(); ++j) {
      projections.at(i) +=
          direction.at(j) * (model_input.get_view()(i, j) - model_input.get_view()(0, j));
    }
  }
  const double tolerance = 1e-4 * (std::abs(projections[1]) + std::abs(projections[2]));
  for (size_t i = 0; i < projections.size(); ++i) {
    const double affine_projection =
        x_fractions.at(i) * projections[1] + y_fractions.at(i) * projections[2];
    if (!(std::abs(projections.at(i) - affine_projection) < tolerance)) return {};
  }
  return {projections[1] / (bounds[1] - bounds[0]), projections[2] / (bounds[3] - bounds[2])};
}

Series compute_fitted_curve(const PlotSpace& space, const std::vector<double>& bounds) {
  Coordinates points;
  for (size_t i = 0; i < curve_point_count; ++i) {
    points[0].push_back(compute_grid_coordinate(bounds[0], bounds[1], i, curve_point_count));
  }
  return {"", points[0], space.predict_points(points)};
}

}  // namespace

DecisionSurface compute_decision_surface(const TrainingSample& sample, const DataTable& model_input,
                                         const SurfaceAnnotations& annotations,
                                         const CallContext& call_context) {
  const PlotSpace space{sample.pipeline, is_plottable(*sample.pipeline->input_schema),
                        &call_context};
  if (!space.uses_raw_columns && !is_plottable(*model_input.get_schema())) return {};
  const DataTable input = sample.make_input_table();
  const Table table = space.uses_raw_columns ? input.get_view() : model_input.get_view();
  const bool has_two_columns = table.columns() == 2;
  const std::vector<double> targets = gather_rows(sample.dataset->targets, sample.rows);
  const std::span<const double> y_values = has_two_columns ? table.column(1) : targets;
  const PaddedRange x = compute_padded_range(table.column(0));
  const PaddedRange y = compute_padded_range(y_values);
  const ColorGroups groups =
      make_color_groups(*sample.dataset, compute_padded_range(targets), has_two_columns);

  DecisionSurface surface;
  surface.x_name = table.name(0);
  surface.y_name = has_two_columns ? table.name(1) : sample.dataset->target_name;
  surface.bounds = {x.low, x.high, y.low, y.high};
  surface.total_point_count = sample.total_row_count;
  surface.marked_points.name = annotations.marked_rows_name;
  for (const std::string& name : groups.names) surface.point_groups.push_back({name});
  for (size_t i = 0; i < table.rows(); ++i) {
    if (std::isnan(table(i, 0) + y_values[i])) continue;
    surface.point_groups[groups.find_group(targets[i])].add_point(table(i, 0), y_values[i]);
    if (std::ranges::binary_search(annotations.marked_rows, sample.training_indices[i])) {
      surface.marked_points.add_point(table(i, 0), y_values[i]);
    }
  }
  if (!has_two_columns) {
    surface.fitted_curve = compute_fitted_curve(space, surface.bounds);
    return surface;
  }
  surface.grid_width = grid_width;
  surface.run_length_grid = encode_run_lengths(compute_region_grid(space, surface.bounds, groups));
  if (!annotations.direction.empty())
    surface.direction = compute_plot_direction(space, surface.bounds, annotations.direction);
  return surface;
}

}  // namespace melon::core::reporting
