// The `max_features` parameter of the trees and of bagging.
#pragma once

#include <melon/context.hpp>
#include <melon/parameters.hpp>

namespace melon::common {

// Converts `max_features` to a column count. Its choices must be "all|sqrt|log2|auto", in that
// order.
size_t resolve_max_features(Amount max_features, const Problem& problem);

}  // namespace melon::common
