#include "run/worker_protocol.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

namespace melon::core {
namespace {

// The lowest byte is the message kind; the other bytes are the text length.
using MessageHeader = uint64_t;

bool receive_exactly(int socket, char* bytes, size_t byte_count) {
  while (byte_count > 0) {
    const ssize_t received_byte_count = ::recv(socket, bytes, byte_count, 0);
    if (received_byte_count < 0 && errno == EINTR) continue;
    if (received_byte_count <= 0) return false;
    bytes += received_byte_count;
    byte_count -= received_byte_count;
  }
  return true;
}

}  // namespace

void MessageChannel::send(WorkerMessage::Kind kind, std::string_view text) {
  const MessageHeader header = text.size() << 8U | static_cast<uint8_t>(kind);
  const std::string bytes = std::string(reinterpret_cast<const char*>(&header), sizeof header) +=
      text;
  const std::scoped_lock lock(send_mutex_);
  for (std::string_view remaining = bytes; !remaining.empty();) {
    const ssize_t sent_byte_count =
        ::send(socket_.get_descriptor(), remaining.data(), remaining.size(), MSG_NOSIGNAL);
    if (sent_byte_count < 0 && errno != EINTR) return;
    if (sent_byte_count > 0) remaining.remove_prefix(sent_byte_count);
  }
}

std::optional<WorkerMessage> MessageChannel::receive() {
  MessageHeader header = 0;
  if (!receive_exactly(socket_.get_descriptor(), reinterpret_cast<char*>(&header), sizeof header))
    return {};
  WorkerMessage message{static_cast<WorkerMessage::Kind>(header & 0xFFU),
                        std::string(header >> 8U, '\0')};
  if (!receive_exactly(socket_.get_descriptor(), message.text.data(), message.text.size()))
    return {};
  return message;
}

bool MessageChannel::wait_until_readable(int timeout_milliseconds) const {
  pollfd poll_request{socket_.get_descriptor(), POLLIN, 0};
  return ::poll(&poll_request, 1, timeout_milliseconds) > 0;
}

FileDescriptor SharedWorkerState::create_memory_file(size_t slot_count) {
  const std::string error_message = "cannot share memory with the worker";
  FileDescriptor file(
      check_system_call(memfd_create("melon-worker-state", MFD_CLOEXEC), error_message));
  check_system_call(
      ftruncate(file.get_descriptor(),
                static_cast<off_t>(sizeof(RunStatus) + slot_count * sizeof(TaskSlot))),
      error_message);
  return file;
}

SharedWorkerState::SharedWorkerState(const FileDescriptor& file)
    : byte_count_(
          check_system_call(lseek(file.get_descriptor(), 0, SEEK_END),
                            "`melon worker` is an internal command that only melon may start")),
      memory_(mmap(nullptr, byte_count_, PROT_READ | PROT_WRITE, MAP_SHARED, file.get_descriptor(),
                   0)) {
  if (memory_ == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
}

SharedWorkerState::~SharedWorkerState() { munmap(memory_, byte_count_); }

std::span<SharedWorkerState::TaskSlot> SharedWorkerState::get_task_slots() const {
  return {reinterpret_cast<TaskSlot*>(&get_run_status() + 1),
          (byte_count_ - sizeof(RunStatus)) / sizeof(TaskSlot)};
}

}  // namespace melon::core
