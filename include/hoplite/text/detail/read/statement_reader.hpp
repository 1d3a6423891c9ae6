// Reads the statements of one `forward`, and adds their nodes to the graph.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <hoplite/text/detail/read/call_binder.hpp>
#include <hoplite/text/detail/read/reading.hpp>
#include <hoplite/text/detail/read/relaid_tensors.hpp>

namespace hoplite::detail::text {

class statement_reader {
 public:
  explicit statement_reader(reading& shared)
      : shared_(shared),
        in_(shared.in),
        ops_(shared.into.ops),
        graph_(shared.into.graph),
        expressions_(in_, scratch_, ops_, *this),
        binder_(shared.from, ops_, graph_, scratch_),
        relaid_(graph_, ops_),
        depths_(shared.plan.classes.size()) {}

  void begin(body_id body) {
    body_ = body;
    names_.clear(shared_.plan.classes[body.index].statements);
    subgraphs_.clear();
    const std::span<const class_entry> classes = shared_.plan.classes;
    for (std::size_t i = body.index + 1; i < classes[body.index].end; i = classes[i].end) {
      // The graph's copies of the names lie side by side, unlike those in the text.
      if (!subgraphs_.insert(graph_.name(body_id{i}), body_id{i}).second)
        fail(classes[i].name, "two classes have this name");
      if (body == graph::entry()) top_classes_.insert(graph_.name(body_id{i}), body_id{i});
    }
  }

  void define(std::string_view name, const argument& value) {
    const auto [entry, is_new] = names_.insert(name, value);
    if (!is_new && (entry->is_value() || value.is_value())) fail(name, '\'', name, "' is defined twice");
    *entry = value;
  }

  /// Up to and with the `return`.
  void read() {
    while (!in_.take_word("return")) {
      if (in_.at_end() || in_.at_word("class")) in_.fail("the graph ends without a `return`: is it cut short?");
      if (!skip_release(in_)) assignment();
      if (!in_.take(';') || in_.at_line_end()) in_.next_line();
      if (++statements_ % 256 == 0) scratch_ = {};
    }
    graph_.set_outputs(body_, outputs());
  }

  /// What a name stands for. A string stands for an attribute that gets its node only if it is used.
  const argument* operator()(std::string_view name) {
    argument* found = names_.find(name);
    if (found != nullptr && found->is(argument_kind::string)) *found = add_attribute(name, found->text(), {});
    if (found != nullptr && found->is_value() && relaid_.any()) *found = relaid_.latest(found->node());
    return found;
  }

 private:
  template <class... Parts>
  [[noreturn]] void fail(std::string_view at, const Parts&... parts) const {
    shared_.from.fail_at(at.data(), parts...);
  }

  void assignment() {
    const std::string_view name = in_.word();
    names_.prefetch(name);
    const value_type& type = shared_.annotation();
    if (in_.peek() != '=') {
      const std::string_view sign = in_.rest().substr(0, in_.rest().find_first_not_of("+-*/%&|^<>@"));
      const bool updates = in_.peek(static_cast<std::ptrdiff_t>(sign.size())) == '=' || in_.peek() == '[';
      if (updates && names_.find(name) != nullptr) refuse_python_level(shared_.from, name.data(), "Python writes here");
    }
    if (!in_.take('=')) fail_without_assignment(in_);
    if (in_.at_line_end()) in_.next_line();
    // An exported module checks its inputs against the annotations, which the graph keeps anyway.
    if (in_.at("self._guards_fn(")) return in_.skip_until(";");
    const bool wrapped = in_.peek() == '(' && !is_digit(in_.peek(1)) && in_.peek(1) != '-';
    if (wrapped) in_.open('(');
    const argument value = right_side(name, type);
    if (wrapped) in_.expect_close(')');
    if (!in_.at_line_end() && in_.peek() != ';') in_.fail("expected the end of the line");
    define(name, value);
  }

  argument right_side(std::string_view name, const value_type& type) {
    const std::string_view path = in_.peek_path();
    const char* place = in_.place();
    if (path.starts_with("self.") || (path == "getattr" && in_.at("getattr("))) {
      return attribute(name, type, path);
    }
    if (!path.empty() && in_.peek(static_cast<std::ptrdiff_t>(path.size())) == '(') {
      const body_id* sibling = class_of_top(path);
      return sibling != nullptr ? shared_subgraph(name, path, *sibling) : call(name, type, path);
    }
    for (const python_form& form : prefix_forms) {
      if (in_.peek() != form.spelled[0] || in_.at_number() || lexer(in_).take_word("-inf")) continue;
      in_.advance(1);
      return add_python(name, type, form.op, place, {expressions_.value()});
    }
    const argument left = expressions_.value();
    if (in_.peek() == '[') return item(name, type, left, place);
    for (const python_form& form : infix_forms) {
      if (!in_.at(form.spelled)) continue;
      in_.advance(form.spelled.size());
      return add_python(name, type, form.op, place, {left, expressions_.value()});
    }
    if (in_.peek() == '@') refuse_python_level(shared_.from, place, "a Python operator is applied to a tensor");
    if (left.is(argument_kind::subgraph)) return left;
    const value_type& copied = type.is_unknown() && left.is_value() ? graph_.type(left.node()) : type;
    given_ = {{{}, left, place}};
    return add(name, copied, ops_[ops_.at(identity_op)], place);
  }

  /// For `Top.f`, the class `f` in the top class.
  const body_id* class_of_top(std::string_view path) {
    const std::string_view top = shared_.plan.classes[0].name;
    if (body_ == graph::entry() || !path.starts_with(top) || !path.substr(top.size()).starts_with('.')) return nullptr;
    return top_classes_.find(path.substr(top.size() + 1));
  }

  /// Callers come first, so no subgraph can come to call itself, and each one's depth is known when it is read.
  argument shared_subgraph(std::string_view name, std::string_view path, body_id callee) {
    if (callee <= body_) fail(path, "the class ", path, " must come after each class that calls it");
    in_.advance(path.size());
    in_.open('(');
    in_.expect_close(')');
    return subgraph(name, callee);
  }

  argument subgraph(std::string_view name, body_id callee) {
    std::uint32_t& depth = depths_[callee.index];
    depth = std::max(depth, depths_[body_.index] + 1);
    if (depth > max_subgraph_depth) fail(name, "subgraphs nest more than ", max_subgraph_depth, " deep");
    return argument::of(callee, lasting_.copy(name).data());
  }

  bool holds_tensor(const argument& value) const {
    bool found = false;
    for_each_value(value, [&](node_id node) { found = found || graph_.type(node).is_tensor(); });
    return found;
  }

  node_id add_python(std::string_view name, const value_type& type, std::string_view op, const char* place,
                     std::initializer_list<argument> operands) {
    given_.clear();
    for (const argument& operand : operands) given_.push_back({{}, operand, place});
    require_no_tensor(type, place, "a Python operator is applied to a tensor");
    return add(name, type, ops_[ops_.at(op)], place);
  }

  void require_no_tensor(const value_type& type, const char* place, std::string_view otherwise) const {
    const auto is_tensor = [&](const given_argument& each) { return holds_tensor(each.value); };
    if (type.is_tensor() || std::ranges::any_of(given_, is_tensor)) refuse_python_level(shared_.from, place, otherwise);
  }

  node_id item(std::string_view name, const value_type& type, const argument& tuple, const char* place) {
    if (!tuple.is_value()) shared_.from.fail_at(place, "expected a value with several results");
    if (holds_tensor(tuple)) refuse_python_level(shared_.from, place, "a tensor is indexed");
    in_.open('[');
    const std::array operands{tuple, expressions_.value()};
    in_.expect_close(']');
    return insert(name, type, with_role(role::getitem, "python::getitem"), operands, place);
  }

  op_id with_role(role wanted, std::string_view usual_name) const {
    return ops_.find(wanted) ? ops_.find(wanted) : ops_.at(usual_name);
  }

  node_id call(std::string_view name, const value_type& type, std::string_view path) {
    const op_id* known = callees_.find(path);
    const op_id op = known != nullptr ? *known : *callees_.insert(path, callee(path)).first;
    in_.advance(path.size());
    expressions_.call_arguments(given_);
    if (!path.starts_with("torch.ops.")) {
      require_no_tensor(type, path.data(), concat(path, " is a Python function on tensors"));
    }
    if (op) return add(name, type, ops_[op], path.data());
    given_.insert(given_.begin(),
                  {{}, argument::string(scratch_.copy(std::string_view(importable(path)))), path.data()});
    return add(name, type, ops_[ops_.at(foreign_call_op)], path.data());
  }

  /// PyTorch prints `math.floor` as `math_floor`.
  static std::string importable(std::string_view path) {
    if (path.starts_with("math_")) return concat("math.", path.substr(5));
    if (path.starts_with("_operator_") || path.starts_with("_operator.")) return concat("operator.", path.substr(10));
    return std::string(path);
  }

  /// None for a function that is no operator.
  op_id callee(std::string_view path) {
    if (path.starts_with("torch.ops.")) return operator_at(shared_.from, ops_, path);
    if (names_.find(path.substr(0, path.find('.'))) != nullptr && path.find('.') != std::string_view::npos) {
      refuse_python_level(shared_.from, path.data(), "a method is called");
    }
    const std::string function = importable(path);
    require_dotted_name(function);
    const auto* form = std::ranges::find(function_forms, function, &python_form::spelled);
    return form == function_forms.end() ? op_id{} : ops_.find(form->op);
  }

  /// `self.a.b`, with `getattr(self.a, "0")` for a part that is no Python name. `spelled` is the dotted name here.
  std::string_view attribute_path(std::string_view spelled) {
    // The usual form, `self.a` alone, needs no copy.
    if (spelled.rfind('.') == 4 && spelled.size() > 5 && starts_word(spelled[5]) &&
        in_.rest().substr(spelled.size()).starts_with('\n')) {
      in_.advance(spelled.size());
      return spelled.substr(5);
    }
    std::size_t open = 0;
    for (; in_.take_word("getattr"); ++open) in_.open('(');
    if (!in_.take_word("self")) refuse_python_level(shared_.from, in_.place(), "a member of a value is used");
    std::string path;
    for (;;) {
      while (in_.take('.')) path.append(1, '.').append(in_.word());
      if (open-- == 0) break;
      in_.expect(',');
      if (!in_.at_string()) in_.fail("expected an attribute's name");
      path.append(1, '.').append(in_.string(scratch_));
      in_.expect_close(')');
    }
    return lasting_.copy(std::string_view(path).substr(1));
  }

  argument attribute(std::string_view name, const value_type& type, std::string_view spelled) {
    const char* place = in_.place();
    const std::string_view path = attribute_path(spelled);
    if (in_.peek() == '(') refuse_python_level(shared_.from, place, "a module is called");
    if (const body_id* nested = subgraphs_.find(path)) return subgraph(name, *nested);
    if (!type.is_unknown()) return add_attribute(name, path, type);
    for (std::size_t i = body_.index; i != 0; i = shared_.plan.classes[i].parent) {
      if (shared_.plan.classes[i].name == path) shared_.from.fail_at(place, "the subgraph ", path, " calls itself");
    }
    return path.starts_with("_tree_spec_constant") ? argument::string(path) : add_attribute(name, path, type);
  }

  /// The name as header lines give it: after the classes that lead to this body.
  std::string from_top(std::string_view name) const {
    std::string full(name);
    for (std::size_t i = body_.index; i != 0; i = shared_.plan.classes[i].parent) {
      full.insert(0, concat(shared_.plan.classes[i].name, '.'));
    }
    return full;
  }

  node_id add_attribute(std::string_view name, std::string_view path, const value_type& type) {
    const std::string full = from_top(path);
    constant_facts* constant = shared_.facts.constants.find(full);
    if (constant != nullptr) constant->is_used = true;
    const std::array arguments{argument::string(path), constant != nullptr ? argument::string(constant->digest)
                                                                           : argument{}.spelled(spelling::omitted)};
    const op_id op = with_role(role::attribute, "python::attribute");
    return insert(name, shared_.placed("self." + full, type), op, arguments, name.data());
  }

  node_id add(std::string_view name, const value_type& type, const op_info& op, const char* place) {
    const std::span<argument> arguments = binder_.bind(op, given_, place);
    if (runs_a_kernel(op.role)) add_kernel_facts(name, op, arguments);
    if (op.role == role::storage_offset) learn_offset(arguments[0], type);
    const node_id call = insert(name, type, op.id, arguments, place);
    relaid_.note(call, op);
    return call;
  }

  node_id insert(std::string_view name, const value_type& type, op_id op, argument_span arguments, const char* place) {
    shared_.note_place(place);
    const node_id node = graph_.insert(body_, {}, op, arguments, type, name);
    graph_.set_source_line(node, shared_.plan.sources.at(place, sources_passed_));
    return node;
  }

  void add_kernel_facts(std::string_view name, const op_info& op, std::span<argument> arguments) const {
    const std::size_t index = op.position_of("kernel_idx");
    if (index == op_info::absent || !arguments[index].is_integer()) ::hoplite::fail("kernel_idx must be an integer");
    const kernel_facts* kernel = shared_.facts.kernels.find(from_top(name));
    if (kernel == nullptr) kernel = shared_.facts.kernels.find(std::to_string(arguments[index].as_integer()));
    for (std::size_t i = 0; i < arguments.size() && kernel != nullptr; ++i) {
      if (!is_kernel_fact(op, op.parameters[i])) continue;
      const argument fact = kernel->of_launch(op.parameters[i].name, constant_args_idx(op, arguments));
      if (!fact.is_none()) arguments[i] = fact.spelled(spelling::keyword);
    }
    // A mistyped name would leave the real write undeclared.
    const argument_span given = arguments[op.position_of("kwargs")].items();
    for (const argument& written : kernel != nullptr ? kernel->writes.items() : argument_span{}) {
      if (std::ranges::count(given, written) == 0)
        ::hoplite::fail("the `# kernel:` line says that this call writes '", written.text(),
                        "', which is not among its kwargs");
    }
  }

  /// PyTorch's text shows an input's offset only where the graph asks for it.
  void learn_offset(const argument& tensor, const value_type& offset) {
    if (body_ != graph::entry() || !tensor.is_value() || !graph_.is_input(tensor.node()) || !offset.is_scalar()) return;
    const sym& value = offset.scalar();
    if (is_real(value) || value.is_unknown() || has_made_up_offset(value) || provably_less(value, 0)) return;
    const std::string_view name = graph_.name(tensor.node());
    shared_.facts.offsets.insert(name, value);
    graph_.set_type(tensor.node(), shared_.placed(name, graph_.type(tensor.node())));
  }

  argument outputs() {
    if (in_.at_line_end())
      in_.fail("the `return` has no value: is the text cut short? For no outputs, write `return ()`");
    const bool unflattened = in_.take_word("pytree.tree_unflatten");
    if (unflattened) in_.open('(');
    const char* place = in_.place();
    std::vector<argument> values{expressions_.value()};
    bool several = false;
    if (unflattened) {
      in_.skip_until(")");
      in_.expect_close(')');
    }
    while (in_.take(',')) {
      several = true;
      if (!in_.at_line_end()) values.push_back(expressions_.value());
    }
    for_each_leaf(values, [&](const argument& leaf) {
      if (leaf.is(argument_kind::subgraph)) shared_.from.fail_at(place, "a subgraph cannot be returned");
    });
    return several ? argument::tuple(scratch_.copy(argument_span(values))) : values[0];
  }

  reading& shared_;
  lexer& in_;
  const op_table& ops_;
  graph& graph_;
  arena scratch_;  ///< for one statement
  std::size_t statements_ = 0;
  std::size_t sources_passed_ = 0;
  arena lasting_;
  expression_reader expressions_;
  call_binder binder_;
  relaid_tensors relaid_;
  std::vector<given_argument> given_;
  name_table<op_id> callees_;
  name_table<body_id> top_classes_;
  std::vector<std::uint32_t> depths_;  ///< by body: the longest chain of calls that leads to it

  body_id body_;
  name_table<argument> names_;
  name_table<body_id> subgraphs_;
};

}  // namespace hoplite::detail::text
