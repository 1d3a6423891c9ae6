// Defines what passes/cache_key.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/passes/cache_key.hpp>
#include <hoplite/passes/cache_key/detail/describe.hpp>
#include <hoplite/passes/cache_key/detail/key_visitor.hpp>

namespace hoplite::detail::keying {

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

HOPLITE_DECL cache_key_result hash_all(const ir_index& ir, const cache_key_params& params,
                                       function_ref<void(std::string_view)> update, std::string_view release) {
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
  const tensor_defaults& defaults = ir.ops().defaults();
  // PyTorch's own defaults are left out, so that the key's format stays the same for them.
  if (defaults.floating() != dtype::f32) setting("the default dtype", to_string(defaults.floating()));
  if (defaults.place() != device{}) setting("the default device", to_string(defaults.place()));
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

}  // namespace hoplite::detail::keying
