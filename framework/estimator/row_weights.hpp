// Class balancing and weighted resampling, which the host does for plugins.
#pragma once

#include <melon/context.hpp>
#include <vector>

#include "table/data_table.hpp"

namespace melon::core {

// Rescales the weights so that every class with rows has the same total. The overall total is
// unchanged.
std::vector<double> compute_balanced_weights(const Training& rows);

// Returns row indices repeated in proportion to `weights`, by systematic sampling. Small integer
// weights, such as bootstrap counts, are reproduced exactly.
std::vector<RowIndex> resample_by_weight(std::span<const double> weights, Random random);

}  // namespace melon::core
