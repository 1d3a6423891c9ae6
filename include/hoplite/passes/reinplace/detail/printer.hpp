// Prints one plan of one body: where each version lives and who reads it, then each verdict and the order.
#pragma once

#include <string>
#include <vector>

#include <hoplite/passes/reinplace/detail/returned_views.hpp>

namespace hoplite::detail::reinplacing {

class analysis_printer : body_view {
 public:
  explicit analysis_printer(const body_state& state) : body_view(state) {}

  std::string run(plan_id own, std::span<const node_id> order) {
    text_ = concat("plan ", own.index, state_.body == ir_.entry() ? ": the top graph" : ": a subgraph", "\n");
    for (const donation& each : state_.request.donations) {
      text_ += concat("  may write ", ir_.name(ir_.inputs(state_.body)[each.input]),
                      each.output ? concat(", which output ", each.output.index, " should be") : "", "\n");
    }
    for (const auto& [written, other] : state_.request.overlaps) {
      text_ += concat("  ", ir_.name(ir_.inputs(state_.body)[other]), " may overlap ",
                      ir_.name(ir_.inputs(state_.body)[written]), "\n");
    }
    print_memory();
    for (const node_id node : order) print_decision(node);
    const auto is_earlier = [&](node_id a, node_id b) { return ir_.position(a) < ir_.position(b); };
    if (std::is_sorted(order.begin(), order.end(), is_earlier)) return text_;
    text_ += "  order:";
    for (const node_id node : order) text_ += concat(" ", ir_.name(node));
    return text_ + "\n";
  }

 private:
  static std::string spell(const region& where) {
    if (where.type == nullptr) return "(no layout)";
    tensor_type type = *where.type;
    type.offset = 0;
    return concat(to_string(type), " at ", to_string(where.offset()));
  }

  static std::string_view spell(objector by) {
    constexpr std::array names{"", "Layout", "Outputs", "Writes", "Ownership", "Reads", "profit"};
    return names[static_cast<std::size_t>(by)];
  }

  static std::string_view spell(outcome what) {
    constexpr std::array names{"pure", "in place", "shared", "on a copy"};
    return names[static_cast<std::size_t>(what)];
  }

  static std::string_view spell(candidate_kind kind) {
    constexpr std::array names{"scatter", "twin", "wrapper", "clone", "join", "carry", "operand"};
    return names[static_cast<std::size_t>(kind)];
  }

  void print_memory() {
    id_vector<allocation_id, std::string> versions(memory_.allocation_count());
    for (const node_id value : ir_.values(state_.body)) {
      const allocation_id at = memory_.of(value).allocation;
      if (!at || aliases_.root(value) != value) continue;
      versions[at] += concat("    ", ir_.name(value), ": ", spell(memory_.region_of(value)), readers_of(value), "\n");
    }
    for (allocation_id at(0); at != versions.next_id(); ++at.index) {
      const allocation& each = memory_[at];
      const allocation_id name = memory_.name_of_buffer(at);
      text_ += concat("  allocation ", at.index, each.is_external ? ", the caller's" : "",
                      facts_.has_unknown_aliases(each.root) ? ", with unknown aliases" : "",
                      memory_.buffer_of(at).size > 1 ? concat(", in buffer ", name.index) : "",
                      each.may_alias ? ", may alias the others there" : "", "\n", versions[at]);
    }
  }

  std::string readers_of(node_id root) const {
    std::string all;
    for (read_id at = facts_[root].first_read; at; at = facts_.reads[at].next) {
      const read& each = facts_.reads[at];
      all += concat(all.empty() ? ", read by " : ", ", each.node ? ir_.name(each.node) : "the return",
                    each.value == root ? "" : concat(" as ", ir_.name(each.value)),
                    each.started_by ? concat(" for ", ir_.name(each.started_by)) : "");
    }
    return all;
  }

  void print_decision(node_id node) {
    const std::string start = concat("  ", ir_.name(node), ": ");
    for (const candidate& each : facts_.candidates_of(node)) {
      text_ += concat(start, spell(each.kind), each.writes_out() ? " with `out` " : " of ", ir_.name(each.base));
      if (each.next_in_ring) text_ += concat(", handed to ", ir_.name(facts_.candidates[each.next_in_ring].base));
      if (each.is_for_subgraph() && each.overwrites) text_ += ", as scratch";
      for (const tensor_type* part : facts_.parts_of(each)) {
        if (part != facts_.layout(each.base)) text_ += concat(", part ", spell(memory_.region_in(each.base, part)));
      }
      if (const node_id home = state_.destination_of[each].memory) text_ += concat(", destination ", ir_.name(home));
      const verdict& made = state_.decided[each];
      text_ += concat(": ", spell(made.what));
      if (!made.takes_base()) {
        text_ += concat(" (", spell(made.why_not.by), ": ", to_string(made.why_not.cause),
                        made.why_not.reader ? concat(", ", ir_.name(made.why_not.reader)) : "", ")");
      }
      text_ += "\n";
    }
    if (is_copied_output(facts_, node)) text_ += start + "is returned as a copy\n";
    const replacements& given = state_.decided.given_to(node);
    for (const node_id operand : given.copied_operands)
      text_ += concat(start, "reads a copy of ", ir_.name(operand), "\n");
    for (const saved_view& each : given.saved) text_ += concat(start, "saves ", ir_.name(each.value), "\n");
    for (const chosen_plan& callee : given.callees) text_ += concat(start, "calls plan ", callee.plan.index, "\n");

    const store_form form = state_.decided.store_of(node);
    const auto print_store = [&](node_id source, store_form how) {
      constexpr std::array forms{" is copied", " is already there", " is computed there"};
      text_ += concat(start, ir_.name(source), forms[static_cast<std::size_t>(how)], "\n");
    };
    const bool stores = form != store_form::copy || is_store(ir_, node);
    const node_id stored = stores ? ir_.arguments(node)[1].node() : node;
    if (stores) print_store(stored, form);
    for (std::size_t i = 0; i < given.parts.size(); ++i)
      print_store(ir_.arguments(stored)[0].items()[i].node(), given.parts[i]);
  }

  std::string text_;
};

}  // namespace hoplite::detail::reinplacing
