#pragma once

#include <string>

namespace melon::core {

// Selects the Highway target for plugins on the first call, and returns its name: "AVX3", "AVX2",
// ... Setting MELON_CPU to "avx2" or "portable" disables the wider targets.
std::string select_simd_target();

}  // namespace melon::core
