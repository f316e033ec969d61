// Findings for one dataset, and the helpers shared with the findings across datasets.
#pragma once

#include "report/findings.hpp"

namespace melon::core::reporting {

std::vector<Finding> make_dataset_findings(const ReportData& report_data,
                                           const DatasetReportData& dataset);

using ModelIndices = std::vector<size_t>;

inline constexpr size_t max_listed_name_count = 4;
// Returns, for example, "svm, knn and lda".
std::string format_model_names(const ReportData& report_data, const ModelIndices& models);

// `not_significant` holds the models that do not differ significantly from the best model.
Finding make_significance_finding(const ReportData& report_data,
                                  const ModelIndices& significantly_worse,
                                  const ModelIndices& not_significant,
                                  const std::string& test_description);

bool is_score_optimistic(const DatasetReportData& dataset, size_t model_index);
void add_optimism_warning(Finding& finding);

}  // namespace melon::core::reporting
