// The cereal archives that save and load model state as little-endian bytes. Sizes are validated on
// load, so corrupt state is rejected before it causes an allocation.
#pragma once

#include <bit>
#include <cereal/cereal.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <cstring>
#include <melon/status.hpp>
#include <string>
#include <string_view>

namespace melon {

static_assert(std::endian::native == std::endian::little && sizeof(size_t) == 8);

// Validates loaded state: throws an Error if `condition` is false.
inline void require_intact(bool condition) {
  if (!condition) throw Error("the saved state is damaged; fit the model again");
}

class SaveArchive : public cereal::OutputArchive<SaveArchive, cereal::AllowEmptyClassElision> {
 public:
  explicit SaveArchive(const melon_context* context = nullptr, uint32_t version = 0)
      : OutputArchive(this), context_(context), version_(version) {}

  void write(const void* data, size_t count) {
    if (count > 0) bytes_.append(static_cast<const char*>(data), count);
  }
  std::string& bytes() { return bytes_; }
  const melon_context* context() const { return context_; }
  uint32_t state_version() const { return version_; }

 private:
  std::string bytes_;
  const melon_context* context_;
  uint32_t version_;
};

class LoadArchive : public cereal::InputArchive<LoadArchive, cereal::AllowEmptyClassElision> {
 public:
  explicit LoadArchive(std::string_view bytes, const melon_context* context = nullptr,
                       uint32_t version = 0)
      : InputArchive(this), remaining_(bytes), context_(context), version_(version) {}

  std::string_view take(size_t count) {
    require_intact(count <= remaining_.size());
    const std::string_view bytes = remaining_.substr(0, count);
    remaining_.remove_prefix(count);
    return bytes;
  }
  void read(void* data, size_t count) {
    if (count > 0) std::memcpy(data, take(count).data(), count);
  }
  size_t bytes_left() const { return remaining_.size(); }
  const melon_context* context() const { return context_; }
  // The plugin's state_version when the state was saved.
  uint32_t state_version() const { return version_; }

 private:
  std::string_view remaining_;
  const melon_context* context_;
  uint32_t version_;
};

template <class T>
std::enable_if_t<std::is_arithmetic_v<T>> save(SaveArchive& archive, const T& number) {
  archive.write(&number, sizeof number);
}

template <class T>
std::enable_if_t<std::is_arithmetic_v<T>> load(LoadArchive& archive, T& number) {
  if constexpr (std::is_same_v<T, bool>) {
    number = archive.take(1)[0] != 0;
  } else {
    archive.read(&number, sizeof number);
  }
}

template <class T>
void save(SaveArchive& archive, const cereal::BinaryData<T>& block) {
  archive.write(block.data, block.size);
}

template <class T>
void load(LoadArchive& archive, cereal::BinaryData<T>& block) {
  archive.read(block.data, block.size);
}

template <class T>
void save(SaveArchive& archive, const cereal::SizeTag<T>& tag) {
  archive(tag.size);
}

template <class T>
void load(LoadArchive& archive, cereal::SizeTag<T>& tag) {
  archive(tag.size);
  require_intact(tag.size <= archive.bytes_left());  // each element takes at least one byte
}

template <class Archive, class T>
CEREAL_ARCHIVE_RESTRICT(LoadArchive, SaveArchive)
serialize(Archive& archive, cereal::NameValuePair<T>& pair) {
  archive(pair.value);
}

namespace detail {

// A sink that appends to a string.
struct StringSink : melon_sink {
  StringSink() : melon_sink{sizeof(melon_sink), append_bytes, 0} {}
  std::string text;

 private:
  static melon_status append_bytes(melon_sink* sink, const void* bytes, uint64_t count,
                                   melon_error* error) {
    return catch_as_status(error, [&] {
      if (count > 0)
        static_cast<StringSink*>(sink)->text.append(static_cast<const char*>(bytes), count);
    });
  }
};

inline void write_to_sink(melon_sink* sink, std::string_view bytes) {
  call_checked(sink->write, sink, bytes.data(), bytes.size());
}

}  // namespace detail
}  // namespace melon

CEREAL_SETUP_ARCHIVE_TRAITS(melon::LoadArchive, melon::SaveArchive)
