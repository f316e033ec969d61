// Dictionary encoding of the distinct strings in a column.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace melon::core {

// Assigns codes from 0 in order of first appearance.
class StringDictionary {
 public:
  // Adds `occurrence_count` occurrences of `token` and returns its code.
  uint32_t add(std::string_view token, size_t occurrence_count = 1);
  std::optional<uint32_t> find(std::string_view token) const;

  size_t size() const { return entries_.size(); }
  std::string_view operator[](size_t code) const {
    return {text_.data() + entries_[code].begin, entries_[code].size};
  }
  size_t get_count(size_t code) const { return entries_[code].occurrence_count; }

 private:
  struct Entry {
    uint64_t hash;
    size_t begin;
    uint32_t size;
    uint32_t occurrence_count;
  };
  size_t find_slot(std::string_view token, uint64_t hash) const;
  void grow();

  std::string text_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> slots_;  // open addressing: code + 1, or 0 for an empty slot
};

// Maps a column's categories to codes. Equal numbers, such as 1, 1.0 and +1, are one category.
class CategoryEncoder {
 public:
  CategoryEncoder() = default;
  // Each of `names` keeps its own code, even if two are the same number.
  explicit CategoryEncoder(const std::vector<std::string>& names);

  std::optional<uint32_t> find(std::string_view label) const;
  // Returns the code of `label`, assigning a new one if needed.
  uint32_t add(std::string_view label);
  std::vector<std::string> release_names() { return std::move(names_); }

 private:
  void add_alias(std::string_view alias, uint32_t code);

  std::vector<std::string> names_;
  StringDictionary aliases_;
  std::vector<uint32_t> codes_;  // indexed by alias code
};

}  // namespace melon::core
