// Formats a ScoreTable as HTML, Markdown and LaTeX.

#include <algorithm>

#include "report/plot/colors.hpp"
#include "report/score_tables.hpp"
#include "text/escaping.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core::reporting {
namespace {

constexpr size_t max_cell_width = 36;

// Returns the column boundaries, from 1 to the column count, that split `table` into parts of at
// most `page_width` characters, including the label column.
std::vector<size_t> find_column_breaks(const ScoreTable& table, size_t page_width) {
  std::vector<size_t> widths(table.rows.front().size());
  for (const auto& row : table.rows) {
    for (size_t j = 0; j < widths.size(); ++j) {
      const size_t width = compute_display_width(row.at(j).text + row[j].footnote_symbols);
      widths[j] = std::max(widths[j], std::min(width, max_cell_width) + 2);
    }
  }
  std::vector<size_t> column_breaks{1};
  for (size_t j = 1, used_width = widths.front(); j < widths.size(); used_width += widths[j++]) {
    if (j == column_breaks.back() || used_width + widths[j] <= page_width) continue;
    column_breaks.push_back(j);
    used_width = widths.front();
  }
  column_breaks.push_back(widths.size());
  return column_breaks;
}

// Splits `table` into parts that each fit a page. Each repeats the header row and the label column.
std::vector<ScoreTable> paginate_table(const ScoreTable& table, size_t page_width,
                                       size_t rows_per_page) {
  std::vector<ScoreTable> parts;
  const std::vector<size_t> column_breaks = find_column_breaks(table, page_width);
  for (size_t c = 0; c + 1 < column_breaks.size(); ++c) {
    const auto slice_row = [&](const std::vector<ScoreTableCell>& row) {
      std::vector<ScoreTableCell> cells{row.front()};
      for (size_t j = column_breaks[c]; j < column_breaks[c + 1]; ++j) cells.push_back(row[j]);
      return cells;
    };
    for (size_t i = 1; i < table.rows.size(); ++i) {
      if ((i - 1) % rows_per_page == 0) {
        parts.push_back({table.title + (parts.empty() ? "" : " (continued)"),
                         {slice_row(table.rows.front())},
                         table.footnotes});
      }
      parts.back().rows.push_back(slice_row(table.rows[i]));
    }
  }
  return parts;
}

std::string format_html_row(const std::vector<ScoreTableCell>& row, bool is_header) {
  std::string text = "<tr>";
  for (const ScoreTableCell& cell : row) {
    const char* tag = is_header || &cell == &row.front() ? "th" : "td";
    std::string content =
        cell.is_best ? "<b>" + escape_html(cell.text) + "</b>" : escape_html(cell.text);
    if (cell.color_index) content.insert(0, format_swatch_html(*cell.color_index));
    if (!cell.footnote_symbols.empty()) content += "<sup>" + cell.footnote_symbols + "</sup>";
    text += format_text("<{0}>{1}</{0}>", tag, content);
  }
  return text + "</tr>\n";
}

std::string format_markdown_table(const ScoreTable& table) {
  std::string text = "\n## " + escape_markdown(table.title) + "\n\n";
  for (const auto& row : table.rows) {
    for (const ScoreTableCell& cell : row) {
      text += format_text("| {1}{0}{1}{2}{3} ", escape_markdown(cell.text),
                          cell.is_best ? "**" : "", cell.footnote_symbols.empty() ? "" : " ",
                          escape_markdown(cell.footnote_symbols));
    }
    text += "|\n";
    if (&row != &table.rows.front()) continue;
    text += "|:--|";
    for (size_t j = 1; j < row.size(); ++j) text += "--:|";
    text += '\n';
  }
  return table.footnotes.empty() ? text : text + '\n' + escape_markdown(table.footnotes) + '\n';
}

std::string format_latex_table(const ScoreTable& table) {
  std::string body;
  for (const auto& row : table.rows) {
    std::vector<std::string> cells;
    for (const ScoreTableCell& cell : row) {
      const std::string text = escape_latex(cell.text);
      cells.push_back((cell.is_best ? "\\textbf{" + text + "}" : text) +
                      escape_latex(cell.footnote_symbols));
    }
    body += "    " + join_strings(cells, " & ") + " \\\\\n";
    if (&row == &table.rows.front()) body += "    \\midrule\n";
  }
  return format_text(R"(
\begin{{table}}[htbp]
  \centering\footnotesize
  \setlength{{\tabcolsep}}{{4pt}}
  \caption{{{}. {}}}
  \smallskip
  \begin{{tabular}}{{l{}}}
    \toprule
{}    \bottomrule
  \end{{tabular}}
\end{{table}}
)",
                     escape_latex(table.title), escape_latex(table.footnotes),
                     std::string(table.rows.front().size() - 1, 'r'), body);
}

}  // namespace

std::string format_html_table(const ScoreTable& table) {
  // A table that fits in half the page width is placed beside the first figure.
  std::string text = find_column_breaks(table, 60).size() > 2 ? "<div class=\"wide\">" : "<div>";
  for (const ScoreTable& part : paginate_table(table, 125, table.rows.size())) {
    text += "<div class=\"scroll\"><table>\n<thead>" + format_html_row(part.rows.front(), true) +
            "</thead>\n<tbody>\n";
    for (size_t i = 1; i < part.rows.size(); ++i) text += format_html_row(part.rows[i], false);
    text += "</tbody></table></div>\n";
  }
  return text + "<p class=\"note\">" + escape_html(table.footnotes) + "</p></div>\n";
}

std::string format_markdown_summary(const ReportData& report_data) {
  std::string text = "# " + escape_markdown(report_data.name) + '\n';
  for (const ScoreTable& table : make_summary_tables(report_data))
    text += format_markdown_table(table);
  return text;
}

std::string format_latex_summary(const ReportData& report_data) {
  std::string text =
      "% Use with \\usepackage{booktabs} and \\input{summary}.\n"
      "% Chinese names need \\usepackage{ctex} too.\n";
  for (const ScoreTable& table : make_summary_tables(report_data)) {
    for (const ScoreTable& part : paginate_table(table, 84, 45)) text += format_latex_table(part);
  }
  return text;
}

}  // namespace melon::core::reporting
