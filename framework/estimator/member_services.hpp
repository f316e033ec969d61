// The melon_host services for wrapper plugins. abi.h documents them.
#pragma once

#include <melon/abi.h>

namespace melon::core {

melon_status fit_member(const melon_context* context, const melon_child* child,
                        const melon_training* training, uint64_t stream, melon_member** member,
                        melon_error* error);
melon_status predict_member(const melon_context* context, const melon_member* member,
                            const melon_table* table, const melon_prediction* prediction,
                            melon_error* error);
melon_status save_member(const melon_context* context, const melon_member* member, melon_sink* sink,
                         melon_error* error);
melon_status load_member(const melon_context* context, const melon_problem* problem,
                         const void* bytes, uint64_t count, melon_member** member,
                         melon_error* error);
melon_status describe_member(const melon_context* context, const melon_member* member,
                             melon_sink* sink, melon_error* error);
void destroy_member(melon_member* member);

}  // namespace melon::core
