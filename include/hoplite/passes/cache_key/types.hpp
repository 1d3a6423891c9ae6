// What `cache_key` takes and returns, and the comparison of two keys.
#pragma once

#include <cstdint>
#include <functional>
#include <hoplite/ir/input_facts.hpp>
#include <hoplite/shape/sym.hpp>
#include <hoplite/support/digest.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hoplite {

struct cache_key_params {
  input_facts inputs{};
  /// Whatever else shapes the result, by name: settings, custom passes, a free tag. A part with no value is one that
  /// has no stable identifier, and causes a bypass.
  std::map<std::string, std::optional<std::string>, std::less<>> parts{};
  /// Operators to treat as cacheable, by name, each with a version that enters the key of the graphs that call it.
  std::map<std::string, std::string, std::less<>> marked_cacheable{};
  /// Also list what was hashed, for `explain`. This costs far more than the key.
  bool describe = false;
};

enum class bypass_cause : std::uint8_t {
  uncacheable_operator,
  unknown_operator,
  missing_argument,  ///< one that the operator's `cacheable_with` names
  opaque_object,
  unknown_constant,  ///< a tensor constant with no digest of its values
  unstable_part,
  unrepresentable_size,
  no_shape_environment,
  disabled
};

struct bypass {
  bypass_cause cause = bypass_cause::uncacheable_operator;
  /// Empty if no operator is at fault.
  std::string op{};
  /// The calls that lead from the top graph to the node at fault, and then that node.
  std::vector<std::string> path{};
  /// All of the above, as a sentence.
  std::string reason{};
};

/// One thing that was hashed, in words.
struct key_fact {
  enum kind_type : std::uint8_t {
    setting,     ///< one that only one key has is a difference
    definition,  ///< of an operator or a symbol: compared if both keys have it
    step,        ///< only the first that differs is reported, since it shifts the rest
  };
  struct field {
    std::string name;
    std::string value;
    std::string place{};
  };

  kind_type kind = setting;
  std::string subject;
  /// What the graph calls it. Shown, and never compared.
  std::string own_name{};
  std::vector<field> fields{};
};

struct cache_key_result {
  /// Exactly one of these two is set.
  std::optional<digest> key{};
  std::optional<bypass> bypassed{};

  /// The graph's symbols in an order that their names don't affect. Graphs with one key correspond in this order, so
  /// whatever is cached must refer to symbols, and to attributes, by position.
  std::vector<sym> symbols{};
  /// How many of `symbols`, from the front, occur in the top graph's inputs.
  std::size_t input_symbols = 0;
  std::vector<std::string> attributes{};
  /// Empty unless `describe` was set.
  std::vector<key_fact> facts{};
};

/// "input 0: dtype f32, device cpu, ..."
inline std::string to_string(const key_fact& fact) {
  std::string text = fact.subject + ':';
  for (const key_fact::field& each : fact.fields) {
    text +=
        detail::concat(&each == fact.fields.data() ? " " : ", ", each.name, each.name.empty() ? "" : " ", each.value);
  }
  return text;
}

namespace detail::keying {

inline std::string located(std::string text, const key_fact& fact, std::string_view place = {}) {
  if (place.empty() && fact.own_name.empty()) return text;
  return concat(text, " (", fact.own_name, place.empty() || fact.own_name.empty() ? "" : ", ", place, ')');
}

inline void compare(const key_fact& a, const key_fact& b, std::vector<std::string>& lines) {
  const bool aligned = std::equal(a.fields.begin(), a.fields.end(), b.fields.begin(), b.fields.end(),
                                  [](const auto& x, const auto& y) { return x.name == y.name; });
  for (std::size_t i = 0; i < std::min(a.fields.size(), b.fields.size()); ++i) {
    const key_fact::field& was = a.fields[i];
    const key_fact::field& now = b.fields[i];
    if (was.name == now.name && was.value == now.value) continue;
    if (was.name.empty()) {
      lines.push_back(located(concat(a.subject, " changed from ", was.value, " to ", now.value), b));
    } else {
      const std::string renamed = was.name == now.name ? "" : now.name + ' ';
      lines.push_back(
          located(concat(a.subject, ": ", was.name, ' ', was.value, " became ", renamed, now.value), b, was.place));
    }
    if (!aligned) return;
  }
  if (!aligned) lines.push_back(concat(to_string(a), " became ", to_string(b)));
}

}  // namespace detail::keying

/// Where the keys with these facts part, one sentence each, such as "input 2: stride 64 became 128".
inline std::vector<std::string> explain(const std::vector<key_fact>& a, const std::vector<key_fact>& b) {
  std::map<std::string_view, const key_fact*> unmatched;
  for (const key_fact& fact : b) unmatched.emplace(fact.subject, &fact);
  std::vector<std::string> lines;
  bool parted = false;
  const auto report = [&](const key_fact& fact, const key_fact* other, std::string_view if_alone) {
    if (fact.kind == key_fact::step && parted) return;
    const std::size_t before = lines.size();
    if (other != nullptr) {
      detail::keying::compare(fact, *other, lines);
    } else if (fact.kind != key_fact::definition) {
      lines.push_back(detail::keying::located(detail::concat(fact.subject, if_alone), fact));
    }
    parted = parted || (fact.kind == key_fact::step && lines.size() > before);
  };
  for (const key_fact& fact : a) {
    const auto twin = unmatched.extract(fact.subject);
    report(fact, twin ? twin.mapped() : nullptr, " was removed");
  }
  for (const key_fact& fact : b) {
    if (unmatched.contains(fact.subject)) report(fact, nullptr, " was added");
  }
  return lines;
}

/// Empty exactly if both have a key and it is the same. Make both with `describe` set.
inline std::vector<std::string> explain(const cache_key_result& a, const cache_key_result& b) {
  std::vector<std::string> lines;
  if (a.bypassed) lines.push_back("the first graph has no key: " + a.bypassed->reason);
  if (b.bypassed) lines.push_back("the second graph has no key: " + b.bypassed->reason);
  if (!lines.empty() || a.key == b.key) return lines;
  if (a.facts.empty() || b.facts.empty()) fail("explain needs keys that were made with `describe` set");
  lines = explain(a.facts, b.facts);
  if (lines.empty()) lines.emplace_back("the keys differ, though all that was hashed reads the same");
  return lines;
}

}  // namespace hoplite
