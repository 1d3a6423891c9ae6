// PyTorch's `# File:` comments, each of which says what line of the user's program the next statements come from.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <hoplite/text/detail/letters.hpp>
#include <hoplite/text/detail/limits.hpp>

namespace hoplite::detail::text {

class source_lines {
 public:
  /// Give it the text's comments and classes in order. Other remarks may stand before `File:`.
  void take_comment(std::string_view comment) {
    constexpr std::string_view mark = " File: ";
    if (const std::size_t at = comment.find(mark); at != std::string_view::npos) {
      changes_.push_back(trim(comment.substr(at + mark.size(), max_source_line_bytes)));
    } else if (comment.find(" No stacktrace found") != std::string_view::npos) {
      end_at(comment);
    }
  }

  /// The statements after `line` come from nowhere, until the next comment says otherwise.
  void end_at(std::string_view line) {
    if (!changes_.empty()) changes_.push_back(line.substr(0, 0));
  }

  /// Empty if the statement at `place` has none. `passed` starts at 0, and spares each later place a search.
  std::string_view at(const char* place, std::size_t& passed) const {
    while (passed < changes_.size() && changes_[passed].data() < place) ++passed;
    return passed == 0 ? std::string_view{} : changes_[passed - 1];
  }

 private:
  std::vector<std::string_view> changes_;  ///< they point into the text, the empty ones too
};

}  // namespace hoplite::detail::text
