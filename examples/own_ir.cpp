// Adapts a pointer-based IR with a loop operator of its own, runs the passes on it, and gets a cache hit.
#include <algorithm>
#include <hoplite/cache/compile_cache.hpp>
#include <hoplite/cache/memory_store.hpp>
#include <hoplite/ir/id_map.hpp>
#include <hoplite/ops/group.hpp>
#include <hoplite/passes/functionalize.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <iostream>
#include <list>

using namespace hoplite;

namespace toy {

struct instruction;
struct block;

/// A value, a block, a list of operands or a literal.
struct operand {
  instruction* value = nullptr;
  block* body = nullptr;
  std::vector<operand> items{};
  argument literal{};  ///< for a list, only its kind
};

struct instruction {
  block* parent = nullptr;
  std::string opcode{};
  std::vector<operand> operands{};
  value_type type{};
};

struct block {
  std::list<instruction> parameters;
  std::list<instruction> code;
  operand result;
};

struct module {
  std::list<block> blocks;  ///< the first is the entry
  arena strings;
  // Kept here, and not in the traits, so that the ids in a pass's result can be looked up afterwards.
  mutable id_map<instruction*> node_ids;
  mutable id_map<block*, body_id> body_ids;
};

}  // namespace toy

template <>
struct hoplite::ir_traits<toy::module> {
  ir_traits(const toy::module& module, const op_table& ops) : module_(module), ops_(ops) {}

  static body_id entry() { return body_id{0U}; }
  std::vector<node_id> inputs(body_id body) const { return ids(at(body).parameters); }
  std::vector<node_id> nodes(body_id body) const { return ids(at(body).code); }
  argument outputs(body_id body, arena& storage) const { return read(at(body).result, storage); }
  op_id op(node_id node) const { return ops_.find(at(node).opcode); }
  argument_span arguments(node_id node, arena& storage) const { return read(at(node).operands, storage); }
  const value_type& meta(node_id node) const { return at(node).type; }

  node_id insert_before(toy::module& m, body_id body, node_id next, op_id callee, argument_span given,
                        const value_type& type) const {
    const auto place = next ? position(next) : at(body).code.end();
    const node_id node = m.node_ids(&*at(body).code.insert(place, {.parent = &at(body), .type = type}));
    set_call(m, node, callee, given);
    return node;
  }
  void set_call(toy::module& m, node_id node, op_id callee, argument_span given) const {
    if (callee) at(node).opcode = ops_[callee].name;
    at(node).operands = write(m, argument::list(given)).items;
  }
  void set_outputs(toy::module& m, body_id body, const argument& values) const { at(body).result = write(m, values); }
  void set_meta(toy::module&, node_id node, const value_type& type) const { at(node).type = type; }
  void erase(toy::module& m, node_id node) const {
    at(node).parent->code.erase(position(node));
    m.node_ids.forget(node);
  }

 private:
  toy::instruction& at(node_id node) const { return *module_.node_ids[node]; }
  toy::block& at(body_id body) const { return *module_.body_ids[body]; }

  std::list<toy::instruction>::iterator position(node_id node) const {
    return std::ranges::find_if(at(node).parent->code, [&](const auto& each) { return &each == &at(node); });
  }

  std::vector<node_id> ids(std::list<toy::instruction>& list) const {
    std::vector<node_id> found;
    for (toy::instruction& each : list) found.push_back(module_.node_ids(&each));
    return found;
  }

  argument read(const toy::operand& given, arena& storage) const {
    if (given.value != nullptr) return module_.node_ids(given.value);
    if (given.body != nullptr) return argument::of(module_.body_ids(given.body));
    return given.literal.has_items() ? given.literal.with_items(read(given.items, storage)) : given.literal;
  }

  argument_span read(const std::vector<toy::operand>& given, arena& storage) const {
    const std::span<argument> all = storage.allocate<argument>(given.size());
    for (std::size_t i = 0; i < given.size(); ++i) all[i] = read(given[i], storage);
    return all;
  }

  toy::operand write(toy::module& m, const argument& given) const {
    if (given.is_value()) return {.value = &at(given.node())};
    if (given.is(argument_kind::subgraph)) return {.body = &at(given.body())};
    if (!given.has_items()) return {.literal = deep_copy(m.strings, {&given, 1})[0]};
    toy::operand list{.literal = given.with_items({})};
    for (const argument& item : given.items()) list.items.push_back(write(m, item));
    return list;
  }

  const toy::module& module_;
  const op_table& ops_;
};

namespace toy {

struct bump {
  static constexpr op_def def{.schema = "toy::bump(Tensor(a!) x) -> ()"};
};
struct put {
  static constexpr op_def def{
      .schema = "toy::put(Tensor self, int at, Tensor row) -> Tensor", .copies_base = true, .in_place = "toy::put_"};
};
struct put_in_place {
  static constexpr op_def def{.schema = "toy::put_(Tensor(a!) self, int at, Tensor row) -> Tensor(a!)"};
};
struct repeat {
  static constexpr op_def def{
      .schema = "toy::repeat(Graph body, int trips, Tensor[] state, Tensor[] extra) -> Tensor[]",
      .cacheable = true,
      .subgraphs = {{"body", runs::repeatedly, {carry("state"), capture("extra")}, {carry("state")}}}};
};

// What the passes put into a graph.
constexpr std::array glue{
    op_def{.schema = "toy::item(Any tuple, Any index) -> Any", .role = role::getitem},
    op_def{.schema = "toy::clone(Tensor self, *, MemoryFormat? memory_format=None) -> Tensor", .role = role::clone},
    op_def{.schema = "toy::assign(Tensor(a!) self, Tensor src, bool non_blocking=False) -> Tensor(a!)",
           .overwrites = "self",
           .role = role::copy_into},
    op_def{.schema = "toy::pure(Op op, Any[] arguments, Tensor[] bases) -> Any[]",
           .cacheable = true,
           .role = role::functional_v2}};

operand list(std::vector<operand> items) { return {.items = std::move(items), .literal = argument::list({})}; }
operand number(int value) { return {.literal = argument::integer(value)}; }
operand parameter(block& of, const value_type& type) {
  return {&of.parameters.emplace_back(instruction{.parent = &of, .type = type})};
}
operand call(block& in, std::string opcode, std::vector<operand> operands, const value_type& type = {}) {
  return {&in.code.emplace_back(instruction{&in, std::move(opcode), std::move(operands), type})};
}

/// bump(row); assign(table, repeat(trips, table -> put(table, 0, row)))
module example(int trips) {
  const tensor_type table_type = contiguous(dtype::f32, {1024, 64});
  const tensor_type row_type = contiguous(dtype::f32, {64});
  module m;
  block& top = m.blocks.emplace_back();
  m.body_ids(&top);  // the first to be numbered gets 0

  block& body = m.blocks.emplace_back();
  const operand state = parameter(body, table_type);
  body.result = list({call(body, "toy::put", {state, number(0), parameter(body, row_type)}, table_type)});

  const operand table = parameter(top, table_type);
  const operand row = parameter(top, row_type);
  call(top, "toy::bump", {row});
  const operand loop = call(top, "toy::repeat", {{.body = &body}, number(trips), list({table}), list({row})});
  call(top, "toy::assign", {table, call(top, "toy::item", {loop, number(0)}, table_type)}, table_type);
  top.result = list({});
  return m;
}

std::string opcodes(const module& m) {
  std::string text;
  for (const block& each : m.blocks) {
    text += '{';
    for (const instruction& step : each.code) text += ' ' + step.opcode.substr(step.opcode.rfind(':') + 1);
    text += " }";
  }
  return text;
}

struct backend {
  static constexpr std::string_view name = "toy";
  static std::string version() { return "1"; }
  static std::string compile(const module& m, compile_context&) { return opcodes(m); }
};

}  // namespace toy

int main() {
  const op_table ops(group<toy::bump, toy::put, toy::put_in_place, toy::repeat>, toy::glue);
  compile_cache cache{memory_store()};
  toy::backend backend;

  std::string log;
  for (const int trips : {3, 3, 4}) {
    toy::module m = toy::example(trips);
    functionalize(m, ops);
    std::cout << "pure:     " << toy::opcodes(m) << '\n';
    const reinplace_result result = reinplace(m, ops);
    for (const kept_copy& copy : result.kept_copies) std::cout << copy.reason << '\n';
    const compile_result compiled = cache.get_or_compile(m, ops, backend);
    std::cout << "in place: " << compiled.code << ", " << to_string(compiled.outcome) << '\n';

    if (!result.kept_copies.empty() || compiled.code.find("put_") == std::string::npos) return 1;
    log += std::string(to_string(compiled.outcome)) + ' ';
  }
  return log == "miss hit miss " ? 0 : 1;
}
