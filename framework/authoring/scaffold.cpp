#include "authoring/scaffold.hpp"

#include <map>
#include <set>

#include "plugin/registry.hpp"
#include "text/diagnostics.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"
#include "text/yaml.hpp"

namespace melon::core {
namespace {

void validate_plugin_name(const std::string& name, const fs::path& directory) {
  if (!is_valid_plugin_name(name) || name.starts_with('-')) {
    throw InputError(
        "invalid-plugin-name"_code,
        format_text("invalid plugin name '{}'; use letters, digits, '_' and '-', as in my_svm",
                    replace_control_characters(name)));
  }
  // CMake target names, and sign_labels, which is a built-in step.
  const std::set<std::string> reserved_names{
      "all",       "clean", "help",       "install",       "preinstall",
      "package",   "test",  "edit_cache", "rebuild_cache", "package_source",
      "melon_sdk", "m",     "sign_labels"};
  if (reserved_names.contains(name)) {
    throw InputError(
        "invalid-plugin-name"_code,
        format_text("the plugin name '{0}' is reserved; use another, such as my_{0}", name));
  }
  if (fs::exists(fs::symlink_status(directory))) {
    throw InputError({directory.string()}, "file-exists"_code,
                     "the path already exists; choose another plugin name, or remove it");
  }
}

// Escapes `text` for use in a quoted CMake argument.
std::string escape_cmake_string(const std::string& text) {
  std::string result;
  for (const char c : text) {
    if (c == '\\' || c == '"' || c == '$') result += '\\';
    result += c;
  }
  return result;
}

// Returns the file's text with each @key@ replaced by its value.
std::string fill_template(const fs::path& path, const std::map<std::string, std::string>& values) {
  const std::vector<std::string> parts = split_string(read_file(path), '@');
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) text += i % 2 == 0 ? parts[i] : values.at(parts[i]);
  return text;
}

}  // namespace

void scaffold_plugin(const fs::path& directory) {
  const std::string name = directory.filename();
  validate_plugin_name(name, directory);
  const fs::path prefix = get_executable_path().parent_path().parent_path();
  const fs::path share_directory = prefix / "share/melon";
  const std::string source = read_file(share_directory / "scaffold/perceptron.cpp");
  const std::string cmake_lists =
      fill_template(share_directory / "scaffold/CMakeLists.txt.in",
                    {{"name", name}, {"prefix", escape_cmake_string(prefix)}});
  const std::string experiment =
      fill_template(share_directory / "scaffold/compare.yaml.in",
                    {{"name", format_yaml_scalar(name)},
                     {"data", format_yaml_scalar((share_directory / "data/wdbc.csv").string())}});

  fs::create_directories(directory);
  write_file(directory / (name + ".cpp"), source);
  write_file(directory / "CMakeLists.txt", cmake_lists);
  write_file(directory / "compare.yaml", experiment);
}

}  // namespace melon::core
