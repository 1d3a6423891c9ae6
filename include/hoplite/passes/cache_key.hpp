// The key that names a compilation: equal for graphs that mean the same, whatever their names.
#pragma once

#include <hoplite/passes/cache_key_types.hpp>
#include <hoplite/passes/detail/key/describe.hpp>
#include <hoplite/passes/detail/key/key_visitor.hpp>
#include <hoplite/support/version.hpp>

namespace hoplite {

namespace detail::keying {

/// Raise it when the words of a key change between two releases of one version.
inline constexpr std::uint64_t key_format = 1;

inline std::string spell_positions(std::vector<std::size_t> positions, std::size_t input_count) {
  std::sort(positions.begin(), positions.end());
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
  std::string text = "[";
  for (const std::size_t position : positions) {
    if (position >= input_count) fail("the input facts name input ", position, ", but the graph has ", input_count);
    text += concat(text.size() > 1 ? ", " : "", position);
  }
  return text + ']';
}

/// The same for any order of the groups, and within them.
inline std::string spell_sharing(const input_facts& facts, std::size_t input_count) {
  std::vector<std::string> groups;
  for (const auto& group : facts.shared) groups.push_back(spell_positions(group, input_count));
  std::sort(groups.begin(), groups.end());
  std::string text = "[";
  for (const std::string& group : groups) text += (text.size() > 1 ? ", " : "") + group;
  return text + ']';
}

/// Hands `update` all the bytes of the key. The result lacks only the digest.
inline cache_key_result hash_all(const ir_index& ir, const cache_key_params& params,
                                 function_ref<void(std::string_view)> update, std::string_view release = version) {
  cache_key_result result;
  word_stream out(update);
  const auto setting = [&](std::string_view name, std::string_view value) {
    out.text(name);
    out.text(value);
    if (params.describe) result.facts.push_back({key_fact::setting, std::string(name), {}, {{"", std::string(value)}}});
  };
  const std::size_t input_count = ir.inputs(ir.entry()).size();
  out.word(key_format);
  setting("hoplite's version", release);
  setting("the set of inputs that share memory", spell_sharing(params.inputs, input_count));
  setting("the set of donated inputs", spell_positions(params.inputs.donated, input_count));
  out.word(params.parts.size());
  for (const auto& [name, value] : params.parts) {
    if (!value && !result.bypassed)
      result.bypassed = bypass{bypass_cause::unstable_part, {}, {}, name + " has no stable identifier"};
    setting(name, value.value_or(""));
  }

  key_visitor visitor(ir, params, out);
  if (std::optional<bypass> found = visitor.hash_graph()) result.bypassed = std::move(found);
  out.flush();
  result.symbols = visitor.symbols().symbols();
  result.input_symbols = visitor.input_symbols();
  result.attributes = visitor.attributes();
  if (params.describe && !result.bypassed) describer(ir, visitor, result.facts).describe_graph(params);
  return result;
}

}  // namespace detail::keying

/// Gives a key, or the reason why the graph can have none. Pass a cryptographic `Hasher` if graphs may be crafted.
template <hasher Hasher = xxh3_hasher, class G>
cache_key_result cache_key(const G& g, const op_table& ops, const cache_key_params& params = {}) {
  if constexpr (detail::require_analysable<G>()) {
    ir_traits<G> ir{g, ops};
    Hasher state;
    auto update = [&](std::string_view bytes) { state.update(bytes); };
    cache_key_result result = detail::keying::hash_all(ir_index{ir, ops}, params, update);
    if (!result.bypassed) result.key = state.finish();
    return result;
  } else {
    return {};
  }
}

}  // namespace hoplite
