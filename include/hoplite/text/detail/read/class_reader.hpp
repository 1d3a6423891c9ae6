// Reads each class: its signature here, and its statements through `statement_reader`.
#pragma once

#include <string_view>
#include <vector>

#include <hoplite/text/detail/read/statement_reader.hpp>

namespace hoplite::detail::text {

class class_reader {
 public:
  explicit class_reader(reading& shared) : shared_(shared), in_(shared.in), statements_(shared) {}

  void read() {
    const std::span<const class_entry> classes = shared_.plan.classes;
    graph& g = shared_.into.graph;
    g.set_name(graph::entry(), classes[0].name);
    for (std::size_t i = 1; i < classes.size(); ++i) g.add_body(classes[i].name);
    std::size_t statements = 0;
    for (const class_entry& each : classes) statements += each.statements;
    const std::size_t nodes = statements + statements / 4 + 2 * classes.size();  // with room for inputs
    g.reserve(nodes);
    shared_.places.reserve(nodes);
    if (in_.at_line_end()) in_.next_line();
    for (std::size_t i = 0; i < classes.size(); ++i) {
      if (in_.place() != classes[i].place) in_.fail("expected a nested class, or the end of the graph");
      in_.skip_line();
      read_signature();
      read_flattening();
      statements_.begin(body_id{i});
      add_inputs(body_id{i});
      statements_.read();
      in_.next_line();
    }
    if (!in_.at_end()) in_.fail("expected a nested class, or the end of the graph");
  }

 private:
  struct input {
    std::string_view name;
    const value_type* type = nullptr;
  };

  void read_signature() {
    if (!in_.take_word("def") || !in_.take_word("forward")) in_.fail("expected `def forward(self, ...):`");
    in_.open('(');
    if (!in_.take_word("self")) in_.fail("expected 'self'");
    inputs_.clear();
    while (in_.more_before(')')) {
      inputs_.push_back({in_.word(), &shared_.annotation()});
      if (in_.take('=')) in_.skip_until(",)");
    }
    if (in_.peek() == '-') in_.skip_until(":");
    in_.expect(':');
    in_.next_line();
  }

  static constexpr std::string_view flatten = "fx_pytree.tree_flatten_spec";

  /// A graph that takes nested containers declares its real inputs first, and then unpacks them.
  void read_flattening() {
    lexer ahead = in_;
    if (ahead.at_word("return")) return;
    ahead.skip_until("=;,");
    const bool assigns = ahead.take('=');
    if (assigns && ahead.peek() == '(') ahead.open('(');
    if (assigns && !ahead.at_word(flatten)) return;
    name_table<const value_type*> declared = read_declarations();
    inputs_.clear();
    const bool is_wrapped = in_.peek() == '(';
    if (is_wrapped) in_.open('(');
    do {
      const std::string_view name = in_.word();
      inputs_.push_back({name, *declared.insert(name, &shared_.annotation()).first});
    } while (in_.take(',') && starts_word(in_.peek()));
    if (is_wrapped) in_.expect_close(')');
    in_.expect('=');
    ahead = in_;
    if (ahead.peek() == '(') ahead.open('(');
    if (!ahead.at_word(flatten)) ahead.fail("expected `a, b, = ", flatten, "(...)`");
    in_.skip_until("");
    in_.next_line();
  }

  /// Reads each `name: "type";` that stands here.
  name_table<const value_type*> read_declarations() {
    name_table<const value_type*> declared;
    while (starts_word(in_.peek())) {
      const lexer start = in_;
      const std::string_view name = in_.word();
      const value_type& type = shared_.annotation();
      if (in_.peek() == ',' || in_.peek() == '=') {
        in_ = start;
        break;
      }
      declared.insert(name, &type);
      if (!in_.take(';') && type.is_unknown()) fail_without_assignment(in_);
      if (in_.at_line_end()) in_.next_line();
    }
    return declared;
  }

  void add_inputs(body_id body) {
    graph& g = shared_.into.graph;
    const bool is_top = body == graph::entry();
    for (const auto& [name, type] : inputs_) {
      shared_.note_place(name.data());
      statements_.define(
          name, is_top ? g.add_input(body, shared_.placed(name, *type), name) : g.add_input(body, *type, name));
    }
    if (is_top) resolve_input_facts();
  }

  /// The top graph's inputs are the first nodes, so an input's id is its position.
  std::size_t tensor_input(std::string_view name) {
    const argument* found = statements_(name);
    if (found == nullptr) shared_.from.fail_at(name.data(), "the graph has no input '", name, '\'');
    if (!inputs_[found->node().index].type->is_tensor()) shared_.from.fail_at(name.data(), name, " is no tensor");
    return found->node().index;
  }

  void refuse_near_header() {
    const auto is_input = [&](std::string_view name) { return statements_(name) != nullptr; };
    const auto is_symbol = [&](std::string_view name) { return shared_.annotations.has_symbol(name); };
    for (const header_line& comment : shared_.plan.near_header) {
      if (!reads_as_header(comment, is_input, is_symbol)) continue;
      shared_.from.fail_at(comment.value.data(),
                           "this looks like a header line, or the rest of one, but isn't. Write `# ", comment.key,
                           ": ...` on one line above the class, or reword it");
    }
  }

  void resolve_input_facts() {
    refuse_near_header();
    input_facts& facts = shared_.into.inputs;
    for (const auto& [name, offset] : shared_.facts.offsets.entries()) {
      if (!name.starts_with("self.")) tensor_input(name);
    }
    for (const std::string_view name : shared_.facts.donated) facts.donated.push_back(tensor_input(name));
    std::vector<bool> is_shared(inputs_.size());
    for (const std::vector<std::string_view>& group : shared_.facts.shared) {
      facts.shared.emplace_back();
      for (const std::string_view name : group) {
        const std::size_t position = facts.shared.back().emplace_back(tensor_input(name));
        if (is_shared[position]) shared_.from.fail_at(name.data(), "list all that shares ", name, "'s memory at once");
        is_shared[position] = true;
      }
    }
  }

  reading& shared_;
  lexer& in_;
  statement_reader statements_;
  std::vector<input> inputs_;
};

}  // namespace hoplite::detail::text
