#include "run/storage/task_store_file.hpp"

#include <sqlite3.h>

#include "text/diagnostics.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

// Serialized results need no version: the task key includes the hash of the melon executable.
constexpr int64_t format_version = 1;

// Rows are only appended and there is no index, so the journal stays a few pages long and each
// result is written once.
constexpr const char* schema_sql = R"(
  CREATE TABLE tasks(id INTEGER PRIMARY KEY, key_high INTEGER, key_low INTEGER, outputs INTEGER,
                     failed_in INTEGER, cpu TEXT, size INTEGER, checksum INTEGER);
  CREATE TABLE pieces(id INTEGER PRIMARY KEY, bytes BLOB);)";

// SQLite copies each value whole and rejects values over 1 GB, so a result is stored in chunks, in
// the table `pieces`. Chunk i of task t has the id t * max_chunk_count + i.
constexpr size_t chunk_bytes = size_t{1} << 18U;
constexpr int64_t max_chunk_count = int64_t{1} << 24U;

constexpr int busy_timeout_milliseconds = 600'000;

}  // namespace

class TaskStoreFile::Statement {
 public:
  Statement(TaskStoreFile& file, const char* sql) : file_(file) {
    check_status(sqlite3_prepare_v2(file.database_.get(), sql, -1, &statement_, nullptr));
  }
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement() { sqlite3_finalize(statement_); }

  // Resets the statement and binds `values`. Blobs are not copied.
  template <class... Values>
  Statement& bind_values(const Values&... values) {
    sqlite3_reset(statement_);
    int parameter_index = 0;
    (bind_value(++parameter_index, values), ...);
    return *this;
  }
  // Returns true if a row is available.
  bool step() {
    const int status = sqlite3_step(statement_);
    if (status != SQLITE_ROW && status != SQLITE_DONE) file_.throw_sqlite_error(status);
    return status == SQLITE_ROW;
  }
  int64_t get_int64(int column) { return sqlite3_column_int64(statement_, column); }
  uint64_t get_uint64(int column) { return static_cast<uint64_t>(get_int64(column)); }
  std::string_view get_blob(int column) {
    const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {start, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  void check_status(int status) {
    if (status != SQLITE_OK) file_.throw_sqlite_error(status);
  }
  void bind_value(int parameter_index, uint64_t number) {
    check_status(sqlite3_bind_int64(statement_, parameter_index, static_cast<int64_t>(number)));
  }
  void bind_value(int parameter_index, std::string_view blob) {
    check_status(
        sqlite3_bind_blob64(statement_, parameter_index, blob.data(), blob.size(), SQLITE_STATIC));
  }

  TaskStoreFile& file_;
  sqlite3_stmt* statement_ = nullptr;
};

TaskStoreFile::TaskStoreFile(fs::path path, Access access)
    : path_(std::move(path)), access_(access), database_(nullptr, sqlite3_close) {
  // Readers also need write access, to roll back the transaction of a killed writer.
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX |
                    (access == Access::write ? SQLITE_OPEN_CREATE : 0);
  sqlite3* database = nullptr;
  // The path is absolute because SQLite would parse a directory named "file:..." as a URI.
  const int status = sqlite3_open_v2(fs::absolute(path_).c_str(), &database, flags, nullptr);
  database_.reset(database);
  if (status != SQLITE_OK) throw_sqlite_error(status);
  sqlite3_busy_timeout(database, busy_timeout_milliseconds);
  execute_sql(access == Access::write ? "PRAGMA page_size = 32768; PRAGMA cache_size = 16"
                                      : "PRAGMA cache_size = 16; BEGIN");
  const int64_t version = [&] {
    Statement statement(*this, "PRAGMA user_version");
    statement.step();
    return statement.get_int64(0);
  }();
  if (version > format_version) {
    throw InputError(
        {path_.string()}, "newer-format"_code,
        format_text("the task store has format version {}, and this release of melon supports up "
                    "to {}; upgrade melon, or choose another directory with --out",
                    version, format_version));
  }
  has_tables_ = version != 0;
}

TaskStoreFile::~TaskStoreFile() = default;

void TaskStoreFile::for_each_task(
    const std::function<void(const StoredTaskHeader&, int64_t)>& visit) {
  if (!has_tables_) return;
  Statement rows(*this, "SELECT key_high, key_low, outputs, failed_in, id FROM tasks");
  while (rows.step()) {
    visit({{rows.get_uint64(0), rows.get_uint64(1)}, rows.get_uint64(2), rows.get_int64(3)},
          rows.get_int64(4));
  }
}

std::string TaskStoreFile::read_result(int64_t row_id, std::string& bytes) {
  Statement& chunks = get_prepared_statement(select_result_, R"(
      SELECT bytes, checksum, cpu FROM tasks, pieces
      WHERE tasks.id = ? AND pieces.id BETWEEN ? AND ? ORDER BY pieces.id)");
  chunks.bind_values(row_id, row_id * max_chunk_count, (row_id + 1) * max_chunk_count - 1);
  bytes.clear();
  uint64_t checksum = 0;
  std::string cpu_path;
  while (chunks.step()) {
    bytes += chunks.get_blob(0);
    checksum = chunks.get_uint64(1);
    cpu_path = chunks.get_blob(2);
  }
  if (Hash::from_bytes(bytes).low != checksum) throw_sqlite_error(SQLITE_CORRUPT);
  return cpu_path;
}

void TaskStoreFile::begin_transaction(bool is_durable) {
  execute_sql(format_text("PRAGMA synchronous = {}; BEGIN IMMEDIATE", is_durable ? "FULL" : "OFF"));
  if (!has_tables_)
    execute_sql(format_text("{} PRAGMA user_version = {}", schema_sql, format_version));
  has_tables_ = true;
}

int64_t TaskStoreFile::add_result(const StoredTaskHeader& task, std::string_view cpu_path,
                                  std::string_view bytes) {
  get_prepared_statement(insert_task_,
                         "INSERT INTO tasks VALUES(NULL, ?, ?, ?, ?, CAST(? AS TEXT), ?, ?)")
      .bind_values(task.key.high, task.key.low, task.outputs, task.failed_attempt_id, cpu_path,
                   bytes.size(), Hash::from_bytes(bytes).low)
      .step();
  const int64_t row_id = sqlite3_last_insert_rowid(database_.get());
  Statement& insert_chunk =
      get_prepared_statement(insert_chunk_, "INSERT INTO pieces VALUES(?, ?)");
  for (size_t i = 0; i * chunk_bytes < bytes.size(); ++i) {
    insert_chunk
        .bind_values(row_id * max_chunk_count + i, bytes.substr(i * chunk_bytes, chunk_bytes))
        .step();
  }
  return row_id;
}

void TaskStoreFile::commit_transaction() { execute_sql("COMMIT"); }

TaskStoreFile::Statement& TaskStoreFile::get_prepared_statement(
    std::unique_ptr<Statement>& statement, const char* sql) {
  if (!statement) statement = std::make_unique<Statement>(*this, sql);
  return *statement;
}

void TaskStoreFile::execute_sql(const std::string& sql) {
  const int status = sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr);
  if (status != SQLITE_OK) throw_sqlite_error(status);
}

void TaskStoreFile::throw_sqlite_error(int status) const {
  if (status == SQLITE_NOMEM) throw std::bad_alloc();
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR) {
    throw InputError({path_.string()}, "corrupt-file"_code,
                     "the task store is corrupt; delete it or use --fresh to rerun its tasks");
  }
  const std::string message =
      (access_ == Access::write ? "cannot write " : "cannot read ") + path_.string();
  int error_number = status == SQLITE_FULL ? ENOSPC : sqlite3_system_errno(database_.get());
  if (error_number == 0)
    sqlite3_file_control(database_.get(), "main", SQLITE_FCNTL_LAST_ERRNO, &error_number);
  if (error_number != 0) throw std::system_error(error_number, std::generic_category(), message);
  throw std::system_error(EIO, std::generic_category(), message + ": " + sqlite3_errstr(status));
}

}  // namespace melon::core
