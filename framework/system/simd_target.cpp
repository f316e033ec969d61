#include "system/simd_target.hpp"

#include <hwy/targets.h>

#include "system/environment.hpp"
#include "text/strings.hpp"

namespace melon::core {

std::string select_simd_target() {
  static const std::string target_name = [] {
    // In Highway, a lower bit is a wider target.
    int64_t disabled_targets = HWY_DISABLED_TARGETS;
    const std::string requested_target = to_ascii_lower(get_environment_variable("MELON_CPU"));
    if (requested_target == "avx2") disabled_targets |= HWY_AVX2 - 1;
    if (requested_target == "portable") disabled_targets |= HWY_EMU128 - 1;
    hwy::DisableTargets(disabled_targets);
    const int64_t supported_targets = hwy::SupportedTargets();
    // SupportedTargets() resets the chosen target from the unmasked set, so update it again.
    hwy::GetChosenTarget().Update(supported_targets);
    return std::string(hwy::TargetName(supported_targets & -supported_targets));
  }();
  return target_name;
}

}  // namespace melon::core
