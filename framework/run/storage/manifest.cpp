#include "run/storage/manifest.hpp"

#include <nlohmann/json.hpp>

#include "run/storage/run_directory.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

using Json = nlohmann::json;

// Adding a key does not need a new version. Increment it only if a key changes its meaning.
constexpr int format_version = 1;

Json files_to_json(const std::vector<Manifest::FileEntry>& files) {
  Json json_array = Json::array();
  for (const auto& [name, path, hash] : files) {
    json_array.push_back({{"name", name}, {"path", path}, {"hash", hash}});
  }
  return json_array;
}

std::vector<Manifest::FileEntry> files_from_json(const Json& json_array) {
  std::vector<Manifest::FileEntry> files;
  for (const Json& file : json_array)
    files.push_back({file.at("name"), file.at("path"), file.at("hash")});
  return files;
}

}  // namespace

Manifest make_manifest(const ExperimentPlan& plan, std::set<std::string> cpu_paths) {
  const std::vector<const Plugin*> plugins = collect_plan_plugins(plan);
  Manifest manifest{
      get_library_versions(plugins), get_executable_hash().to_hex(), std::move(cpu_paths), {}, {}};
  for (const auto& evaluation : plan.evaluations) {
    for (const SourceFile& file : evaluation->get_dataset().files) {
      manifest.data_files.push_back({evaluation->get_name(), file.path, file.hash.to_hex()});
    }
  }
  for (const Plugin* plugin : plugins) {
    manifest.plugins.push_back({plugin->name, plugin->path, plugin->hash.to_hex()});
  }
  return manifest;
}

void write_manifest(const fs::path& run_directory, const Manifest& manifest) {
  Json json{{"melon_run_format", format_version},
            {"program_hash", manifest.program_hash},
            {"cpu_paths", manifest.cpu_paths},
            {"data", files_to_json(manifest.data_files)},
            {"plugins", files_to_json(manifest.plugins)}};
  for (const auto& [name, version] : manifest.versions) json["versions"][name] = version;
  // Paths may be invalid UTF-8, so invalid bytes are replaced.
  write_file(run_directory / manifest_file_name,
             json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

std::optional<Manifest> read_manifest(const fs::path& run_directory) {
  const fs::path path = run_directory / manifest_file_name;
  if (std::error_code ignored_error; !fs::is_regular_file(path, ignored_error)) return {};
  try {
    const Json json = Json::parse(read_file(path));
    if (const int version = json.at("melon_run_format").get<int>(); version > format_version) {
      throw InputError({path.string()}, "newer-format"_code,
                       format_text("the run has format version {}, and this release of melon "
                                   "supports up to {}; upgrade melon",
                                   version, format_version));
    }
    Manifest manifest{{},
                      json.at("program_hash"),
                      json.at("cpu_paths"),
                      files_from_json(json.at("data")),
                      files_from_json(json.at("plugins"))};
    for (const auto& item : json.at("versions").items()) {
      manifest.versions.emplace_back(item.key(), item.value());
    }
    return manifest;
  } catch (const Json::exception&) {
    return {};
  }
}

}  // namespace melon::core
