// Finds the candidates whose results are stored back in the very place that they would be computed in.
#pragma once

#include <vector>

#include <hoplite/passes/reinplace/detail/facts.hpp>

namespace hoplite::detail::reinplacing {

/// An input that the body may write, and the output, if any, that should end up in it.
struct donation {
  std::uint32_t input = 0;
  slot_id output{};
  friend bool operator==(const donation&, const donation&) = default;
};

///     part = slice(x)
///     new = add(part, 1)              # destination: x, by the scatter
///     all = slice_scatter(x, new)     # destination: x, by the copy-back
///     copy_(x, all)
struct destination {
  node_id memory{};        ///< a value in the memory that the result ends up in; none if it has no destination
  candidate_id scatter{};  ///< what stores it there, unless a copy-back or a carried output does
};

class destinations {
 public:
  destinations(const graph_facts& facts, body_id body, std::span<const donation> donations)
      : facts_(facts), ir_(facts.ir), all_(facts.bodies[body].candidates), found_(all_.count) {
    if (found_.empty()) return;
    const argument_span outputs = elements_of(ir_.outputs(body));
    std::vector<bool> is_donated(ir_.inputs(body).size());
    for (const donation& each : donations) {
      is_donated[each.input] = true;
      if (!each.output || !outputs[each.output.index].is_value()) continue;
      const node_id input = ir_.inputs(body)[each.input];
      mark(outputs[each.output.index].node(), {input}, facts.layout(input), false);
    }
    for (const write_fact& write : facts.aliases[body].writes) {
      if (!is_store(ir_, write.call)) continue;
      const node_id root = facts.aliases.root(write.value);
      const bool is_given = ir_.position(root) < is_donated.size() && is_donated[ir_.position(root)];
      mark(ir_.arguments(write.call)[1].node(), {write.value}, facts.layout(write.value),
           facts.aliases[root].is_external && !is_given);
    }
    for (const candidate& each : facts.candidates[all_]) {
      if (each.source) mark(each.source, {each.base, facts.candidates.id_of(each)}, facts.parts_of(each)[0], false);
      for (std::size_t i = 0; each.kind == candidate_kind::join && i < each.parts.count; ++i) {
        const node_id part = ir_.arguments(each.call)[0].items()[i].node();
        mark(part, {each.base, facts.candidates.id_of(each)}, facts.parts_of(each)[i], false);
      }
    }
  }

  const destination& operator[](candidate_id of) const { return found_[all_.offset_of(of)]; }
  const destination& operator[](const candidate& of) const { return (*this)[facts_.candidates.id_of(of)]; }

 private:
  bool leads_to(node_id value, node_id memory, const tensor_type* written) const {
    const lineage home = facts_.lineage_of(memory);
    const node_id stored = facts_.aliases.root(value);
    for (std::size_t changes = 0; facts_.may_go_on(stored, changes, facts_.limits.layout_changes); ++changes) {
      const lineage from = facts_.lineage_of(value);
      const region at{facts_.layout(value), from.shift};
      if (from.root == home.root) return at.coincides({written, home.shift});
      const candidate_id maker = facts_[from.root].made_by;
      if (!maker || !at.coincides({facts_.layout(from.root)})) return false;
      value = facts_.candidates[maker].base;
    }
    return false;
  }

  /// Gives each step of the update that ends in `source` the destination `to`.
  void mark(node_id source, const destination& to, const tensor_type* written, bool is_callers) {
    candidate_id maker = facts_.version(source).made_by;
    if (!maker || written == nullptr || !leads_to(source, to.memory, written)) return;
    const sym bytes = byte_count(*written);
    for (; maker && !(*this)[maker].memory; maker = facts_.version(facts_.candidates[maker].base).made_by) {
      const node_id result = facts_.candidates[maker].result;
      const tensor_type* type = facts_.layout(result);
      if (result == facts_.aliases.root(to.memory) || type == nullptr) return;
      // Without layouts, a reshape's sizes may be symbols of their own.
      const truth is_as_large = type == written ? truth::yes : equal(byte_count(*type), bytes);
      if (is_as_large == truth::no || (is_as_large == truth::maybe && ir_.has_layouts())) return;
      if (is_callers && facts_[result].escapes) return;
      const bool is_apart = to.scatter && lives_apart(result, source, facts_.candidates[to.scatter].call);
      if (is_apart && !facts_.candidates[maker].is_wished()) return;
      found_[all_.offset_of(maker)] = to;
    }
  }

  /// An earlier step of an update, or a source that is read again after its store, is a tensor in its own right. It
  /// would cost a copy to get it back out.
  bool lives_apart(node_id step, node_id source, node_id store) const {
    const bool is_shared = facts_[step].first_read && facts_.only_read(step) == nullptr;
    return (is_shared && step != facts_.aliases.root(source)) || facts_[step].last_read > ir_.position(store);
  }

  const graph_facts& facts_;
  const ir_index& ir_;
  id_range<candidate_id> all_;
  large_vector<destination> found_;
};

}  // namespace hoplite::detail::reinplacing
