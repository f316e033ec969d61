// The choice of the positive class of a binary target.
#pragma once

#include "dataset/dataset.hpp"

namespace melon::core {

// Sets dataset.positive_class. Adds a notice if it defaults to the minority class. Throws an
// InputError.
void resolve_positive_class(const std::optional<LocatedString>& requested_class, Dataset& dataset);

}  // namespace melon::core
