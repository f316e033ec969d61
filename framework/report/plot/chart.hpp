// A canvas with a title, two axes and a legend, laid out so that no two labels overlap.
#pragma once

#include <optional>
#include <span>

#include "inspection/model_summary.hpp"
#include "report/plot/canvas.hpp"

namespace melon::core::reporting {

struct Axis {
  std::string title = {};
  double low = 0;
  double high = 1;
  bool is_logarithmic = false;
  bool has_integer_ticks = false;
  std::vector<std::string> categories = {};  // if not empty, the tick labels at 0, 1, ...
};

// Spans the finite `values`, with 4% padding at each end.
Axis make_linear_axis(std::string title, std::span<const double> values);
// Logarithmic if `values` are positive and span at least two orders of magnitude, otherwise linear.
Axis make_auto_scale_axis(std::string title, std::span<const double> values);
// As a y axis, it has the first category at the top.
Axis make_categorical_axis(std::string title, std::vector<std::string> categories);

struct LegendEntry {
  std::string name;
  std::optional<Stroke> stroke = {};
  std::optional<MarkerStyle> marker = {};
};

struct ChartOptions {
  std::string title;
  Axis x;
  Axis y;
  std::vector<LegendEntry> legend = {};
  double width = 440;        // of the whole figure
  double plot_height = 230;  // of the plot area only
  bool has_grid = true;
};

class Chart {
 public:
  explicit Chart(ChartOptions options);

  Canvas& get_canvas() { return canvas_; }
  Point to_pixels(double x, double y) const;
  // These skip points that are not finite.
  void draw_line(const Series& series, const Stroke& stroke);
  void draw_markers(const Series& series, const MarkerStyle& marker);
  void draw_vertical_line(double x, const Stroke& stroke);

  struct Tick {
    double value = 0;
    std::string label;
  };

 private:
  void compute_layout();
  void draw_axes();
  void draw_legend();

  ChartOptions options_;
  std::vector<Tick> x_ticks_;
  std::vector<Tick> y_ticks_;
  bool has_vertical_labels_ = false;
  std::vector<Point> legend_positions_;
  double left_ = 0;
  double right_ = 0;
  double top_ = 0;
  double bottom_ = 0;
  double x_title_y_ = 0;  // vertical position of the x axis title
  Canvas canvas_{0, 0};
};

struct LineSeries {
  Series series;
  Color color = text_color;
  Stroke stroke = {};  // set by assign_line_styles()
};

// Gives each line a unique stroke and returns the legend. Removes the lines for which no dash
// pattern is left, and those beyond the maximum line count.
std::vector<LegendEntry> assign_line_styles(std::vector<LineSeries>& lines);

struct HeatmapCell {
  Color color = white;
  std::string text = {};
  bool is_outlined = false;
};

// `cells` is indexed [row][column]. Both axes must be categorical.
Chart make_heatmap(std::string title, Axis column_axis, Axis row_axis,
                   const std::vector<std::vector<HeatmapCell>>& cells);

}  // namespace melon::core::reporting
