// Draws a module for Graphviz.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hoplite/ir/ir_index.hpp>
#include <hoplite/ops/detail/call_traits.hpp>
#include <hoplite/ops/subgraph_binding.hpp>
#include <hoplite/text/detail/body_paths.hpp>
#include <hoplite/text/module.hpp>
#include <hoplite/text/report.hpp>

namespace hoplite {
namespace detail::text {

/// One line of a label, safe inside quotes.
inline std::string dot_line(std::string_view text) {
  constexpr std::size_t longest = 120;
  std::string line;
  for (const char letter : printable(text.substr(0, longest))) {
    if (letter == '"' || letter == '\\') line += '\\';
    line += letter == '\n' ? ' ' : letter;
    if (letter == '&') line += "amp;";
  }
  return text.size() > longest ? line + "..." : line;
}

class dot_printer {
 public:
  dot_printer(const module& m, std::span<const copy_note> copies)
      : ops_(m.ops), graph_(m.graph), bodies_(body_paths(graph_)), bases_(graph_.node_limit()), marks_(bases_.size()) {
    for (const copy_note& copy : copies) copies_.emplace(name{copy.subgraph, copy.node}, &copy);
  }

  std::string print() && {
    ir_traits<graph> ir{graph_, ops_};
    const ir_index index{ir, ops_};
    for (const body_id body : index.bodies()) mark_writes(body);
    out_ = "digraph hoplite {\ncompound=true;\nnode [shape=box, fontname=\"Helvetica\", fontsize=10];\n";
    print_body(graph::entry());
    return std::move(out_) + edges_ + "}\n";
  }

 private:
  using name = std::pair<std::string_view, std::string_view>;

  struct marks {
    bool writes = false;
    bool written = false;
  };

  /// Calls `visit` on each value that the node writes, itself or in a subgraph that was marked before.
  template <class Visit>
  void for_each_written(node_id node, Visit&& visit) const {
    const op_info& op = ops_[graph_.op(node)];
    const argument_span arguments = graph_.arguments(node);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (op.writes(arguments, i)) for_each_value(arguments[i], visit);
    }
    if (op.role == role::kernel_mutation) {
      for_each_kernel_operand(op, arguments, "writes",
                              [&](const argument&, const argument& item) { visit(item.node()); });
    }
    for (const subgraph_binding& call : bind_subgraphs(op, arguments)) {
      const std::span<const node_id> inputs = graph_.inputs(call.body());
      for (std::size_t i = 0; i < std::min(inputs.size(), call.inputs.size()); ++i) {
        if (marks_[inputs[i].index].written && call.inputs[i].views_operand()) visit(call.inputs[i].operand->node());
      }
    }
  }

  /// The operand that the node is a view of, if any.
  node_id viewed_by(node_id node) const {
    const op_info& op = ops_[graph_.op(node)];
    const argument_span arguments = graph_.arguments(node);
    if (op.role == role::getitem) {
      const bool of_views = arguments[0].is_value() && bases_[arguments[0].node().index] != arguments[0].node();
      return of_views ? arguments[0].node() : node_id{};
    }
    if (op.aliases.size() != 1 || op.aliases[0].kind == result_alias::fresh) return {};
    const argument& operand = arguments[op.aliases[0].parameter];
    return operand.is_value() ? operand.node() : node_id{};
  }

  void mark_writes(body_id body) {
    for (const node_id input : graph_.inputs(body)) bases_[input.index] = input;
    for (const node_id node : graph_.nodes(body)) {
      const node_id viewed = viewed_by(node);
      bases_[node.index] = viewed ? bases_[viewed.index] : node;
      for_each_written(node, [&](node_id target) {
        if (graph_.type(target).is_scalar()) return;
        marks_[node.index].writes = marks_[bases_[target.index].index].written = true;
      });
    }
  }

  void print_body(body_id body) {
    for (const node_id input : graph_.inputs(body)) print_node(input);
    for (const node_id node : graph_.nodes(body)) {
      print_node(node);
      print_edges(node);
    }
    out_ += concat("return", body.index, " [label=\"return\", shape=plaintext];\n");
    for_each_value(graph_.outputs(body),
                   [&](node_id value) { edges_ += concat('n', value.index, " -> return", body.index, ";\n"); });
    for (const body_id nested : bodies_[body.index].nested) {
      out_ += concat("subgraph cluster_", nested.index, " {\nlabel=\"", dot_line(graph_.name(nested)), "\";\n");
      print_body(nested);
      out_ += "}\n";
    }
  }

  void print_node(node_id node) {
    out_ += concat('n', node.index, " [label=\"", dot_line(graph_.name(node)));
    if (!graph_.is_input(node)) out_ += "\\n" + dot_line(ops_[graph_.op(node)].name);
    const value_type& type = graph_.type(node);
    if (type.is_tensor() || type.is_scalar()) out_ += "\\n" + dot_line(to_string(type));
    const auto copy = copies_.find(name{bodies_[graph_.body_of(node).index].path, graph_.name(node)});
    const marks mark = marks_[node.index];
    if (mark.written) out_ += "\\nwritten in place";
    if (copy != copies_.end()) out_ += "\\nkept copy: " + dot_line(copy->second->reason);
    out_ += graph_.is_input(node) ? "\", shape=ellipse" : "\"";
    if (copy != copies_.end()) {
      out_ += ", style=filled, fillcolor=salmon";
    } else if (mark.written) {
      out_ += ", style=filled, fillcolor=lightblue";
    }
    out_ += mark.writes ? ", color=blue, penwidth=2];\n" : "];\n";
  }

  void print_edges(node_id node) {
    std::vector<node_id> targets;
    for_each_written(node, [&](node_id target) { targets.push_back(target); });
    std::ranges::sort(targets);
    for_each_leaf(graph_.arguments(node), [&](const argument& leaf) {
      if (leaf.is_value()) {
        const bool writes = std::ranges::binary_search(targets, leaf.node());
        edges_ += concat('n', leaf.node().index, " -> n", node.index, writes ? " [color=blue, penwidth=2];\n" : ";\n");
      } else if (leaf.is(argument_kind::subgraph)) {
        edges_ += concat("return", leaf.body().index, " -> n", node.index, " [ltail=cluster_", leaf.body().index,
                         ", style=dashed];\n");
      }
    });
  }

  const op_table& ops_;
  const graph& graph_;
  std::vector<body_path> bodies_;
  std::vector<node_id> bases_;
  std::vector<marks> marks_;
  std::map<name, const copy_note*> copies_;
  std::string out_;
  std::string edges_;  ///< They follow the clusters: Graphviz puts a node where it is first named.
};

}  // namespace detail::text

/// Subgraphs are clusters. Buffers that are written in place are blue, as are the writes, and kept copies are red.
inline std::string print_dot(const module& m, std::span<const copy_note> copies = {}) {
  return detail::text::dot_printer(m, copies).print();
}

}  // namespace hoplite
