// Errors and notices about the combination of an experiment and one of its datasets.
#pragma once

#include "evaluation/dataset_evaluation.hpp"

namespace melon::core {

// Checks the target, the models and the metrics against the dataset's task type.
void check_dataset_compatibility(const DatasetEvaluation& evaluation, DiagnosticList& diagnostics);

// Checks that the dataset has the test or validation rows that the protocol requires.
void check_protocol(const DatasetEvaluation& evaluation, DiagnosticList& diagnostics);

std::vector<std::string> collect_evaluation_notices(const DatasetEvaluation& evaluation);

}  // namespace melon::core
