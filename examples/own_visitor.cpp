// Extends one of hoplite's visitors, runs Boost.Graph's searches on an IR of its own, and asks about its memory.
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <hoplite/hoplite.hpp>
#include <iostream>
#include <map>

using namespace hoplite;

struct instruction {
  std::string name;
  std::string opcode;  ///< empty for an input
  std::vector<argument> operands;
  value_type type;
};

/// A value is a position in the list, which starts with the inputs and ends with the result.
struct program {
  std::vector<instruction> code;
};

template <>
struct hoplite::ir_traits<program> {
  ir_traits(const program& source, const op_table& table) : code(source.code), ops(table) {}

  static body_id entry() { return body_id{0U}; }
  std::vector<node_id> inputs(body_id) const { return ids(true); }
  std::vector<node_id> nodes(body_id) const { return ids(false); }
  argument outputs(body_id, arena&) const { return node_id{code.size() - 1}; }
  op_id op(node_id node) const { return ops.find(code[node.index].opcode); }
  argument_span arguments(node_id node, arena&) const { return code[node.index].operands; }
  const value_type& meta(node_id node) const { return code[node.index].type; }
  std::string name(node_id node) const { return code[node.index].name; }

  std::vector<node_id> ids(bool of_inputs) const {
    std::vector<node_id> found;
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (code[i].opcode.empty() == of_inputs) found.emplace_back(i);
    }
    return found;
  }

  const std::vector<instruction>& code;
  const op_table& ops;
};

constexpr std::array operators{op_def{.schema = "toy::exp(Tensor x) -> Tensor"},
                               op_def{.schema = "toy::row(Tensor(a) x, int at) -> Tensor(a)"},
                               op_def{.schema = "toy::dot(Tensor x, Tensor y) -> Tensor"}};

/// Counts the uses of each buffer, through whichever views.
struct use_counter : view_base_visitor {
  use_counter(const ir_index& ir, std::map<std::string, int>& counts) : view_base_visitor(ir), uses(&counts) {}

  void finish_vertex(node_id node, const dataflow_graph& g) const {
    view_base_visitor::finish_vertex(node, g);
    if (base(node) != node) return;  // making a view uses nothing
    for_each_value(g.ir().arguments(node), [&](node_id operand) { ++(*uses)[g.ir().name(base(operand))]; });
  }

  std::map<std::string, int>* uses;  // Boost.Graph copies visitors, so results live outside
};

int main() {
  const auto row_at = [](int offset) {
    tensor_type row = contiguous(dtype::f32, {8});
    row.offset = offset;
    return row;
  };
  const node_id x{0U}, y{1U}, upper{2U}, lower{3U}, result{4U};
  const program toy{{{"x", "", {}, contiguous(dtype::f32, {2, 8})},
                     {"y", "toy::exp", {x}, contiguous(dtype::f32, {2, 8})},
                     {"upper", "toy::row", {y, argument::integer(0)}, row_at(0)},
                     {"lower", "toy::row", {y, argument::integer(1)}, row_at(8)},
                     {"result", "toy::dot", {upper, lower}, contiguous(dtype::f32, {})}}};
  const op_table ops(operators);

  ir_traits<program> traits{toy, ops};
  const ir_index ir{traits, ops};
  const dataflow_graph top(ir, ir.entry());

  std::map<std::string, int> uses;
  boost::depth_first_search(top, boost::visitor(use_counter(ir, uses)));
  for (const auto& [buffer, count] : uses) std::cout << "uses of " << buffer << ": " << count << '\n';

  std::vector<int> steps(num_vertices(top));
  const auto distance = boost::make_iterator_property_map(steps.begin(), get(boost::vertex_index, top));
  const auto measure = boost::make_bfs_visitor(boost::record_distances(distance, boost::on_tree_edge()));
  boost::breadth_first_search(top, result, boost::visitor(measure));
  std::cout << "steps from x to the result: " << distance[x] << '\n';

  const aliasing aliases(ir);
  const lifetimes lives(aliases);
  const bool are_apart = aliases.overlap(upper, lower) == truth::no;
  const node_id last = lives.last_access(upper);
  std::cout << "the rows of " << ir.name(aliases.base(upper)) << (are_apart ? " are apart" : " may overlap")
            << ", and it is free after " << ir.name(last) << '\n';

  return uses["y"] == 2 && distance[x] == 3 && are_apart && last == result && !lives.outlives_body(y) ? 0 : 1;
}
