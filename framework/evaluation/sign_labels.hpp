// The host implements sign_labels, because it changes the targets for scoring as well as for
// training.
#pragma once

#include "dataset/dataset.hpp"
#include "experiment/experiment.hpp"

namespace melon::core {

// Reduces `dataset` to two classes and sets its positive class. Throws InputError if `step` does
// not match the dataset's classes.
void apply_sign_labels(const SignLabelsSpec& step, const std::string& dataset_name,
                       Dataset& dataset);

}  // namespace melon::core
