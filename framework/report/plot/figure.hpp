// A figure as gnuplot or Graphviz source text.
#pragma once

#include <string>
#include <vector>

#include "system/files.hpp"

namespace melon::core::reporting {

enum class FigureFormat { svg, png, pdf };

struct Figure {
  enum class Language { gnuplot, dot };

  Language language = Language::gnuplot;
  std::string source = {};
  double width = 0;  // in pixels; unused by Graphviz
  double height = 0;
  // RGB bytes; `source` reads them from the file that the gnuplot variable `raster` names.
  std::string raster = {};

  std::string name = {};  // any characters; sanitized to make the file name
  std::string caption = {};
  std::string svg = {};  // set by render_figures()
};

// Renders `figures` to files in `directory` and sets their `svg`. If rendering fails, `svg` stays
// empty and the returned notice gives the reason.
std::vector<std::string> render_figures(const std::vector<Figure*>& figures,
                                        const fs::path& directory, FigureFormat format);

// Removes the files that render_figures() wrote, and then `directory` if it is empty.
void remove_figures(const fs::path& directory);

}  // namespace melon::core::reporting
