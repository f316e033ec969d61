#include <boost/test/unit_test.hpp>
#include <set>

#include "support/diagnostics.hpp"
#include "support/program.hpp"

using namespace melon::test;

BOOST_AUTO_TEST_SUITE(commands)

BOOST_AUTO_TEST_CASE(describe_prints_json) {
  ProgramResult result =
      run_melon({"describe", "watermelon_2a.csv", "--json"}, get_source_path("data"));
  std::erase_if(result.standard_output, [](char c) { return c == ' ' || c == '\n'; });
  BOOST_TEST(result.standard_output.starts_with(
      R"({"rows":17,"target":"好瓜","task":"classification","classes":["是","否"],"columns":[)"
      R"({"name":"编号","kind":"numeric","role":"ignored","missing":0,)"));
  BOOST_TEST(result.standard_output.contains(
      R"("色泽","kind":"categorical","role":"feature","missing":3)"));
}

BOOST_AUTO_TEST_CASE(describe_reports_errors_of_an_unusable_file) {
  const TemporaryDirectory temporary_directory;
  temporary_directory.write_file("f.csv", "id,y\n1,\n2,\n");
  const ProgramResult result =
      run_melon({"describe", "f.csv", "--set", "target=y"}, temporary_directory.get_path());
  BOOST_TEST(result.exit_status == 0);
  BOOST_TEST(result.standard_output.starts_with("2 rows"));
  BOOST_TEST(has_diagnostic(result.standard_error, "no-features", {"f.csv:"}));
  BOOST_TEST(
      has_diagnostic(result.standard_error, "invalid-target", {"f.csv:", "'y'", "no values"}));
  BOOST_TEST(run_melon({"init", "f.csv"}, temporary_directory.get_path()).exit_status == 2);
}

BOOST_AUTO_TEST_CASE(init_output_runs_from_any_directory) {
  for (const char* file : {"watermelon_2a.csv", "sine.csv"}) {
    const TemporaryDirectory temporary_directory;
    temporary_directory.write_file(
        "e.yaml", run_melon({"init", file}, get_source_path("data")).standard_output);
    const ProgramResult run =
        run_melon({"run", "e.yaml", "--out", "out", "--no-report"}, temporary_directory.get_path());
    BOOST_TEST_REQUIRE(run.exit_status == 0, run.standard_error);
    std::set<std::string> models;
    for (const CsvRecord& row : read_csv(temporary_directory / "out/summary.csv"))
      models.insert(row.at("model"));
    BOOST_TEST(models.size() >= 5);
  }
}

BOOST_AUTO_TEST_SUITE_END()
