#include "run/storage/task_store.hpp"

#include <algorithm>
#include <chrono>
#include <melon/archive.hpp>

namespace melon::core {
namespace {

using namespace std::chrono_literals;

// The backlog is written when it reaches this size or compute time, or after this interval.
constexpr size_t flush_threshold_bytes = size_t{256} << 10U;
constexpr double flush_threshold_task_seconds = 0.1;
constexpr auto max_flush_interval = 100ms;
// add_result blocks while the backlog is at least this large.
constexpr size_t max_backlog_bytes = size_t{16} << 20U;

constexpr size_t max_cached_bytes = size_t{32} << 20U;
// Each cached result counts as at least this size. Small results are fast to read back, so few of
// them are cached.
constexpr size_t min_cache_entry_bytes = size_t{16} << 10U;

// Writes to a new store are synced to disk only after this delay. Syncing would double the time of
// a short run, which loses little in a power failure.
constexpr auto sync_start_delay = 10s;

size_t estimate_result_bytes(const TaskResult& result) {
  size_t value_count = result.predictions.values.size() + result.predictions.scores.size();
  for (const TrainingCurve& curve : result.curves) value_count += 2 * curve.values.size();
  for (const TrainingCurve& curve : result.staged_errors) value_count += 2 * curve.values.size();
  size_t byte_count = sizeof result + value_count * sizeof(double);
  for (const std::string& data : result.output_data) byte_count += data.size();
  return byte_count;
}

}  // namespace

TaskStore::TaskStore(std::vector<fs::path> files, const fs::path& output_file, int64_t attempt_id,
                     std::string cpu_path)
    : files_(std::move(files)), attempt_id_(attempt_id), cpu_path_(std::move(cpu_path)) {
  for (size_t file_index = 0; file_index < files_.size(); ++file_index) {
    TaskStoreFile(files_[file_index], TaskStoreFile::Access::read)
        .for_each_task([&](const StoredTaskHeader& task, int64_t row_id) {
          entries_.emplace(task.key,
                           Entry{task.outputs, task.failed_attempt_id, file_index, row_id});
        });
  }
  is_durable_ = std::ranges::contains(files_, output_file);
  files_.push_back(output_file);
  readers_.resize(files_.size());
  writer_thread_ = std::thread([this] { run_writer_loop(); });
}

TaskStore::~TaskStore() {
  readers_.clear();
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  write_requested_.notify_one();
  writer_thread_.join();
}

const TaskStore::Entry* TaskStore::find_entry(const Hash& key, OutputMask outputs) const {
  const Entry* failure = nullptr;
  for (auto [iterator, end] = entries_.equal_range(key); iterator != end; ++iterator) {
    const Entry& entry = iterator->second;
    if (entry.failed_attempt_id == 0 && (entry.outputs & outputs) == outputs) return &entry;
    if (entry.failed_attempt_id == 0 ||
        (failure != nullptr && failure->failed_attempt_id == attempt_id_))
      continue;
    if (failure == nullptr || entry.failed_attempt_id == attempt_id_ ||
        entry.failed_attempt_id > failure->failed_attempt_id) {
      failure = &entry;
    }
  }
  return failure;
}

bool TaskStore::is_finished(const Hash& key, OutputMask outputs) const {
  const Entry* entry = find_entry(key, outputs);
  return entry != nullptr &&
         (entry->failed_attempt_id == 0 || entry->failed_attempt_id == attempt_id_);
}

bool TaskStore::has_failed(const Hash& key, OutputMask outputs) const {
  const Entry* entry = find_entry(key, outputs);
  return entry != nullptr && entry->failed_attempt_id != 0;
}

void TaskStore::add_result(const Hash& key, TaskResult result) {
  const StoredTaskHeader task{key, result.outputs, result.error_message.empty() ? 0 : attempt_id_};
  const size_t byte_count = estimate_result_bytes(result);
  const double task_seconds = result.fit_seconds + result.predict_seconds;
  const auto shared_result = std::make_shared<const TaskResult>(std::move(result));

  std::unique_lock lock(mutex_);
  write_completed_.wait(lock,
                        [&] { return backlog_.byte_count < max_backlog_bytes || write_error_; });
  if (write_error_) std::rethrow_exception(write_error_);
  Entry& entry =
      entries_.emplace(key, Entry{task.outputs, task.failed_attempt_id, files_.size() - 1})->second;
  if (const size_t cache_entry_bytes = std::max(byte_count, min_cache_entry_bytes);
      cached_bytes_ + cache_entry_bytes <= max_cached_bytes) {
    entry.cached_result = shared_result;
    cached_bytes_ += cache_entry_bytes;
  }
  backlog_.results.push_back({task, shared_result, &entry});
  backlog_.byte_count += byte_count;
  backlog_.task_seconds += task_seconds;
  ++unwritten_count_;
  if (should_write_backlog()) write_requested_.notify_one();
}

void TaskStore::flush() {
  std::unique_lock lock(mutex_);
  if (unwritten_count_ != 0) {
    flush_requested_ = true;
    write_requested_.notify_one();
    write_completed_.wait(lock, [&] { return unwritten_count_ == 0 || write_error_; });
  }
  if (write_error_) std::rethrow_exception(write_error_);
}

std::shared_ptr<const TaskResult> TaskStore::get_result(const Hash& key, OutputMask outputs) {
  const Entry* entry = find_entry(key, outputs);
  if (entry == nullptr) return nullptr;
  if (entry->cached_result) {
    cpu_paths_.insert(cpu_path_);
    return entry->cached_result;
  }
  flush();  // an open reader would block the writer
  std::unique_ptr<TaskStoreFile>& reader = readers_[entry->file_index];
  if (!reader)
    reader =
        std::make_unique<TaskStoreFile>(files_[entry->file_index], TaskStoreFile::Access::read);
  cpu_paths_.insert(reader->read_result(entry->row_id, read_buffer_));
  auto result = std::make_shared<TaskResult>();
  LoadArchive archive(read_buffer_);
  archive(*result);
  result->retain_outputs(outputs);
  return result;
}

bool TaskStore::should_write_backlog() const {
  return flush_requested_ || is_closing_ || backlog_.byte_count >= flush_threshold_bytes ||
         backlog_.task_seconds >= flush_threshold_task_seconds;
}

void TaskStore::run_writer_loop() {
  const auto start_time = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  while (!write_error_ && (!is_closing_ || unwritten_count_ != 0)) {
    write_requested_.wait_for(lock, max_flush_interval, [&] { return should_write_backlog(); });
    flush_requested_ = false;
    Backlog batch = std::exchange(backlog_, {});
    const size_t result_count = batch.results.size();
    if (result_count == 0) continue;
    is_durable_ = is_durable_ || std::chrono::steady_clock::now() - start_time > sync_start_delay;
    lock.unlock();
    std::exception_ptr write_error;
    try {
      write_results(batch.results);
    } catch (...) {
      write_error = std::current_exception();
    }
    batch = {};
    lock.lock();
    write_error_ = write_error;
    unwritten_count_ -= result_count;
    write_completed_.notify_all();
  }
}

void TaskStore::write_results(const std::vector<PendingWrite>& results) {
  if (!writer_)
    writer_ = std::make_unique<TaskStoreFile>(files_.back(), TaskStoreFile::Access::write);
  writer_->begin_transaction(is_durable_);
  SaveArchive archive;
  for (const auto& [task, result, entry] : results) {
    archive.bytes().clear();
    archive.bytes().reserve(estimate_result_bytes(*result));
    archive(*result);
    entry->row_id = writer_->add_result(task, cpu_path_, archive.bytes());
  }
  writer_->commit_transaction();
}

}  // namespace melon::core
