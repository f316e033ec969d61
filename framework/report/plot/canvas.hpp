// Drawing with gnuplot, in pixel coordinates from the top left corner. melon computes the layout
// itself, because gnuplot neither measures labels nor prevents them from overlapping.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/plot/colors.hpp"
#include "report/plot/figure.hpp"

namespace melon::core::reporting {

struct Point {
  double x = 0;
  double y = 0;
};

enum class TextAnchor { left, center, right };

struct TextStyle {
  TextAnchor anchor = TextAnchor::left;
  Color color = text_color;
  double font_size = 12;
  bool is_vertical = false;  // rotated by 90 degrees counterclockwise
};

struct Stroke {
  Color color = text_color;
  double width = 1;
  size_t dash_pattern = 0;  // 0 is solid
};
inline constexpr size_t dash_pattern_count = 5;

enum class MarkerShape {
  circle = 7,
  triangle = 9,
  square = 5,
  diamond = 13,
  inverted_triangle = 11,
  open_circle = 6
};

struct MarkerStyle {
  Color color = text_color;
  MarkerShape shape = MarkerShape::circle;
  double radius = 3;
  double opacity = 1;
};

// Shapes are painted in call order. Text is painted over all shapes.
class Canvas {
 public:
  Canvas(double width, double height);

  // `position.y` is the vertical center of the text.
  void draw_text(Point position, std::string_view text, const TextStyle& style = {});
  void draw_line(const std::vector<Point>& points, const Stroke& stroke);
  void draw_arrow(Point from, Point to, const Stroke& stroke);
  void draw_marker(Point position, const MarkerStyle& style);
  void fill_rectangle(Point corner, Point opposite_corner, Color color);
  void stroke_rectangle(Point corner, Point opposite_corner, const Stroke& stroke);
  // `pixels` is row-major from the bottom row. The two points are the centers of the corner pixels.
  // A canvas holds at most one image.
  void draw_image(Point bottom_left, Point top_right, size_t width,
                  const std::vector<Color>& pixels);

  Figure to_figure(std::string name, std::string caption) const;

 private:
  void add_plot_data(const std::string& style, const std::string& data);

  double width_;
  double height_;
  std::string labels_;
  std::vector<std::string> plot_elements_;
  std::string data_;
  bool is_data_block_open_ = false;
  std::string raster_;
};

// Returns pixels. The estimate is for DejaVu Sans, the widest of the common fonts.
double estimate_text_width(std::string_view text, double font_size = 12);
double estimate_max_text_width(const std::vector<std::string>& texts, double font_size = 12);
// Elides the middle of `text` until it is at most `max_width` pixels wide.
std::string truncate_to_width(std::string_view text, double max_width, double font_size = 12);

}  // namespace melon::core::reporting
