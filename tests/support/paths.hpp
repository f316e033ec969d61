// Paths of test resources, and temporary directories.
#pragma once

#include <boost/test/unit_test.hpp>

#include "system/files.hpp"
#include "text/format.hpp"

namespace melon::test {

namespace fs = std::filesystem;
using core::format_text;

fs::path get_source_path(const fs::path& relative_path);  // get_source_path("data/iris.csv")
fs::path get_build_path(const fs::path& relative_path);   // get_build_path("test_plugins")

// MELON_REFERENCE_DATA is the directory of files that melon may not redistribute. Declare a test
// that needs them with *boost::unit_test::precondition(has_reference_data), so that it is reported
// as skipped if the variable is unset.
fs::path get_reference_path(const fs::path& relative_path);
boost::test_tools::assertion_result has_reference_data(boost::unit_test::test_unit_id test);

// Creates an empty directory, which the destructor removes recursively.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const fs::path& get_path() const { return path_; }
  fs::path operator/(const fs::path& relative_path) const { return path_ / relative_path; }
  fs::path write_file(const fs::path& relative_path, std::string_view bytes) const;

 private:
  fs::path path_;
};

}  // namespace melon::test
