// Runs an experiment and reads its report.
#pragma once

#include "results/report_data.hpp"
#include "support/fitting.hpp"
#include "support/program.hpp"

namespace melon::test {

class ReportFixture {
 public:
  // Paths in `experiment_yaml` are relative to the source tree's data/, except table.csv, which is
  // created with the contents `table_csv`.
  explicit ReportFixture(const std::string& experiment_yaml, const std::string& table_csv = "",
                         const std::vector<std::string>& options = {},
                         int expected_exit_status = 0) {
    for (const auto& file : fs::directory_iterator(get_source_path("data"))) {
      fs::create_symlink(file, directory_ / file.path().filename());
    }
    directory_.write_file("table.csv", table_csv);
    std::vector<std::string> arguments{"run", directory_.write_file("test.yaml", experiment_yaml),
                                       "--out", "run"};
    arguments.append_range(options);
    const ProgramResult outcome = run_command(arguments);
    BOOST_TEST_REQUIRE(outcome.exit_status == expected_exit_status, outcome.standard_error);
  }

  ProgramResult run_command(const std::vector<std::string>& arguments) const {
    return run_melon(arguments, directory_.get_path());
  }
  fs::path get_path(const fs::path& file) const { return directory_ / "run" / file; }
  std::string read_text(const fs::path& file) const { return core::read_file(get_path(file)); }
  core::reporting::ReportData load_report_data() const {
    return core::reporting::read_report_data(get_path("report.json"));
  }
  // For the first dataset.
  core::reporting::ModelDetails load_best_model_details() const {
    return load_report_data().datasets.at(0).model_details.at(0);
  }

 private:
  TemporaryDirectory directory_;
};

}  // namespace melon::test
