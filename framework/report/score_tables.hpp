// The score tables, and their output as HTML, Markdown and LaTeX.
#pragma once

#include <optional>

#include "results/report_data.hpp"

namespace melon::core::reporting {

struct ScoreTableCell {
  std::string text;
  bool is_best = false;
  std::string footnote_symbols = {};       // explained in ScoreTable::footnotes
  std::optional<size_t> color_index = {};  // set for a model name, which gets a color swatch
};

struct ScoreTable {
  std::string title;
  // The header row is first. Each row starts with its label.
  std::vector<std::vector<ScoreTableCell>> rows;
  std::string footnotes;
};

// For one dataset, returns one table with a row per model, best first, and a column per metric. For
// several, returns one table of datasets by models per metric.
std::vector<ScoreTable> make_summary_tables(const ReportData& report_data);

std::string format_html_table(const ScoreTable& table);
std::string format_markdown_summary(const ReportData& report_data);
std::string format_latex_summary(const ReportData& report_data);

}  // namespace melon::core::reporting
