#include "run/run.hpp"

#include <algorithm>
#include <map>

#include "run/supervisor.hpp"
#include "text/diagnostics.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

int validate_experiments(const std::vector<std::string>& files, const RunOptions& options) {
  int status = exit_success;
  std::map<std::string, std::string> file_by_run_directory;
  for (const std::string& file : files) {
    const SupervisionOutcome outcome =
        supervise_worker({WorkerRequest::Action::validate, file, options, true});
    status = std::max(status, outcome.exit_status);
    if (status == exit_interrupted) break;
    if (outcome.exit_status != exit_success) continue;
    const auto [existing_entry, is_new] =
        file_by_run_directory.emplace(outcome.replies.at(0), file);
    if (!is_new) {
      throw InputError({file}, "duplicate-name"_code,
                       format_text("the run directory {} is also used by {}; set a different "
                                   "`name` in one of the two files",
                                   replace_control_characters(existing_entry->first),
                                   replace_control_characters(existing_entry->second)));
    }
  }
  return status;
}

}  // namespace

int run_experiments(const std::vector<std::string>& files, const RunOptions& options) {
  const bool has_multiple_files = files.size() > 1;
  int status = has_multiple_files ? validate_experiments(files, options) : exit_success;
  if (status != exit_success) return status;
  for (const std::string& file : files) {
    if (&file != &files.front()) print_text(stdout, "\n");
    status = std::max(
        status, supervise_worker({WorkerRequest::Action::run, file, options, has_multiple_files})
                    .exit_status);
    if (status == exit_interrupted || (status != exit_success && options.fail_fast)) break;
  }
  return status;
}

}  // namespace melon::core
