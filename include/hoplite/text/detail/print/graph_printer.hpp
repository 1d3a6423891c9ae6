// Prints classes and their statements.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include <hoplite/ir/ir_index.hpp>
#include <hoplite/text/detail/print/call_printer.hpp>
#include <hoplite/text/detail/print/class_layout.hpp>
#include <hoplite/text/detail/print/header_printer.hpp>
#include <hoplite/text/detail/print/naming.hpp>

namespace hoplite::detail::text {

class graph_printer {
 public:
  explicit graph_printer(const module& m)
      : module_(m), graph_(m.graph), names_(m), header_(m), calls_(out_, m.ops, *this), uses_(graph_.node_limit()) {}

  std::string print() && {
    const std::string_view name = graph_.name(graph::entry());
    const class_layout layout(graph_);
    if (layout.side_by_side().empty()) {
      print_nested(graph::entry(), is_identifier(name) ? name : "GraphModule", "", 0);
    } else {
      print_side_by_side(name_space().claim(name) ? name : "GraphModule", layout.side_by_side());
    }
    out_.insert(0, header_.text(layout.side_by_side().empty() ? text_format_version : shared_classes_format, inputs_));
    return std::move(out_);
  }

  /// Prints a use of a value or a subgraph, and notes whether it is the last.
  void operator()(const argument& used) {
    if (used.is_value()) {
      use(names_.of(used.node()), uses_[used.node().index]);
    } else {
      body_names::label& label = names_.label_of(used);
      use(label.name, label.uses);
    }
  }

 private:
  template <class Count>
  void use(std::string_view name, Count& uses_left) {
    out_ += name;
    if (--uses_left == 0) released_.push_back(name);
  }

  void print_nested(body_id body, std::string_view name, const std::string& path, std::size_t depth) {
    print_class(body, name, path, depth);
    for (const body_names::callee& nested : std::vector(names_.callees())) {
      out_ += '\n';
      print_nested(nested.body, nested.name, concat(path, nested.name, '.'), depth + 1);
    }
  }

  void print_side_by_side(std::string_view top, const std::vector<body_id>& bodies) {
    print_class(graph::entry(), top, "", 0);
    members_ = names_.name_members(bodies);
    holder_ = top;
    for (const body_id body : bodies) {
      out_ += '\n';
      print_class(body, members_[body.index], concat(members_[body.index], '.'), 1);
    }
  }

  void print_class(body_id body, std::string_view name, const std::string& path, std::size_t depth) {
    names_.choose(body, holder_);
    count_uses(body);
    out_.append(4 * depth, ' ').append("class ").append(name) += "(torch.nn.Module):\n";
    out_.append(4 * depth + 4, ' ') += "def forward(self";
    for (const node_id input : graph_.inputs(body)) {
      out_.append(", ").append(names_.of(input)) += annotation(graph_.type(input));
      if (depth > 0) continue;
      inputs_.push_back(names_.of(input));
      header_.note_offset(names_.of(input), graph_.type(input));
    }
    out_ += "):\n";
    const std::size_t indentation = 4 * depth + 8;
    for (const node_id node : graph_.nodes(body)) print_node(node, path, indentation);
    out_.append(indentation, ' ') += "return ";
    calls_.value(graph_.outputs(body));
    out_ += '\n';
  }

  void count_uses(body_id body) {
    const auto count = [&](node_id value) {
      if (graph_.body_of(value) != body) fail("a node uses a value that was erased, or belongs to another body");
      ++uses_[value.index];
    };
    for (const node_id node : graph_.nodes(body)) for_each_value(graph_.arguments(node), count);
    for_each_value(graph_.outputs(body), count);
  }

  void print_node(node_id node, std::string_view path, std::size_t indentation) {
    const op_info& op = module_.ops[graph_.op(node)];
    const argument_span arguments = graph_.arguments(node);
    header_.note_call(node, names_.of(node), path);
    if (!names_.callees().empty()) print_labels(arguments, indentation);
    out_.append(indentation, ' ').append(names_.of(node)).append(annotation(graph_.type(node))) += " = ";
    released_.clear();
    calls_.call(op, arguments);
    if (uses_[node.index] == 0) released_.push_back(names_.of(node));
    if (!released_.empty()) {
      out_ += ";  ";
      for (const std::string_view name : released_) out_.append(name) += " = ";
      out_ += "None";
    }
    out_ += '\n';
  }

  void print_labels(argument_span arguments, std::size_t indentation) {
    for_each_leaf(arguments, [&](const argument& leaf) {
      if (!leaf.is(argument_kind::subgraph)) return;
      body_names::label& label = names_.label_of(leaf);
      if (std::exchange(label.printed, true)) return;
      out_.append(indentation, ' ').append(label.name);
      out_ += holder_.empty() ? concat(" = self.", names_.callees()[label.callee].name, '\n')
                              : concat(" = ", holder_, '.', members_[leaf.body().index], "()\n");
    });
  }

  /// With its colon; empty for a type that text doesn't show.
  const std::string& annotation(const value_type& type) {
    const auto [entry, is_new] = annotations_.try_emplace(&type);
    if (is_new && (type.is_tensor() || type.is_scalar())) {
      entry->second = concat(": \"", type, '"');
      if (type.is_scalar()) header_.note_symbols(type.scalar());
      for (std::size_t i = 0; type.is_tensor() && i < type.tensor().rank(); ++i) {
        header_.note_symbols(type.tensor().sizes[i]);
        header_.note_symbols(type.tensor().strides[i]);
      }
    }
    return entry->second;
  }

  const module& module_;
  const graph& graph_;
  std::string out_;
  body_names names_;
  header_printer header_;
  call_printer calls_;
  std::vector<std::uint32_t> uses_;  ///< by node: the uses not yet printed
  std::vector<std::string_view> released_;
  std::vector<std::string_view> inputs_;
  std::string_view holder_;                ///< the top class, while those that it holds side by side are printed
  std::vector<std::string_view> members_;  ///< their names, by body
  std::unordered_map<const value_type*, std::string> annotations_;
};

}  // namespace hoplite::detail::text
