#include "report/report.hpp"

#include "report/html_report.hpp"

namespace melon::core {

using namespace reporting;

std::vector<std::string> render_report(const fs::path& directory, FigureFormat format) {
  ReportData report_data = read_report_data(directory / report_data_file_name);
  write_file(directory / "summary.md", format_markdown_summary(report_data));
  write_file(directory / "summary.tex", format_latex_summary(report_data));

  std::vector<ReportSection> sections = build_sections(report_data);
  std::vector<Figure*> figures;
  for (ReportSection& section : sections) {
    for (Figure& figure : section.figures) figures.push_back(&figure);
  }
  std::vector<std::string> notices = render_figures(figures, directory / "figures", format);
  report_data.notices.insert_range(report_data.notices.begin(), notices);
  sections.push_back({.title = "Notices", .list_items = report_data.notices});
  sections.push_back({.title = "Failures", .list_items = report_data.failures});
  write_file(directory / "report.html", format_report_html(report_data, sections));
  return notices;
}

void replace_report_data(const fs::path& directory, const ReportData& report_data) {
  remove_report(directory);
  write_report_data(directory / report_data_file_name, report_data);
}

void remove_report(const fs::path& directory) {
  for (const char* name : {report_data_file_name, "report.html", "summary.md", "summary.tex"}) {
    fs::remove(directory / name);
  }
  remove_figures(directory / "figures");
}

}  // namespace melon::core
