/* A plugin extension: rejects invalid combinations of parameter values before the first fit. */
#ifndef MELON_EXTENSIONS_PARAMETER_VALIDATION_H
#define MELON_EXTENSIONS_PARAMETER_VALIDATION_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <melon/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MELON_PARAMETER_VALIDATION "parameter_validation/1"

/* Reports `message`, which gives the cause and the fix, at the position of the parameter named
 * `parameter_name` in the experiment file. Both strings are copied. */
typedef melon_status (*melon_parameter_error_receiver)(void* user, const char* parameter_name,
                                                       const char* message, melon_error* error);

typedef struct melon_parameter_validation {
  uint32_t size;
  /* Calls `reject` on this thread once per problem. `values` is as for fit, and each value is
   * already within its declared range. Called for every point of a tune or sweep grid. A host
   * before ABI 1.1 never calls it. */
  melon_status (*validate_parameters)(const melon_value* const* values,
                                      melon_parameter_error_receiver reject, void* user,
                                      melon_error* error);
} melon_parameter_validation;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
