/* Built for an ABI version that does not exist yet. */
#include <melon/abi.h>

const melon_estimator* melon_entry(void) {
  static const melon_estimator descriptor = {.size = sizeof descriptor,
                                             .abi_major = MELON_ABI_MAJOR + 1};
  return &descriptor;
}
