#include "input/core/string_dictionary.hpp"

#include <xxhash.h>

#include <algorithm>

#include "input/core/cell_parsing.hpp"

namespace melon::core {
namespace {

// A token of up to 7 bytes is packed into its hash, so equal hashes imply equal text.
constexpr size_t max_packed_bytes = 7;

uint64_t hash_token(std::string_view token) {
  if (token.size() > max_packed_bytes) return XXH3_64bits(token.data(), token.size()) | 1ULL << 63U;
  uint64_t packed = 1;
  for (const char c : token) packed = packed << 8U | static_cast<unsigned char>(c);
  return packed;
}

}  // namespace

size_t StringDictionary::find_slot(std::string_view token, uint64_t hash) const {
  constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  for (size_t slot = ((hash ^ hash >> 29U) * golden_ratio) >> 32U;; ++slot) {
    slot &= slots_.size() - 1;
    if (slots_[slot] == 0) return slot;
    const size_t code = slots_[slot] - 1;
    if (entries_[code].hash == hash &&
        (token.size() <= max_packed_bytes || (*this)[code] == token)) {
      return slot;
    }
  }
}

void StringDictionary::grow() {
  slots_.assign(std::max<size_t>(32, 2 * slots_.size()), 0);
  for (uint32_t code = 0; code < size(); ++code) {
    slots_[find_slot((*this)[code], entries_[code].hash)] = code + 1;
  }
}

uint32_t StringDictionary::add(std::string_view token, size_t occurrence_count) {
  if (3 * size() >= slots_.size()) grow();
  const uint64_t hash = hash_token(token);
  uint32_t& slot = slots_[find_slot(token, hash)];
  if (slot == 0) {
    entries_.push_back({hash, text_.size(), static_cast<uint32_t>(token.size()), 0});
    text_ += token;
    slot = size();
  }
  entries_[slot - 1].occurrence_count += occurrence_count;
  return slot - 1;
}

std::optional<uint32_t> StringDictionary::find(std::string_view token) const {
  const uint32_t slot = slots_.empty() ? 0 : slots_[find_slot(token, hash_token(token))];
  return slot == 0 ? std::nullopt : std::optional(slot - 1);
}

CategoryEncoder::CategoryEncoder(const std::vector<std::string>& names) : names_(names) {
  for (uint32_t code = 0; code < names.size(); ++code) add_alias(names[code], code);
  for (uint32_t code = 0; code < names.size(); ++code)
    add_alias(canonicalize_label(names[code]), code);
}

void CategoryEncoder::add_alias(std::string_view alias, uint32_t code) {
  if (aliases_.add(alias) == codes_.size()) codes_.push_back(code);
}

std::optional<uint32_t> CategoryEncoder::find(std::string_view label) const {
  std::optional<uint32_t> alias = aliases_.find(label);
  if (!alias) alias = aliases_.find(canonicalize_label(label));
  return alias ? std::optional(codes_[*alias]) : std::nullopt;
}

uint32_t CategoryEncoder::add(std::string_view label) {
  if (const std::optional<uint32_t> code = find(label)) return *code;
  add_alias(canonicalize_label(label), names_.size());
  names_.emplace_back(label);
  return names_.size() - 1;
}

}  // namespace melon::core
