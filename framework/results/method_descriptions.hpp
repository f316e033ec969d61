// Text descriptions of the pipelines, for the Methods section.
#pragma once

#include <string>

#include "evaluation/dataset_evaluation.hpp"

namespace melon::core::reporting {

// Returns, for example, "zscore → svm (C tuned over 1 and 10; kernel = rbf; …)". Includes the
// automatically inserted steps.
std::string describe_pipeline(const DatasetEvaluation& evaluation, size_t model_index);

}  // namespace melon::core::reporting
