#include "support/program.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include "system/file_descriptor.hpp"
#include "system/process.hpp"
#include "text/strings.hpp"

namespace melon::test {

ProgramResult run_program(std::vector<std::string> command, const fs::path& working_directory) {
  const TemporaryDirectory stream_directory;
  const auto open_stream_file = [&](const char* name) {
    return core::FileDescriptor(
        open((stream_directory / name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  };
  const core::FileDescriptor stdin_file = open_stream_file("in");
  const core::FileDescriptor stdout_file = open_stream_file("out");
  const core::FileDescriptor stderr_file = open_stream_file("err");
  // Run through env, which exits with status 127 if the program is not installed.
  command.insert(command.begin(), "env");
  const int status = core::Process("env", command,
                                   {{stdin_file.get_descriptor(), 0},
                                    {stdout_file.get_descriptor(), 1},
                                    {stderr_file.get_descriptor(), 2}},
                                   {}, working_directory)
                         .wait();
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          core::read_file(stream_directory / "out"), core::read_file(stream_directory / "err")};
}

ProgramResult run_melon(std::vector<std::string> arguments, const fs::path& working_directory) {
  arguments.insert(arguments.begin(),
                   {"MELON_PLUGIN_PATH=" + get_build_path("test_plugins").string(),
                    get_build_path("bin/melon")});
  return run_program(arguments, working_directory);
}

std::vector<CsvRecord> parse_csv(std::string_view text) {
  if (text.starts_with(core::byte_order_mark)) text.remove_prefix(core::byte_order_mark.size());
  std::vector<std::vector<std::string>> lines{{""}};
  bool is_in_quotes = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"' && is_in_quotes && text.substr(i + 1, 1) == "\"") {
      lines.back().back() += text[i++];
    } else if (c == '"') {
      is_in_quotes = !is_in_quotes;
    } else if (c == ',' && !is_in_quotes) {
      lines.back().emplace_back();
    } else if (c == '\n' && !is_in_quotes) {
      lines.push_back({""});
    } else {
      lines.back().back() += c;
    }
  }
  std::vector<CsvRecord> records;
  for (size_t i = 1; i + 1 < lines.size(); ++i) {
    CsvRecord& record = records.emplace_back();
    for (size_t j = 0; j < lines[i].size(); ++j) record[lines[0].at(j)] = lines[i][j];
  }
  return records;
}

std::vector<CsvRecord> read_csv(const fs::path& path) { return parse_csv(core::read_file(path)); }

}  // namespace melon::test
