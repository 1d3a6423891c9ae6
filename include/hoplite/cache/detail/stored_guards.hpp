// Guards as entries hold them: one a line, over symbols that are named by position.
#pragma once

#include <hoplite/passes/cache_key/detail/symbol_order.hpp>
#include <hoplite/shape/guards.hpp>
#include <hoplite/shape/sym_parser.hpp>

namespace hoplite::detail::caching {

inline constexpr std::string_view bits_marker = " has the bits ";

/// Pairs a graph's input symbols with their stand-ins. An unknown among them keeps its position, and matches nothing.
class guard_codec {
 public:
  explicit guard_codec(std::span<const sym> symbols) {
    for (std::size_t i = 0; i < symbols.size(); ++i) {
      if (symbols[i].is_unknown()) continue;
      const sym stand_in = keying::numbered_symbol(symbols[i], i);
      to_stored_.emplace(as_atom(symbols[i])->name, stand_in);
      to_own_.emplace(as_atom(stand_in)->name, symbols[i]);
    }
  }

  /// Nothing if a guard would not read back as it is.
  std::optional<std::string> encode(std::span<const guard> guards) const {
    std::string text;
    for (const guard& each : guards) {
      const sym stored = translated(each.expression, to_stored_);
      const std::string spelled = to_string(stored);
      if (stored.is_unknown() || parse(spelled) != stored) return std::nullopt;
      text += each.bits ? concat(spelled, bits_marker, *each.bits, '\n') : spelled + '\n';
    }
    return text;
  }

  /// Takes any text. Nothing if it isn't guards over these symbols.
  std::optional<std::vector<guard>> decode(std::string_view text) const {
    std::vector<guard> guards;
    while (!text.empty()) {
      const std::size_t end = text.find('\n');
      if (end == std::string_view::npos) return std::nullopt;
      const std::string_view line = text.substr(0, end);
      text.remove_prefix(end + 1);
      const std::size_t marker = line.find(bits_marker);
      guard& added = guards.emplace_back(guard{translated(parse(line.substr(0, marker)), to_own_)});
      if (added.expression.is_unknown()) return std::nullopt;
      if (marker == std::string_view::npos) continue;
      const char* const last = line.data() + line.size();
      const auto [stop, problem] =
          std::from_chars(line.data() + marker + bits_marker.size(), last, added.bits.emplace());
      if (problem != std::errc{} || stop != last) return std::nullopt;
    }
    return guards;
  }

 private:
  using symbol_map = std::map<std::string, sym, std::less<>>;

  static sym translated(const sym& value, const symbol_map& names) {
    return substitute(value, [&](std::string_view name) {
      const auto found = names.find(name);
      return found == names.end() ? sym::unknown() : found->second;
    });
  }

  sym parse(std::string_view text) const {
    const parsed_sym parsed = parse_sym(text, [&](std::string_view name) {
      const auto found = to_own_.find(name);
      return found == to_own_.end() ? interval{} : as_atom(found->second)->range;
    });
    return parsed ? parsed.value : sym::unknown();
  }

  symbol_map to_stored_;
  symbol_map to_own_;
};

}  // namespace hoplite::detail::caching
