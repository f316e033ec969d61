#include "text/json_keys.hpp"

#include <cmath>
#include <vector>

namespace melon::core::reporting {

std::string dump_json(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

json parse_json(const std::string& text) {
  json root = json::parse(text);
  for (std::vector<json*> pending{&root}; !pending.empty();) {
    json& value = *pending.back();
    pending.pop_back();
    if (value.is_null()) value = NAN;
    if (!value.is_structured()) continue;
    for (json& child : value) pending.push_back(&child);
  }
  return root;
}

}  // namespace melon::core::reporting
