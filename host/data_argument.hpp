// Parses the data file argument of `melon describe` and `melon init`.
#pragma once

#include "commands.hpp"
#include "input/core/dataset_spec.hpp"

namespace melon::host {

inline constexpr OptionSpec dataset_key_option{"set", "KEY=VALUE",
                                               "set a dataset key, such as target=price", true};

// Builds the spec from the first operand and the --set keys. Throws an InputError if they are
// invalid.
core::DatasetSpec parse_data_argument(const ParsedOptions& options);

}  // namespace melon::host
