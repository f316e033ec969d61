// Checks that results depend only on the data and the seed, not on earlier fits, the thread count,
// the other rows of a batch, or serialization.
#pragma once

#include "authoring/conformance_checks.hpp"

namespace melon::core {

std::vector<ConformanceCheck> list_determinism_checks();

// Throws a ConformanceError if `model` differs after save and load.
void check_round_trip(const CheckConfiguration& configuration, const Model& model);

}  // namespace melon::core
