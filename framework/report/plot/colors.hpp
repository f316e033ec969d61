// Colorblind-safe palettes.
#pragma once

#include <cstdint>
#include <string>

namespace melon::core::reporting {

using Color = uint32_t;  // 0xRRGGBB

inline constexpr Color text_color = 0x1F2933;
inline constexpr Color gray = 0x66717E;
inline constexpr Color grid_color = 0xE4E7EB;
inline constexpr Color white = 0xFFFFFF;

// The Okabe-Ito palette, indexed by model family. Colors repeat, so figures also label each model.
Color get_model_color(size_t index);
// Paul Tol's muted palette, so that class colors are not confused with model colors.
Color get_class_color(size_t index);
// From light at `fraction` 0 to dark at 1.
Color get_gradient_color(double fraction);

// Blends from white at `fraction` 0 to `color` at 1.
Color tint_color(Color color, double fraction);
// Returns text_color or white, whichever is readable on `background`.
Color choose_text_color(Color background);

std::string format_hex_color(Color color);
// Returns the HTML for a dot in get_model_color(index).
std::string format_swatch_html(size_t index);

}  // namespace melon::core::reporting
