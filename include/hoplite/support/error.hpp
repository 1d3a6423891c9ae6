// The one way in which hoplite fails.
#pragma once

#include <boost/throw_exception.hpp>
#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>

namespace hoplite {

/// Every failure is this type or derives from it.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

// Out of line: messages are many, and none is in a hurry.
[[gnu::noinline]] inline void append(std::string& out, std::string_view text) { out += text; }
[[gnu::noinline]] inline void append(std::string& out, char letter) { out += letter; }

template <std::integral Number>
[[gnu::noinline]] void append(std::string& out, Number number) {
  out += std::to_string(number);
}

template <class T>
requires requires(const T& value) { to_string(value); }
[[gnu::noinline]] void append(std::string& out, const T& value) { out += to_string(value); }

/// Joins strings, integers and whatever has a `to_string`.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string out;
  (append(out, parts), ...);
  return out;
}

}  // namespace detail

/// Throws `problem`. A host built without exceptions gets it in its own `boost::throw_exception`.
template <std::derived_from<error> Error>
[[noreturn, gnu::cold, gnu::noinline]] void fail_with(const Error& problem) {
  boost::throw_exception(problem);
}

/// Fails with the parts joined into one message.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  fail_with(error(detail::concat(parts...)));
}

}  // namespace hoplite
