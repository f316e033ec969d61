// Figures of one fitted model: decision regions or fitted curve, weights and importances.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "report/figures/figures.hpp"
#include "text/format.hpp"
#include "text/number_formatting.hpp"
#include "text/phrases.hpp"
#include "text/strings.hpp"

namespace melon::core::reporting {
namespace {

constexpr size_t max_labeled_class_count = 18;
constexpr MarkerStyle marked_point_style{text_color, MarkerShape::open_circle, 5.5};
constexpr Stroke direction_stroke{text_color, 1.6};

// `group` is a class, or a bin of a numeric target.
Color get_group_color(const ModelFigureContext& context, size_t group) {
  if (!context.dataset.classes.empty()) return get_class_color(group);
  const auto bin_count =
      static_cast<double>(context.details.summary.decision_surface.point_groups.size());
  return get_gradient_color((static_cast<double>(group) + 0.5) / bin_count);
}

MarkerStyle get_group_marker(const ModelFigureContext& context, size_t group) {
  constexpr std::array shapes{MarkerShape::circle, MarkerShape::triangle, MarkerShape::square,
                              MarkerShape::diamond, MarkerShape::inverted_triangle};
  const DecisionSurface& surface = context.details.summary.decision_surface;
  if (surface.point_groups.size() == 1) return {gray, MarkerShape::circle, 2.5, 0.6};
  const MarkerShape shape =
      context.dataset.classes.empty() ? MarkerShape::circle : shapes[group % shapes.size()];
  const double radius = surface.total_point_count > 200 ? 2.3 : 3.3;
  return {get_group_color(context, group), shape,
          shape == MarkerShape::circle ? radius : 0.9 * radius};
}

ChartOptions make_surface_chart_options(const ModelFigureContext& context) {
  const DecisionSurface& surface = context.details.summary.decision_surface;
  ChartOptions options{.title = context.model.name,
                       .x = {surface.x_name, surface.bounds.at(0), surface.bounds.at(1)},
                       .y = {surface.y_name, surface.bounds.at(2), surface.bounds.at(3)},
                       .plot_height = 270,
                       .has_grid = surface.run_length_grid.empty()};
  if (surface.run_length_grid.empty() && !context.dataset.classes.empty()) {
    if (context.dataset.classes.size() <= max_labeled_class_count) {
      options.y = make_categorical_axis(surface.y_name, context.dataset.classes);
    }
  } else if (surface.point_groups.size() > 1 &&
             surface.point_groups.size() <= max_labeled_class_count) {
    for (size_t k = 0; k < surface.point_groups.size(); ++k) {
      options.legend.push_back({surface.point_groups[k].name, {}, get_group_marker(context, k)});
    }
  }
  if (!surface.marked_points.x.empty())
    options.legend.push_back({surface.marked_points.name, {}, marked_point_style});
  if (!surface.direction.empty()) options.legend.push_back({"direction", direction_stroke});
  return options;
}

void draw_regions(Chart& chart, const ModelFigureContext& context) {
  const DecisionSurface& surface = context.details.summary.decision_surface;
  const double tint_fraction = context.dataset.classes.empty() ? 0.55 : 0.22;
  std::vector<Color> pixels;
  for (size_t r = 0; r + 1 < surface.run_length_grid.size(); r += 2) {
    pixels.insert(pixels.end(), surface.run_length_grid[r + 1],
                  tint_color(get_group_color(context, surface.run_length_grid[r]), tint_fraction));
  }
  // Boundaries are drawn too, because pale colors are hard to distinguish.
  for (size_t i = 0; i + surface.grid_width < pixels.size(); ++i) {
    const bool is_last_in_row = (i + 1) % surface.grid_width == 0;
    if (pixels[i] != pixels[i + surface.grid_width] ||
        (!is_last_in_row && pixels[i] != pixels[i + 1])) {
      pixels[i] = tint_color(gray, 0.7);
    }
  }
  chart.get_canvas().draw_image(chart.to_pixels(surface.bounds[0], surface.bounds[2]),
                                chart.to_pixels(surface.bounds[1], surface.bounds[3]),
                                surface.grid_width, pixels);
}

// Draws an arrow through the center of the plot that extends 90% of the way to its edges.
void draw_direction(Chart& chart, const DecisionSurface& surface) {
  const double dx = surface.direction.at(0);
  const double dy = surface.direction.at(1);
  const double half_length =
      0.45 / std::max(std::abs(dx) / (surface.bounds[1] - surface.bounds[0]),
                      std::abs(dy) / (surface.bounds[3] - surface.bounds[2]));
  const double x = std::midpoint(surface.bounds[0], surface.bounds[1]);
  const double y = std::midpoint(surface.bounds[2], surface.bounds[3]);
  chart.get_canvas().draw_arrow(chart.to_pixels(x - half_length * dx, y - half_length * dy),
                                chart.to_pixels(x + half_length * dx, y + half_length * dy),
                                direction_stroke);
}

Chart make_bar_chart(const ModelFigureContext& context, const TopColumnValues& bars,
                     const std::string& title) {
  std::vector<double> bar_ends = bars.values.front();
  bar_ends.push_back(0);
  const auto bar_count = static_cast<double>(bars.column_names.size());
  Chart chart({.title = context.model.name,
               .x = make_linear_axis(title, bar_ends),
               .y = make_categorical_axis("", bars.column_names),
               .plot_height = std::min(bar_count * 36, std::max(230.0, bar_count * 17))});
  for (size_t j = 0; j < bars.column_names.size(); ++j) {
    const auto row = static_cast<double>(j);
    if (std::isnan(bar_ends.at(j))) continue;
    chart.get_canvas().fill_rectangle(chart.to_pixels(0, row - 0.32),
                                      chart.to_pixels(bar_ends[j], row + 0.32),
                                      context.get_color());
  }
  chart.draw_vertical_line(0, {gray});
  return chart;
}

Chart make_weight_heatmap(const ModelFigureContext& context, const TopColumnValues& weights) {
  std::vector<std::vector<HeatmapCell>> cells(weights.column_names.size());
  double max_magnitude = 0;
  for (const auto& values : weights.values) {
    for (const double value : values) max_magnitude = std::max(max_magnitude, std::abs(value));
  }
  for (const auto& values : weights.values) {
    for (size_t j = 0; j < cells.size(); ++j) {
      const double value = values.at(j);
      cells[j].push_back(
          {tint_color(value < 0 ? 0xB2182B : 0x2166AC, std::abs(value) / max_magnitude),
           std::isnan(value) ? "" : format_significant(value, 2)});
    }
  }
  return make_heatmap(context.model.name, make_categorical_axis("", weights.vector_names),
                      make_categorical_axis("", weights.column_names), cells);
}

std::string describe_column_limit(const TopColumnValues& values) {
  if (values.column_names.size() == values.total_column_count) return "";
  return format_text(" It shows the first {} of {}.", values.column_names.size(),
                     format_count(values.total_column_count, "column"));
}

}  // namespace

std::string describe_preprocessing(const ModelSummary& summary,
                                   const std::vector<std::string>& member_step_names) {
  constexpr size_t max_step_count = 5;
  std::vector<std::string> stages;
  if (!summary.step_names.empty())
    stages.push_back(format_list(summary.step_names, max_step_count));
  if (!member_step_names.empty())
    stages.push_back("the member's own " + format_list(member_step_names, max_step_count));
  return stages.empty() ? "" : ", on the columns after " + join_strings(stages, ", then ");
}

void add_decision_surface_figure(Figures& figures, const ModelFigureContext& context) {
  const DecisionSurface& surface = context.details.summary.decision_surface;
  if (surface.bounds.empty()) return;
  Chart chart(make_surface_chart_options(context));
  const bool has_regions = !surface.run_length_grid.empty();
  if (has_regions) draw_regions(chart, context);
  size_t plotted_point_count = 0;
  for (size_t k = 0; k < surface.point_groups.size(); ++k) {
    chart.draw_markers(surface.point_groups[k], get_group_marker(context, k));
    plotted_point_count += surface.point_groups[k].x.size();
  }
  chart.draw_markers(surface.marked_points, marked_point_style);
  chart.draw_line(surface.fitted_curve, {context.get_color(), 2});
  if (!surface.direction.empty()) draw_direction(chart, surface);
  const char* caption_prefix = context.dataset.classes.empty() ? "Predictions" : "Decision regions";
  figures.push_back(chart.get_canvas().to_figure(
      context.make_file_name(has_regions ? "regions" : "curve"),
      format_text("{} of {}, with {}its {}.", has_regions ? caption_prefix : "The fitted curve",
                  context.describe_fit(),
                  plotted_point_count < surface.total_point_count
                      ? format_text("{} of ", plotted_point_count)
                      : "",
                  format_count(surface.total_point_count, "training row"))));
}

void add_weights_figure(Figures& figures, const ModelFigureContext& context) {
  const ModelSummary& summary = context.details.summary;
  const TopColumnValues& weights = summary.weights;
  if (weights.column_names.empty() || weights.values.empty()) return;
  const std::string& name = weights.vector_names.at(0);
  std::string title = name;
  if (summary.weights_are_coefficients) title = name.empty() ? "weight" : "weight for " + name;
  Chart chart = weights.values.size() > 1 ? make_weight_heatmap(context, weights)
                                          : make_bar_chart(context, weights, title);
  std::string caption = format_text(
      "{} of {}{}.", summary.weights_are_coefficients ? "Weights" : "Parameters",
      context.describe_fit(), describe_preprocessing(summary, weights.member_step_names));
  if (!weights.member_step_names.empty()) {
    caption +=
        " Each member fits its own steps, so columns of the same name can differ between members. "
        "Columns are ordered by absolute value.";
  } else if (summary.weights_are_coefficients) {
    caption += " Columns are ordered by absolute weight times standard deviation.";
  }
  caption += describe_column_limit(weights);
  if (weights.values.size() < weights.total_vector_count) {
    caption += format_text(" Only {} of its {} weight vectors are shown.", weights.values.size(),
                           weights.total_vector_count);
  }
  figures.push_back(chart.get_canvas().to_figure(context.make_file_name("weights"), caption));
}

void add_importances_figure(Figures& figures, const ModelFigureContext& context) {
  const TopColumnValues& importances = context.details.summary.importances;
  if (importances.column_names.empty() || importances.values.empty()) return;
  figures.push_back(
      make_bar_chart(context, importances, "importance")
          .get_canvas()
          .to_figure(context.make_file_name("importances"),
                     format_text("Feature importances of {}{}.{}", context.describe_fit(),
                                 describe_preprocessing(context.details.summary, {}),
                                 describe_column_limit(importances))));
}

}  // namespace melon::core::reporting
