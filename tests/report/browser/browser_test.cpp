// Opens reports in headless Chromium, where layout.js checks their layout.
#include <unistd.h>

#include "support/fitting.hpp"
#include "support/program.hpp"
#include "text/format.hpp"

using namespace melon::test;

namespace {

std::string find_chromium() {
  for (const char* name : {"chromium", "chromium-browser", "google-chrome"}) {
    if (run_program({name, "--version"}, ".").exit_status == 0) return name;
  }
  return "";
}

boost::test_tools::assertion_result has_chromium(boost::unit_test::test_unit_id /*test*/) {
  if (!find_chromium().empty()) return true;
  melon::core::print_text(stdout, "skipped: Chromium is not on PATH\n");
  return false;
}

// Returns one result line per page and viewport width.
std::string check_page_layouts(const TemporaryDirectory& directory,
                               const std::vector<std::string>& pages) {
  std::string page_list;
  for (const std::string& page : pages) page_list += format_text("'{}',", page);
  const fs::path checker_path = directory.write_file(
      "check.html",
      format_text("<meta charset=utf-8><pre></pre><script>const pages = [{}];\n{}</script>",
                  page_list,
                  melon::core::read_file(get_source_path("tests/report/browser/layout.js"))));
  std::vector<std::string> command{find_chromium(),
                                   "--headless",
                                   "--disable-gpu",
                                   "--disable-quic",
                                   "--no-first-run",
                                   "--disable-background-networking",
                                   "--disable-component-update",
                                   "--disable-sync",
                                   "--host-resolver-rules=MAP * ~NOTFOUND",
                                   "--allow-file-access-from-files",
                                   "--user-data-dir=" + (directory / "profile").string(),
                                   "--dump-dom",
                                   "file://" + checker_path.string()};
  // Chromium does not start as root with its sandbox enabled.
  if (geteuid() == 0) command.emplace_back("--no-sandbox");
  const ProgramResult outcome = run_program(command, directory.get_path());
  BOOST_TEST_REQUIRE(outcome.exit_status == 0, outcome.standard_error);
  return outcome.standard_output.substr(0, outcome.standard_output.find("</pre>"));
}

}  // namespace

BOOST_AUTO_TEST_CASE(layout_has_no_overlaps_at_desktop_and_phone_widths,
                     *boost::unit_test::precondition(has_chromium)) {
  const TemporaryDirectory directory;
  std::vector<std::string> pages;
  for (const std::string name : {"awkward", "curve", "learning", "melons", "thirty"}) {
    const ProgramResult run =
        run_melon({"run", get_source_path("tests/report/cases/" + name + ".yaml"), "--out", name},
                  directory.get_path());
    BOOST_TEST_REQUIRE(run.exit_status == 0, run.standard_error);
    pages.push_back(name + "/report.html");
  }
  directory.write_file(
      "faulty.html",
      "<div class=findings></div><figure><svg><text y=20>one</text><text y=22>two</text>"
      "</svg></figure>");
  std::vector<std::string> all_pages = pages;
  all_pages.emplace_back("faulty.html");

  const std::string layout_results = check_page_layouts(directory, all_pages);
  BOOST_TEST(contains_text(layout_results, "faulty.html at 1200: figure 1: 'two' overlaps 'one'"),
             layout_results);
  for (const std::string& page : pages) {
    BOOST_TEST(contains_text(layout_results, page + " at 1200: fine"), layout_results);
    BOOST_TEST(contains_text(layout_results, page + " at 390: fine"), layout_results);
  }
}
