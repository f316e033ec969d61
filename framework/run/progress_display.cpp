#include "run/progress_display.hpp"

#include <unistd.h>

#include <cmath>
#include <cstdio>

#include "text/format.hpp"

namespace melon::core {
namespace {

constexpr const char* erase_line_sequence = "\r\x1b[K";

std::string format_duration(double seconds) {
  const auto whole_seconds = static_cast<uint64_t>(std::ceil(seconds));
  if (whole_seconds < 60) return format_text("{} s", whole_seconds);
  if (whole_seconds < 3600)
    return format_text("{} min {} s", whole_seconds / 60, whole_seconds % 60);
  return format_text("{} h {} min", whole_seconds / 3600, whole_seconds % 3600 / 60);
}

}  // namespace

ProgressDisplay::ProgressDisplay() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressDisplay::update(uint64_t finished_count, uint64_t task_count) {
  using namespace std::chrono_literals;
  if (finished_count >= task_count) {
    clear();
    return;
  }
  const Clock::time_point now = Clock::now();
  if (!initial_finished_count_) {
    initial_finished_count_ = finished_count;
    start_time_ = now;
  }
  if (now - last_update_time_ < (is_terminal_ ? 100ms : 30'000ms)) return;
  last_update_time_ = now;

  std::string line = format_text("{}/{} tasks", finished_count, task_count);
  if (finished_count > *initial_finished_count_) {
    const double seconds_per_task = std::chrono::duration<double>(now - start_time_).count() /
                                    static_cast<double>(finished_count - *initial_finished_count_);
    line += ", " +
            format_duration(seconds_per_task * static_cast<double>(task_count - finished_count)) +
            " remaining";
  }
  if (is_terminal_) {
    constexpr size_t bar_width = 24;
    const std::string bar(bar_width * finished_count / task_count, '#');
    std::fputs(format_text("{}[{:.<{}}] {}", erase_line_sequence, bar, bar_width, line).c_str(),
               stderr);
    is_bar_visible_ = true;
  } else {
    std::fputs((line + '\n').c_str(), stderr);
  }
}

void ProgressDisplay::clear() {
  if (is_bar_visible_) std::fputs(erase_line_sequence, stderr);
  is_bar_visible_ = false;
}

}  // namespace melon::core
