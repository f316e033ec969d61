#include "support/paths.hpp"

#include <cstdlib>
#include <iostream>

#include "system/environment.hpp"

namespace melon::test {

fs::path get_source_path(const fs::path& relative_path) { return MELON_SOURCE_DIR / relative_path; }

fs::path get_build_path(const fs::path& relative_path) {
  return core::get_executable_path().parent_path().parent_path() / relative_path;
}

fs::path get_reference_path(const fs::path& relative_path) {
  const fs::path directory = core::get_environment_variable("MELON_REFERENCE_DATA");
  return directory.empty() ? fs::path() : directory / relative_path;
}

boost::test_tools::assertion_result has_reference_data(boost::unit_test::test_unit_id test) {
  if (!get_reference_path(".").empty()) return true;
  std::cout << "skipped: "
            << boost::unit_test::framework::get(test, boost::unit_test::TUT_ANY).full_name()
            << " needs MELON_REFERENCE_DATA\n";
  return false;
}

TemporaryDirectory::TemporaryDirectory() {
  std::string pattern = fs::temp_directory_path() / "melon-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored_error;
  fs::remove_all(path_, ignored_error);
}

fs::path TemporaryDirectory::write_file(const fs::path& relative_path,
                                        std::string_view bytes) const {
  fs::path file = path_ / relative_path;
  fs::create_directories(file.parent_path());
  core::write_file(file, bytes);
  return file;
}

}  // namespace melon::test
