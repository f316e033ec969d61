#include "report/plot/canvas.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "text/escaping.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"
#include "text/truncation.hpp"

namespace melon::core::reporting {
namespace {

// gnuplot executes backquoted commands and expands macros before it parses a string, and misparses
// a doubled quote at the start of one. So every ASCII character except a letter is written as an
// octal escape.
std::string quote_gnuplot_string(std::string_view text) {
  std::string quoted = "\"";
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool is_letter = (byte | 0x20U) >= 'a' && (byte | 0x20U) <= 'z';
    quoted += is_letter || byte > 127 ? std::string(1, text[i]) : format_text("\\{:03o}", byte);
    // The SVG terminal would output these as markup, so a zero-width space is inserted into them.
    for (const std::string_view markup : {"&#", "\\U", "]]>"}) {
      if (text.substr(i).starts_with(markup)) quoted += "\u200B";
    }
  }
  return quoted + '"';
}

std::string format_stroke_style(const Stroke& stroke) {
  constexpr std::array<const char*, dash_pattern_count> patterns{"solid", "(8,5)", "(3,4)",
                                                                 "(12,4,3,4)", "(20,6)"};
  return format_text("linecolor rgb '{}' linewidth {} dashtype {}", format_hex_color(stroke.color),
                     stroke.width, patterns.at(stroke.dash_pattern));
}

std::string format_data_row(Point point) {
  return format_text("{:.1f} {:.1f}\n", point.x, point.y);
}

}  // namespace

Canvas::Canvas(double width, double height)
    : width_(std::ceil(width)), height_(std::ceil(height)) {}

void Canvas::draw_text(Point position, std::string_view text, const TextStyle& style) {
  if (text.empty()) return;
  constexpr std::array anchors{"left", "center", "right"};
  labels_ += format_text(
      "set label {} at {:.1f},{:.1f} {} {} font ',{}' textcolor rgb '{}' front\n",
      quote_gnuplot_string(to_single_line(text)), position.x, position.y,
      anchors.at(std::to_underlying(style.anchor)), style.is_vertical ? "rotate by 90" : "norotate",
      style.font_size, format_hex_color(style.color));
}

// Consecutive calls with the same `style` share one plot element.
void Canvas::add_plot_data(const std::string& style, const std::string& data) {
  const std::string plot_element = "'-' " + style;
  if (plot_elements_.empty() || plot_elements_.back() != plot_element) {
    if (is_data_block_open_) data_ += "e\n";
    plot_elements_.push_back(plot_element);
  }
  data_ += data;
  is_data_block_open_ = true;
}

void Canvas::draw_line(const std::vector<Point>& points, const Stroke& stroke) {
  if (points.size() < 2) return;
  std::string data;
  for (const Point point : points) data += format_data_row(point);
  add_plot_data("with lines " + format_stroke_style(stroke), data + '\n');
}

void Canvas::draw_arrow(Point from, Point to, const Stroke& stroke) {
  add_plot_data(
      "with vectors head filled size screen 0.03,18 fixed " + format_stroke_style(stroke),
      format_text("{:.1f} {:.1f} {:.1f} {:.1f}\n", from.x, from.y, to.x - from.x, to.y - from.y));
}

void Canvas::draw_marker(Point position, const MarkerStyle& style) {
  constexpr double unit_radius = 4.5;
  add_plot_data(
      format_text("with points pointtype {} pointsize {:.2f} linecolor rgb '#{:02x}{:06x}'",
                  std::to_underlying(style.shape), style.radius / unit_radius,
                  std::lround(255 * (1 - style.opacity)), style.color),
      format_data_row(position));
}

void Canvas::fill_rectangle(Point corner, Point opposite_corner, Color color) {
  add_plot_data(
      "using 1:3:1:2:3:4:5 with boxxyerror fillstyle solid noborder linecolor rgb variable",
      format_text("{:.1f} {:.1f} {:.1f} {:.1f} {}\n", corner.x, opposite_corner.x, corner.y,
                  opposite_corner.y, color));
}

void Canvas::stroke_rectangle(Point corner, Point opposite_corner, const Stroke& stroke) {
  draw_line({corner,
             {opposite_corner.x, corner.y},
             opposite_corner,
             {corner.x, opposite_corner.y},
             corner},
            stroke);
}

void Canvas::draw_image(Point bottom_left, Point top_right, size_t width,
                        const std::vector<Color>& pixels) {
  const size_t height = pixels.size() / width;
  for (size_t i = height; i-- > 0;) {
    for (size_t j = 0; j < width; ++j) {
      for (const unsigned shift : {16U, 8U, 0U}) {
        raster_ += static_cast<char>(pixels[i * width + j] >> shift);
      }
    }
  }
  plot_elements_.push_back(format_text(
      "raster binary array=({},{}) format='%uchar' origin=({},{}) dx={} dy={} with rgbimage", width,
      height, bottom_left.x, top_right.y,
      (top_right.x - bottom_left.x) / static_cast<double>(width - 1),
      (bottom_left.y - top_right.y) / static_cast<double>(height - 1)));
}

Figure Canvas::to_figure(std::string name, std::string caption) const {
  return {.source = format_text("reset\nunset key\nunset border\nunset tics\nset margins 0,0,0,0\n"
                                "set xrange [0:{}]\nset yrange [{}:0]\n{}plot {}\n{}e\n",
                                width_, height_, labels_, join_strings(plot_elements_), data_),
          .width = width_,
          .height = height_,
          .raster = raster_,
          .name = std::move(name),
          .caption = std::move(caption)};
}

double estimate_text_width(std::string_view text, double font_size) {
  double width_in_ems = 0.63 * static_cast<double>(compute_display_width(to_single_line(text)));
  for (const char c : text) {
    if (std::string_view(" .,:;'|!ijlftr()[]-/").contains(c)) width_in_ems -= 0.24;
    if (std::string_view("mwMW@%#=<>+&").contains(c)) width_in_ems += 0.3;
    if (c >= 'A' && c <= 'Z') width_in_ems += 0.1;
  }
  return width_in_ems * font_size;
}

double estimate_max_text_width(const std::vector<std::string>& texts, double font_size) {
  double max_width = 0;
  for (const std::string& text : texts)
    max_width = std::max(max_width, estimate_text_width(text, font_size));
  return max_width;
}

std::string truncate_to_width(std::string_view text, double max_width, double font_size) {
  return truncate_to_size(text, max_width, EllipsisPosition::middle, [&](std::string_view part) {
    return estimate_text_width(part, font_size);
  });
}

}  // namespace melon::core::reporting
