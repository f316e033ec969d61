// The key findings at the top of the report: the best model, the significance of its lead, and the
// explanation.
#pragma once

#include "results/report_data.hpp"

namespace melon::core::reporting {

struct Finding {
  std::string question;
  std::string headline = {};
  std::vector<std::string> sentences = {};
};

std::vector<Finding> make_findings(const ReportData& report_data);

}  // namespace melon::core::reporting
