// report.html: a single file with no scripts and no external resources.
#pragma once

#include "report/sections.hpp"

namespace melon::core::reporting {

// Omits the figures that were not rendered, and the sections that are empty as a result.
std::string format_report_html(const ReportData& report_data,
                               const std::vector<ReportSection>& sections);

}  // namespace melon::core::reporting
