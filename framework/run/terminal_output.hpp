// Formats a run's terminal output. Each function returns complete lines or an empty string.
#pragma once

#include <string>

#include "run/storage/run_results.hpp"

namespace melon::core {

// The task and fit counts, and how many of them are still pending.
std::string format_workload(const ExperimentPlan& plan, const Workload& workload);
// The notices about decisions made while reading the data.
std::string format_data_notices(const ExperimentPlan& plan);

// A score table for each dataset, and which differences are statistically significant.
std::string format_run_summary(const ExperimentPlan& plan, const RunResults& results);
// The notices from the models and the report.
std::string format_result_notices(const ExperimentPlan& plan, const RunResults& results);

// One line for each distinct failure cause of the model at `model_index`.
std::string format_failures(const DatasetEvaluation& evaluation, size_t model_index,
                            const std::vector<TaskFailure>& failures);

}  // namespace melon::core
