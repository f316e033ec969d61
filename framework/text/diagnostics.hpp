// Diagnostics for invalid input: a source location, a stable code, and a message with the cause and
// the fix.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace melon::core {

struct SourceLocation {
  std::string file = {};  // or the command-line option that set the value: "--set model.C=10"
  size_t line = 0;        // 1-based; 0 if unknown
  size_t column = 0;

  bool operator==(const SourceLocation&) const = default;
  std::string to_string() const;  // "file:line:column"
};

// A string from the user, with its source location for diagnostics.
struct LocatedString {
  std::string text;
  SourceLocation location = {};
};

// The kind of a diagnostic, written as "unknown-key"_code. Scripts and tests match on it, so a
// released code keeps its meaning while messages may change. docs/diagnostics.md lists every code.
struct DiagnosticCode {
  std::string_view name;

  bool operator==(const DiagnosticCode&) const = default;
};

consteval DiagnosticCode operator""_code(const char* name, size_t size) { return {{name, size}}; }

struct Diagnostic {
  SourceLocation location;
  DiagnosticCode code;
  std::string message;

  bool operator==(const Diagnostic&) const = default;
  std::string to_string() const;  // "file:line:column: message [code]"
};

// Makes the program exit with status 2. what() has one line per diagnostic.
class InputError : public std::runtime_error {
 public:
  explicit InputError(std::vector<Diagnostic> diagnostics);
  InputError(SourceLocation location, DiagnosticCode code, std::string message);
  InputError(DiagnosticCode code, std::string message);

  const std::vector<Diagnostic>& get_diagnostics() const { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

// Collects diagnostics so that they are reported together, without duplicates.
class DiagnosticList {
 public:
  void add(Diagnostic diagnostic);
  void add(SourceLocation location, DiagnosticCode code, std::string message);
  // A diagnostic of `error` that has no location gets `default_location`.
  void add(const InputError& error, const SourceLocation& default_location = {});
  const std::vector<Diagnostic>& get_diagnostics() const { return diagnostics_; }
  // Counts every add(), including duplicates and those over the limit, so an increase shows that a
  // check failed.
  size_t get_added_count() const { return added_count_; }
  // True once the limit is reached. Later diagnostics are discarded, so validation can stop.
  bool is_full() const;
  // Throws an InputError with all diagnostics, sorted by file, line and column.
  void throw_if_not_empty() const;

 private:
  std::vector<Diagnostic> diagnostics_;
  size_t added_count_ = 0;
};

}  // namespace melon::core
