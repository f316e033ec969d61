#include "text/diagnostics.hpp"

#include <algorithm>
#include <tuple>

#include "text/format.hpp"

namespace melon::core {
namespace {

constexpr size_t max_diagnostic_count = 100;

std::string format_diagnostics(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (!text.empty()) text += '\n';
    text += diagnostic.to_string();
  }
  return text;
}

}  // namespace

std::string SourceLocation::to_string() const {
  if (line == 0) return file;
  if (column == 0) return format_text("{}:{}", file, line);
  return format_text("{}:{}:{}", file, line, column);
}

std::string Diagnostic::to_string() const {
  return format_text("{}{}{} [{}]", location.to_string(), location.file.empty() ? "" : ": ",
                     message, code.name);
}

InputError::InputError(std::vector<Diagnostic> diagnostics)
    : std::runtime_error(format_diagnostics(diagnostics)), diagnostics_(std::move(diagnostics)) {}

InputError::InputError(SourceLocation location, DiagnosticCode code, std::string message)
    : InputError(std::vector<Diagnostic>{{std::move(location), code, std::move(message)}}) {}

InputError::InputError(DiagnosticCode code, std::string message)
    : InputError(SourceLocation{}, code, std::move(message)) {}

void DiagnosticList::add(Diagnostic diagnostic) {
  ++added_count_;
  if (!is_full() &&
      std::find(diagnostics_.begin(), diagnostics_.end(), diagnostic) == diagnostics_.end()) {
    diagnostics_.push_back(std::move(diagnostic));
  }
}

void DiagnosticList::add(SourceLocation location, DiagnosticCode code, std::string message) {
  add(Diagnostic{std::move(location), code, std::move(message)});
}

void DiagnosticList::add(const InputError& error, const SourceLocation& default_location) {
  for (Diagnostic diagnostic : error.get_diagnostics()) {
    if (diagnostic.location.file.empty()) diagnostic.location = default_location;
    add(std::move(diagnostic));
  }
}

bool DiagnosticList::is_full() const { return diagnostics_.size() == max_diagnostic_count; }

void DiagnosticList::throw_if_not_empty() const {
  if (diagnostics_.empty()) return;
  std::vector<Diagnostic> sorted = diagnostics_;
  std::stable_sort(sorted.begin(), sorted.end(), [](const Diagnostic& a, const Diagnostic& b) {
    return std::tie(a.location.file, a.location.line, a.location.column) <
           std::tie(b.location.file, b.location.line, b.location.column);
  });
  if (sorted.size() == max_diagnostic_count) {
    sorted.push_back({{},
                      "too-many-errors"_code,
                      format_text("only the first {} errors are listed", max_diagnostic_count)});
  }
  throw InputError(std::move(sorted));
}

}  // namespace melon::core
