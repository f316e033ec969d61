// Converts a struct to and from JSON through an explicit table of keys, so that renaming a member
// cannot change a stored format.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <tuple>

namespace melon::core::reporting {

using nlohmann::json;

template <class Struct, class Member>
struct JsonKey {
  const char* name;
  Member Struct::* member;
};

// Specialize it with a tuple of JsonKey.
template <class Struct>
inline constexpr std::tuple<> json_keys;

template <class Struct>
concept HasJsonKeys = std::tuple_size_v<decltype(json_keys<Struct>)> > 0;

template <HasJsonKeys Struct>
void to_json(json& object, const Struct& value) {
  std::apply([&](const auto&... keys) { ((object[keys.name] = value.*keys.member), ...); },
             json_keys<Struct>);
}

// A member whose key is absent keeps its default.
template <HasJsonKeys Struct>
void from_json(const json& object, Struct& value) {
  std::apply(
      [&](const auto&... keys) {
        ((value.*keys.member = object.value(keys.name, value.*keys.member)), ...);
      },
      json_keys<Struct>);
}

// JSON has no NaN: it is written as null, and null is read as NaN.
std::string dump_json(const json& value);
json parse_json(const std::string& text);

}  // namespace melon::core::reporting
