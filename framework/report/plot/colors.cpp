#include "report/plot/colors.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "text/format.hpp"

namespace melon::core::reporting {
namespace {

double get_channel(Color color, unsigned shift) { return (color >> shift) & 0xFFU; }

Color blend_colors(Color from, Color to, double fraction) {
  Color color = 0;
  for (const unsigned shift : {0U, 8U, 16U}) {
    const double value = std::lerp(get_channel(from, shift), get_channel(to, shift), fraction);
    color |= static_cast<Color>(std::lround(value)) << shift;
  }
  return color;
}

}  // namespace

Color get_model_color(size_t index) {
  // The palette's yellow is darkened, so that a thin line is visible on white.
  constexpr std::array<Color, 8> palette{0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7,
                                         0xE69F00, 0x56B4E9, 0x333333, 0xC9BC1F};
  return palette[index % palette.size()];
}

Color get_class_color(size_t index) {
  constexpr std::array<Color, 9> palette{0x332288, 0xCC6677, 0x117733, 0xDDCC77, 0x88CCEE,
                                         0x882255, 0x44AA99, 0x999933, 0xAA4499};
  return palette[index % palette.size()];
}

Color get_gradient_color(double fraction) {
  constexpr Color middle = 0x41B6C4;
  return fraction < 0.5 ? blend_colors(0xFFF3B0, middle, 2 * fraction)
                        : blend_colors(middle, 0x253494, 2 * fraction - 1);
}

Color tint_color(Color color, double fraction) {
  return blend_colors(white, color, std::isnan(fraction) ? 0 : std::clamp(fraction, 0.0, 1.0));
}

Color choose_text_color(Color background) {
  const double luma = 0.3 * get_channel(background, 16) + 0.59 * get_channel(background, 8) +
                      0.11 * get_channel(background, 0);
  return luma > 135 ? text_color : white;
}

std::string format_hex_color(Color color) { return format_text("#{:06x}", color); }

std::string format_swatch_html(size_t index) {
  return "<i style=\"color:" + format_hex_color(get_model_color(index)) + "\"></i>";
}

}  // namespace melon::core::reporting
