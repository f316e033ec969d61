/* Aborts in melon_entry, before it returns a descriptor. */
#include <melon/abi.h>
#include <stdlib.h>

const melon_estimator* melon_entry(void) { abort(); }
