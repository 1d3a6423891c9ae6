// One key from start to end: the settings, then the graph.
#pragma once

#include <hoplite/ir/detail/sweep.hpp>
#include <hoplite/passes/cache_key/detail/describe.hpp>
#include <hoplite/passes/cache_key/detail/graph_hasher.hpp>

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

class key_search {
 public:
  key_search(const ir_index& ir, cache_key_params params, function_ref<void(std::string_view)> update,
             std::string_view release)
      : ir_(ir), params_(std::move(params)), out_(update), hasher_(ir, params_, out_), order_(ir) {
    hash_settings(release);
    hasher_.start();
    if (ir.values(ir.entry()).empty()) hash_to_end();  // no search will reach a vertex
  }

  void hash_through(node_id node, const dataflow_graph& g) { order_.run_through(node, g, hasher_); }
  void hash_to_end() { order_.run_to_end(hasher_); }

  /// The result lacks only the digest.
  cache_key_result& finish() {
    if (!order_.has_ended()) fail("there is no key yet: the search has not finished the top graph");
    if (std::exchange(is_finished_, true)) return result_;
    if (std::optional<bypass> found = hasher_.finish()) result_.bypassed = std::move(found);
    out_.flush();
    result_.symbols = hasher_.symbols().symbols();
    result_.input_symbols = hasher_.input_symbols();
    result_.attributes = hasher_.attributes();
    if (params_.describe && !result_.bypassed) describer(ir_, hasher_, result_.facts).describe_graph(params_);
    return result_;
  }

 private:
  void setting(std::string_view name, std::string_view value) {
    out_.text(name);
    out_.text(value);
    if (params_.describe)
      result_.facts.push_back({key_fact::setting, std::string(name), {}, {{"", std::string(value)}}});
  }

  void hash_settings(std::string_view release) {
    const std::size_t input_count = ir_.inputs(ir_.entry()).size();
    out_.word(key_format);
    setting("hoplite's version", release);
    setting("the set of inputs that share memory", spell_sharing(params_.inputs, input_count));
    setting("the set of donated inputs", spell_positions(params_.inputs.donated, input_count));
    const tensor_defaults& defaults = ir_.ops().defaults();
    // PyTorch's own defaults are left out, so that the key's format stays the same for them.
    if (defaults.floating() != dtype::f32) setting("the default dtype", to_string(defaults.floating()));
    if (defaults.place() != device{}) setting("the default device", to_string(defaults.place()));
    out_.word(params_.parts.size());
    for (const auto& [name, value] : params_.parts) {
      if (!value && !result_.bypassed)
        result_.bypassed = bypass{bypass_cause::unstable_part, {}, {}, name + " has no stable identifier"};
      setting(name, value.value_or(""));
    }
  }

  const ir_index& ir_;
  cache_key_params params_;
  word_stream out_;
  graph_hasher hasher_;
  sweep order_;
  cache_key_result result_;
  bool is_finished_ = false;
};

}  // namespace hoplite::detail::keying
