// Runs the melon executable as a subprocess and reads its output.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/paths.hpp"

namespace melon::test {

struct ProgramResult {
  int exit_status = 0;
  std::string standard_output;
  std::string standard_error;
};

// Runs `command`, whose program is searched for on PATH, in `working_directory`.
ProgramResult run_program(std::vector<std::string> command, const fs::path& working_directory);
// Runs build/bin/melon, with the test plugins on MELON_PLUGIN_PATH.
ProgramResult run_melon(std::vector<std::string> arguments, const fs::path& working_directory);

// One CSV row, keyed by column name.
using CsvRecord = std::map<std::string, std::string>;
std::vector<CsvRecord> parse_csv(std::string_view text);
std::vector<CsvRecord> read_csv(const fs::path& path);

}  // namespace melon::test
