// One shard's task store: an append-only SQLite file.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "system/files.hpp"
#include "system/hash.hpp"

struct sqlite3;

namespace melon::core {

// The metadata of a stored result, available without reading the result itself.
struct StoredTaskHeader {
  Hash key;
  uint64_t outputs = 0;
  int64_t failed_attempt_id = 0;  // 0 if the task succeeded
};

// Not thread-safe. Errors thrown by its methods name the file and suggest a fix.
class TaskStoreFile {
 public:
  enum class Access { read, write };

  // A reader sees a snapshot taken at its first use, and blocks writers until it is destroyed.
  TaskStoreFile(fs::path path, Access access);
  ~TaskStoreFile();

  void for_each_task(const std::function<void(const StoredTaskHeader&, int64_t row_id)>& visit);
  // Reads the serialized result into `bytes` and returns the CPU path that the task ran on.
  std::string read_result(int64_t row_id, std::string& bytes);

  // If `is_durable`, the commit survives a power failure as well as a process crash.
  void begin_transaction(bool is_durable);
  // Returns the new row ID.
  int64_t add_result(const StoredTaskHeader& task, std::string_view cpu_path,
                     std::string_view bytes);
  void commit_transaction();

 private:
  class Statement;

  Statement& get_prepared_statement(std::unique_ptr<Statement>& statement, const char* sql);
  void execute_sql(const std::string& sql);
  [[noreturn]] void throw_sqlite_error(int status) const;

  fs::path path_;
  Access access_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
  bool has_tables_ = false;
  std::unique_ptr<Statement> insert_task_;
  std::unique_ptr<Statement> insert_chunk_;
  std::unique_ptr<Statement> select_result_;
};

}  // namespace melon::core
