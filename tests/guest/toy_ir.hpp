// A host compiler's own IR, as small as one can be, and its adaptation to hoplite.
#pragma once

#include <algorithm>
#include <hoplite/ir/ir_traits.hpp>
#include <vector>

namespace toy {

struct instruction {
  hoplite::op_id op;
  hoplite::argument_span arguments;
  hoplite::value_type type;
};

/// One block of straight-line code. A value is a position in `instructions`, which only grows.
struct function {
  std::vector<instruction> instructions;
  std::vector<hoplite::node_id> parameters;
  std::vector<hoplite::node_id> schedule;
  hoplite::argument returned;
  hoplite::arena storage;
};

hoplite::op_table operators();
/// Null, or what went wrong.
const char* run_passes(function& f, const hoplite::op_table& ops);

}  // namespace toy

template <>
struct hoplite::ir_traits<toy::function> {
  ir_traits(const toy::function& read, const op_table&) : f(read) {}

  static body_id entry() { return body_id{0U}; }
  const std::vector<node_id>& inputs(body_id) const { return f.parameters; }
  const std::vector<node_id>& nodes(body_id) const { return f.schedule; }
  argument outputs(body_id, arena&) const { return f.returned; }
  op_id op(node_id node) const { return f.instructions[node.index].op; }
  argument_span arguments(node_id node, arena&) const { return f.instructions[node.index].arguments; }
  value_type meta(node_id node) const { return f.instructions[node.index].type; }

  static node_id insert_before(toy::function& g, body_id, node_id at, op_id callee, argument_span given,
                               const value_type& type) {
    const node_id node{g.instructions.size()};
    g.instructions.push_back({callee, deep_copy(g.storage, given), type});
    g.schedule.insert(std::find(g.schedule.begin(), g.schedule.end(), at), node);
    return node;
  }
  static void set_call(toy::function& g, node_id node, op_id callee, argument_span given) {
    g.instructions[node.index].op = callee;
    g.instructions[node.index].arguments = deep_copy(g.storage, given);
  }
  static void set_outputs(toy::function& g, body_id, const argument& values) {
    g.returned = deep_copy(g.storage, {&values, 1})[0];
  }
  static void set_meta(toy::function& g, node_id node, const value_type& type) {
    g.instructions[node.index].type = type;
  }
#ifndef TOY_WITHOUT_ERASE
  static void erase(toy::function& g, node_id node) { std::erase(g.schedule, node); }
#endif

  const toy::function& f;
};
