#include "experiment/entry_names.hpp"

#include <map>
#include <set>

#include "text/format.hpp"

namespace melon::core {

void make_names_unique(std::vector<std::string>& names, const std::vector<bool>& is_explicit_name) {
  std::set<std::string> used_names;
  for (size_t i = 0; i < names.size(); ++i) {
    if (is_explicit_name[i]) used_names.insert(names[i]);
  }
  std::map<std::string, size_t> last_suffix_by_name;
  for (size_t i = 0; i < names.size(); ++i) {
    if (is_explicit_name[i]) continue;
    const std::string base_name = names[i];
    size_t& suffix = last_suffix_by_name.try_emplace(base_name, 1).first->second;
    while (!used_names.insert(names[i]).second)
      names[i] = format_text("{}_{}", base_name, ++suffix);
  }
}

std::vector<std::string> get_entry_names(std::span<const YamlNode> entries) {
  std::vector<std::string> names;
  std::vector<bool> is_explicit_name;
  for (const YamlNode& entry : entries) {
    const YamlNode* name = entry.find("name");
    names.push_back(name != nullptr ? name->text : get_type_name(entry));
    is_explicit_name.push_back(name != nullptr);
  }
  make_names_unique(names, is_explicit_name);
  return names;
}

}  // namespace melon::core
