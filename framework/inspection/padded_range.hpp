// The range of values that a figure shows.
#pragma once

#include <span>

namespace melon::core::reporting {

struct PaddedRange {
  double low = 0;
  double high = 1;
};

// Spans the finite `values`, with 4% padding at each end.
PaddedRange compute_padded_range(std::span<const double> values);

}  // namespace melon::core::reporting
