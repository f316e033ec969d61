// Shortens user-supplied text for messages and labels. Every function applies to_single_line() and
// never splits a UTF-8 sequence.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace melon::core {

enum class EllipsisPosition {
  end,     // appends "...", which does not count toward the limit
  middle,  // inserts "…" and keeps more of the end, where the names of swept models differ
};

// Keeps as many characters as fit in `max_size`. `measure_text` returns the size of a text in the
// unit of `max_size`, and must be additive over its characters.
std::string truncate_to_size(std::string_view text, double max_size, EllipsisPosition position,
                             const std::function<double(std::string_view)>& measure_text);

// Keeps the first `max_bytes`.
std::string truncate_text(std::string_view text, size_t max_bytes = 120);
// Removes the middle to fit `max_display_width` terminal columns.
std::string elide_middle(std::string_view text, size_t max_display_width);

}  // namespace melon::core
