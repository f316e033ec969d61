#include "report/plot/chart.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "inspection/padded_range.hpp"
#include "text/number_formatting.hpp"

namespace melon::core::reporting {
namespace {

using Ticks = std::vector<Chart::Tick>;

constexpr double margin = 8;
constexpr double line_height = 17;
constexpr double tick_font_size = 11;
constexpr double min_plot_width = 240;
constexpr double max_row_label_width = 200;  // in a heatmap
constexpr double max_column_label_width = 110;
constexpr double legend_symbol_width = 30;
constexpr size_t max_line_count = 12;

// Maps `value` to 0 at axis.low and 1 at axis.high.
double to_axis_fraction(const Axis& axis, double value) {
  if (axis.is_logarithmic) return std::log(value / axis.low) / std::log(axis.high / axis.low);
  return (value - axis.low) / (axis.high - axis.low);
}

Ticks make_category_ticks(const Axis& axis, double max_label_width) {
  Ticks ticks;
  for (const std::string& category : axis.categories) {
    ticks.push_back({static_cast<double>(ticks.size()),
                     truncate_to_width(category, max_label_width, tick_font_size)});
  }
  return ticks;
}

Ticks make_logarithmic_ticks(const Axis& axis, double max_interval_count) {
  const int step =
      static_cast<int>(std::ceil(std::log10(axis.high / axis.low) / max_interval_count));
  Ticks ticks;
  for (int exponent = static_cast<int>(std::ceil(std::log10(axis.low)));
       std::pow(10, exponent) <= axis.high; exponent += step) {
    ticks.push_back({std::pow(10, exponent), format_significant(std::pow(10, exponent))});
  }
  return ticks;
}

// The step is 1, 2 or 5 times a power of ten, and gives at most `max_interval_count` intervals.
Ticks make_numeric_ticks(const Axis& axis, double max_interval_count) {
  if (axis.is_logarithmic) return make_logarithmic_ticks(axis, max_interval_count);
  const double min_step =
      std::max((axis.high - axis.low) / max_interval_count, axis.has_integer_ticks ? 1.0 : 0.0);
  double step = std::pow(10, std::floor(std::log10(min_step)));
  for (const double factor : {2.0, 2.5, 2.0}) step *= step < min_step ? factor : 1;
  const int exponent = static_cast<int>(std::floor(std::log10(step) + 1e-9));
  const double magnitude = std::max(std::abs(axis.low), std::abs(axis.high));
  const int digit_count = static_cast<int>(std::floor(std::log10(magnitude))) - exponent + 1;
  Ticks ticks;
  for (int i = 0; i <= max_interval_count; ++i) {
    const double value = (std::ceil(axis.low / step) + i) * step;
    if (!(value <= axis.high)) break;
    const bool uses_fixed_point = exponent >= -5 && exponent < 7;
    ticks.push_back({value, uses_fixed_point ? format_fixed_point(value, std::max(0, -exponent))
                                             : format_significant(value, digit_count)});
  }
  return ticks;
}

double estimate_max_label_width(const Ticks& ticks) {
  double max_width = 0;
  for (const auto& tick : ticks)
    max_width = std::max(max_width, estimate_text_width(tick.label, tick_font_size));
  return max_width;
}

// Returns as many ticks as fit in `length` pixels without overlapping labels.
Ticks make_nonoverlapping_ticks(const Axis& axis, double length) {
  for (int max_interval_count = 7;; --max_interval_count) {
    Ticks ticks = make_numeric_ticks(axis, max_interval_count);
    if (max_interval_count == 1 ||
        estimate_max_label_width(ticks) + margin <= length / max_interval_count)
      return ticks;
  }
}

}  // namespace

Axis make_linear_axis(std::string title, std::span<const double> values) {
  const auto [low, high] = compute_padded_range(values);
  return {std::move(title), low, high};
}

Axis make_auto_scale_axis(std::string title, std::span<const double> values) {
  double low = missing_number;
  double high = missing_number;
  for (const double value : values) {
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  const bool is_logarithmic = low > 1e-100 && high >= 100 * low && high < 1e100;
  if (!is_logarithmic) return make_linear_axis(std::move(title), values);
  const double padding = std::pow(high / low, 0.04);
  return {std::move(title), low / padding, high * padding, true};
}

Axis make_categorical_axis(std::string title, std::vector<std::string> categories) {
  const double high = static_cast<double>(categories.size()) - 0.5;
  return {
      .title = std::move(title), .low = -0.5, .high = high, .categories = std::move(categories)};
}

Chart::Chart(ChartOptions options) : options_(std::move(options)) {
  compute_layout();
  canvas_.draw_text({margin, 14},
                    truncate_to_width(options_.title, options_.width - 2 * margin, 13),
                    {.font_size = 13});
  draw_axes();
  draw_legend();
}

void Chart::compute_layout() {
  const Axis& x = options_.x;
  const Axis& y = options_.y;
  y_ticks_ = y.categories.empty() ? make_numeric_ticks(y, 7)
                                  : make_category_ticks(y, options_.x.categories.empty()
                                                               ? options_.width - min_plot_width
                                                               : max_row_label_width);
  left_ = 2 * margin + (y.title.empty() ? 0 : line_height) + estimate_max_label_width(y_ticks_);
  right_ = options_.width - 2 * margin;
  top_ = 32;
  bottom_ = top_ + options_.plot_height;

  x_ticks_ = x.categories.empty() ? make_nonoverlapping_ticks(x, right_ - left_)
                                  : make_category_ticks(x, max_column_label_width);
  const double label_width = estimate_max_label_width(x_ticks_);
  has_vertical_labels_ =
      (label_width + 3) * static_cast<double>(x.categories.size()) > right_ - left_;
  if (x.categories.empty()) right_ = std::min(right_, options_.width - label_width / 2);
  x_title_y_ = bottom_ + (has_vertical_labels_ ? label_width : tick_font_size) + 20;

  // Legend entries flow from left to right and wrap at the figure width.
  Point next_position{margin, x_title_y_ + (x.title.empty() ? 0 : line_height + 4)};
  for (LegendEntry& entry : options_.legend) {
    entry.name = truncate_to_width(entry.name, options_.width - 2 * margin - legend_symbol_width,
                                   tick_font_size);
    const double width = legend_symbol_width + estimate_text_width(entry.name, tick_font_size);
    if (next_position.x + width > options_.width - margin)
      next_position = {margin, next_position.y + line_height};
    legend_positions_.push_back(next_position);
    next_position.x += width + margin;
  }
  canvas_ = Canvas(options_.width, next_position.y + (options_.legend.empty() ? -margin : 14));
}

void Chart::draw_axes() {
  for (const auto& [value, label] : y_ticks_) {
    const double y = to_pixels(options_.x.low, value).y;
    if (options_.has_grid) canvas_.draw_line({{left_, y}, {right_, y}}, {grid_color});
    canvas_.draw_text(
        {left_ - 6, y}, label,
        {TextAnchor::right, options_.y.categories.empty() ? gray : text_color, tick_font_size});
  }
  for (const auto& [value, label] : x_ticks_) {
    const double x = to_pixels(value, options_.y.low).x;
    if (options_.has_grid) canvas_.draw_line({{x, top_}, {x, bottom_}}, {grid_color});
    canvas_.draw_text(
        {x, bottom_ + (has_vertical_labels_ ? 6 : 12)}, label,
        {has_vertical_labels_ ? TextAnchor::right : TextAnchor::center,
         options_.x.categories.empty() ? gray : text_color, tick_font_size, has_vertical_labels_});
  }
  canvas_.draw_line({{left_, top_}, {left_, bottom_}, {right_, bottom_}}, {gray});
  canvas_.draw_text({(left_ + right_) / 2, x_title_y_},
                    truncate_to_width(options_.x.title, right_ - left_), {TextAnchor::center});
  canvas_.draw_text({margin + 5, (top_ + bottom_) / 2},
                    truncate_to_width(options_.y.title, bottom_ - top_ + 16),
                    {.anchor = TextAnchor::center, .is_vertical = true});
}

void Chart::draw_legend() {
  for (size_t i = 0; i < options_.legend.size(); ++i) {
    const LegendEntry& entry = options_.legend[i];
    const auto [x, y] = legend_positions_[i];
    if (entry.stroke) canvas_.draw_line({{x, y}, {x + legend_symbol_width - 5, y}}, *entry.stroke);
    if (entry.marker)
      canvas_.draw_marker({x + legend_symbol_width - (entry.stroke ? 17 : 10), y}, *entry.marker);
    canvas_.draw_text({x + legend_symbol_width, y}, entry.name, {.font_size = tick_font_size});
  }
}

Point Chart::to_pixels(double x, double y) const {
  const double y_fraction = options_.y.categories.empty() ? to_axis_fraction(options_.y, y)
                                                          : 1 - to_axis_fraction(options_.y, y);
  return {std::lerp(left_, right_, std::clamp(to_axis_fraction(options_.x, x), 0.0, 1.0)),
          std::lerp(bottom_, top_, std::clamp(y_fraction, 0.0, 1.0))};
}

void Chart::draw_line(const Series& series, const Stroke& stroke) {
  std::vector<Point> points;
  for (size_t i = 0; i < series.x.size(); ++i) {
    const Point point = to_pixels(series.x[i], series.y.at(i));
    if (std::isfinite(point.x + point.y)) points.push_back(point);
  }
  canvas_.draw_line(points, stroke);
  if (points.size() == 1) canvas_.draw_marker(points.front(), {stroke.color});
}

void Chart::draw_markers(const Series& series, const MarkerStyle& marker) {
  for (size_t i = 0; i < series.x.size(); ++i) {
    const Point point = to_pixels(series.x[i], series.y.at(i));
    if (std::isfinite(point.x + point.y)) canvas_.draw_marker(point, marker);
  }
}

void Chart::draw_vertical_line(double x, const Stroke& stroke) {
  canvas_.draw_line({to_pixels(x, options_.y.low), to_pixels(x, options_.y.high)}, stroke);
}

std::vector<LegendEntry> assign_line_styles(std::vector<LineSeries>& lines) {
  std::map<Color, size_t> line_count_by_color;
  std::vector<LineSeries> styled_lines;
  std::vector<LegendEntry> legend;
  for (LineSeries& line : lines) {
    line.stroke = {line.color, 1.8, line_count_by_color[line.color]++};
    if (line.stroke.dash_pattern >= dash_pattern_count || styled_lines.size() == max_line_count)
      continue;
    legend.push_back({line.series.name, line.stroke});
    styled_lines.push_back(std::move(line));
  }
  lines = std::move(styled_lines);
  return legend;
}

Chart make_heatmap(std::string title, Axis column_axis, Axis row_axis,
                   const std::vector<std::vector<HeatmapCell>>& cells) {
  double cell_width = 20;
  for (const auto& row : cells) {
    for (const HeatmapCell& cell : row) {
      cell_width = std::max(cell_width, estimate_text_width(cell.text, tick_font_size) + 5);
    }
  }
  const double labels_width =
      std::min(estimate_max_text_width(row_axis.categories, tick_font_size), max_row_label_width) +
      50;
  const double width =
      labels_width + cell_width * static_cast<double>(column_axis.categories.size());
  const auto row_count = static_cast<double>(row_axis.categories.size());
  Chart chart({.title = std::move(title),
               .x = std::move(column_axis),
               .y = std::move(row_axis),
               .width = std::max(440.0, width),
               .plot_height = std::clamp(row_count * 60, 90.0, std::max(230.0, row_count * 20)),
               .has_grid = false});
  std::vector<std::pair<Point, Point>> outlines;
  for (size_t i = 0; i < cells.size(); ++i) {
    for (size_t j = 0; j < cells[i].size(); ++j) {
      const HeatmapCell& cell = cells[i][j];
      const Point center{static_cast<double>(j), static_cast<double>(i)};
      const Point from = chart.to_pixels(center.x - 0.5, center.y - 0.5);
      const Point to = chart.to_pixels(center.x + 0.5, center.y + 0.5);
      if (cell.color != white) {
        chart.get_canvas().fill_rectangle({from.x + 1, from.y}, {to.x, to.y - 1}, cell.color);
      }
      if (cell.is_outlined) outlines.emplace_back(from, to);
      chart.get_canvas().draw_text(
          chart.to_pixels(center.x, center.y), cell.text,
          {TextAnchor::center, choose_text_color(cell.color), tick_font_size});
    }
  }
  for (const auto& [from, to] : outlines)
    chart.get_canvas().stroke_rectangle(from, to, {0x000000, 2.5});
  return chart;
}

}  // namespace melon::core::reporting
