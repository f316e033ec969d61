// Prints progress to stderr: on a terminal, a bar with the estimated remaining time; otherwise, one
// line every 30 seconds.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace melon::core {

class ProgressDisplay {
 public:
  ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { clear(); }

  void update(uint64_t finished_count, uint64_t task_count);
  // Erases the bar so that other text can be printed.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  bool is_terminal_;
  bool is_bar_visible_ = false;
  std::optional<uint64_t> initial_finished_count_;
  Clock::time_point start_time_;
  Clock::time_point last_update_time_ = Clock::now();
};

}  // namespace melon::core
