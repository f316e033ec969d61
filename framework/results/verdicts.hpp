// Formats model comparisons as sentences.
#pragma once

#include "results/comparison.hpp"

namespace melon::core {

// Returns sentences about the first tested metric: per dataset, then across datasets.
std::vector<std::string> format_verdicts(const ExperimentPlan& plan, const AllScores& scores,
                                         const Comparisons& comparisons);

}  // namespace melon::core
