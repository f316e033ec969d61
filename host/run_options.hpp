// The options that `run` and `submit` share.
#pragma once

#include "commands.hpp"
#include "run/run.hpp"

namespace melon::host {

inline constexpr OptionSpec quiet_option{"quiet,q", nullptr, "print only results and errors"};

// Returns the shared options followed by `extra_options`.
std::vector<OptionSpec> make_run_option_specs(std::initializer_list<OptionSpec> extra_options);

// An option that the command does not define keeps its default.
core::RunOptions parse_run_options(const ParsedOptions& options);

}  // namespace melon::host
