// Assembles the sections of report.html. figures/figure_types.cpp decides which figures they have.
#pragma once

#include "report/figures/figures.hpp"
#include "report/score_tables.hpp"

namespace melon::core::reporting {

struct ReportSection {
  std::string title;
  int heading_level = 2;
  std::vector<std::string> paragraphs = {};
  std::vector<ScoreTable> tables = {};
  Figures figures = {};
  std::vector<std::string> list_items = {};
};

// Returns the sections that follow the key findings.
std::vector<ReportSection> build_sections(const ReportData& report_data);

}  // namespace melon::core::reporting
