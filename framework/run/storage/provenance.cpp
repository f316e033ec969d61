#include "run/storage/provenance.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <hwy/highway.h>

#include <map>
#include <ranges>

#include "system/file_descriptor.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

// Returns an empty string if `plugin` does not link OpenBLAS.
std::string get_openblas_version(const Plugin& plugin) {
  void* library = dlopen(plugin.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  void* symbol = library != nullptr ? dlsym(library, "openblas_get_config") : nullptr;
  if (symbol == nullptr) return "";
  // The string is "OpenBLAS 0.3.21 ...". The text after the version depends on the CPU.
  return split_string(reinterpret_cast<const char* (*)()>(symbol)(), ' ').at(1);
}

}  // namespace

const Hash& get_executable_hash() {
  static const Hash hash = [] {
    const std::string error_message = "cannot read " + get_executable_path().string();
    const FileDescriptor file(
        check_system_call(::open("/proc/self/exe", O_RDONLY | O_CLOEXEC), error_message));
    Hash combined_hash;
    std::string block(size_t{1} << 16U, '\0');
    while (const size_t byte_count = check_system_call(
               ::read(file.get_descriptor(), block.data(), block.size()), error_message)) {
      combined_hash = combined_hash.combine(Hash::from_bytes({block.data(), byte_count}));
    }
    return combined_hash;
  }();
  return hash;
}

LibraryVersions get_library_versions(const std::vector<const Plugin*>& plugins) {
  LibraryVersions versions{{"melon", MELON_VERSION},
                           {"glibc", gnu_get_libc_version()},
                           {"Highway", format_text("{}.{}.{}", HWY_MAJOR, HWY_MINOR, HWY_PATCH)},
                           {"Armadillo", MELON_ARMADILLO_VERSION}};
  for (const Plugin* plugin : plugins) {
    if (std::string version = get_openblas_version(*plugin); !version.empty()) {
      versions.emplace_back("OpenBLAS", std::move(version));
      break;
    }
  }
  return versions;
}

std::vector<const Plugin*> collect_plan_plugins(const ExperimentPlan& plan) {
  std::map<std::string, const Plugin*> plugins_by_name;
  for (const auto& evaluation : plan.evaluations) {
    for (size_t model = 0; model < plan.experiment.models.size(); ++model) {
      for (const Plugin* plugin : evaluation->get_plugins(model))
        plugins_by_name[plugin->name] = plugin;
    }
  }
  return plugins_by_name | std::views::values | std::ranges::to<std::vector>();
}

}  // namespace melon::core
