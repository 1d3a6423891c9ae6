// How reading text fails.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <hoplite/support/error.hpp>

namespace hoplite {

/// `what()` is `file:line:column: cause`, then the line itself and a caret. Lines and columns count from 1.
class text_error : public error {
 public:
  text_error(std::string_view file, std::size_t line, std::size_t column, std::string_view cause,
             std::string_view excerpt = {})
      : error(detail::concat(file, ':', line, ':', column, ": ", cause, excerpt)), line_(line), column_(column) {}

  std::size_t line() const { return line_; }
  std::size_t column() const { return column_; }

 private:
  std::size_t line_;
  std::size_t column_;
};

}  // namespace hoplite
