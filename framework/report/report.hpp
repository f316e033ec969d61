// The report. A run writes its contents to report.json, and the report is rendered from that file
// alone, so it can be rendered again without the data, the plugins or the task store.
#pragma once

#include <string>
#include <vector>

#include "report/plot/figure.hpp"
#include "results/report_data.hpp"

namespace melon::core {

using reporting::FigureFormat;

// Replaces the report in `directory` with a report.json that has not been rendered yet.
void replace_report_data(const fs::path& directory, const reporting::ReportData& report_data);

// Writes report.html, figures/, summary.md and summary.tex from the report.json in `directory`.
// Returns notices, such as that gnuplot is not installed.
std::vector<std::string> render_report(const fs::path& directory, FigureFormat format);

// Removes report.json and the output of render_report(), so that a run without a report leaves no
// stale one.
void remove_report(const fs::path& directory);

}  // namespace melon::core
