// Prefix parsing helpers: each removes what it matches from the front of `text`.
#pragma once

#include <algorithm>
#include <string_view>

namespace melon::core {

inline bool consume_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

template <class Range>
bool consume_any_prefix(std::string_view& text, const Range& prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return consume_prefix(text, prefix); });
}

inline std::string_view consume_while(std::string_view& text, bool (*predicate)(char)) {
  const std::string_view consumed(text.begin(), std::ranges::find_if_not(text, predicate));
  text.remove_prefix(consumed.size());
  return consumed;
}

}  // namespace melon::core
