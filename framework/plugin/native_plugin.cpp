#include "plugin/native_plugin.hpp"

#include <elf.h>

#include <boost/dll/shared_library.hpp>
#include <cstring>
#include <melon/status.hpp>
#include <mutex>

namespace melon::core {
namespace {

// Rejects a truncated library, because dlopen raises SIGBUS if a segment extends past the end of
// the file.
void validate_elf_file(std::string_view library) {
  Elf64_Ehdr header{};
  if (!library.starts_with(ELFMAG)) throw Error("it is not a shared library; rebuild it");
  bool is_complete = library.size() >= sizeof header;
  if (is_complete) {
    std::memcpy(&header, library.data(), sizeof header);
    // The linker writes the section table last.
    is_complete = header.e_shoff + uint64_t{header.e_shnum} * header.e_shentsize <= library.size();
  }
  if (!is_complete) throw Error("the file is truncated; rebuild it or copy it again");
}

class NativePlugin : public Plugin {
 public:
  explicit NativePlugin(const fs::path& library_path) {
    const std::string bytes = read_file(library_path);
    validate_elf_file(bytes);
    hash = Hash::from_bytes(bytes);
    // Never unloaded, because thread-local destructors may still run code in the libraries.
    static auto& libraries = *new std::vector<boost::dll::shared_library>;
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    const auto& library = libraries.emplace_back(
        library_path, boost::dll::load_mode::rtld_now | boost::dll::load_mode::rtld_local);
    if (!library.has("melon_entry")) {
      throw Error("it does not export melon_entry; end its source with MELON_EXPORT(YourClass)");
    }
    read_descriptor(library.get<const melon_estimator*()>("melon_entry")());
  }

  melon_capabilities get_capabilities(const melon_value* const* values) const override {
    return abi.capabilities(values);
  }

  melon_status fit(const melon_context* context, const melon_value* const* values,
                   const melon_training* training, melon_model** model,
                   melon_error* error) const override {
    return abi.fit(context, values, training, model, error);
  }

  melon_status load(const melon_context* context, const melon_problem* problem,
                    uint32_t state_version, const void* bytes, uint64_t byte_count,
                    melon_model** model, melon_error* error) const override {
    return abi.load(context, problem, state_version, bytes, byte_count, model, error);
  }

  const void* find_extension(const char* extension_name) const override {
    return abi.extension != nullptr ? abi.extension(extension_name) : nullptr;
  }
};

}  // namespace

std::unique_ptr<Plugin> load_native_plugin(const fs::path& path) {
  return std::make_unique<NativePlugin>(path);
}

}  // namespace melon::core
