// Puts into words what a key is the hash of.
#pragma once

#include <hoplite/passes/cache_key/detail/graph_hasher.hpp>

namespace hoplite::detail::keying {

class describer {
 public:
  describer(const ir_index& ir, const graph_hasher& hashed, std::vector<key_fact>& facts)
      : ir_(ir), hashed_(hashed), facts_(facts) {}

  void describe_graph(const cache_key_params& params) {
    for (const node_id input : ir_.inputs(ir_.entry())) describe_value(key_fact::setting, "", ir_.entry(), input);
    for (std::size_t i = 0; const sym& symbol : hashed_.symbols().symbols()) {
      const interval range = as_atom(symbol)->range;
      facts_.push_back({key_fact::definition,
                        concat("symbol ", numbered_symbol(symbol, i++)),
                        as_atom(symbol)->name,
                        {{"range", concat('[', range.low, ", ", range.high, ']')}}});
    }
    for (const op_info* op : hashed_.operators()) describe_operator(*op, params);
    for (const body_id body : ir_.bodies()) {
      const bool is_top = body == ir_.entry();
      const std::string where = is_top ? "" : concat(" of subgraph ", hashed_.body_number(body));
      for (const node_id node : is_top ? ir_.nodes(body) : ir_.values(body))
        describe_value(key_fact::step, where, body, node);
      walk_argument(ir_.outputs(body), *this);
      facts_.push_back({key_fact::step, "the outputs" + where, {}, {{"", take_text()}}});
    }
  }

  void leaf(const argument& given) { add(spell(given)); }
  void open(argument_kind kind, std::size_t /*count*/) {
    add(kind == argument_kind::list ? "[" : kind == argument_kind::dict ? "dict[" : "view[");
    opened_ = true;
  }
  void close() {
    text_ += ']';
    opened_ = false;
  }
  void unkeyed() { add("(not keyed)"); }
  void attribute(std::string_view name) { add(concat("attribute ", hashed_.attribute_number(name))); }

 private:
  void add(const std::string& item) {
    if (!text_.empty() && !opened_) text_ += ", ";
    text_ += item;
    opened_ = false;
  }

  std::string take_text() { return std::exchange(text_, {}); }

  std::string spell(const argument& given) const {
    switch (given.kind()) {
      case argument_kind::value: {
        const std::size_t at = ir_.position(given.node());
        return at < input_count_ ? concat("input ", at) : concat("node ", at - input_count_);
      }
      case argument_kind::integer: return concat(given.as_integer());
      case argument_kind::real:
        if (std::isnan(given.as_real())) return concat("nan(", std::bit_cast<std::uint64_t>(given.as_real()), ')');
        return concat(real_constant(given.as_real()));
      case argument_kind::boolean: return given.as_boolean() ? "True" : "False";
      case argument_kind::dtype: return concat(given.as_dtype());
      case argument_kind::device: return concat(given.as_device());
      case argument_kind::op: return concat(ir_.ops()[given.op()].name);
      case argument_kind::subgraph: return concat("subgraph ", hashed_.body_number(given.body()));
      case argument_kind::string: return concat('\'', given.text(), '\'');
      case argument_kind::named: return concat(given.text());
      default: return "None";
    }
  }

  void describe_type(const value_type& type, const std::string& item, std::vector<key_fact::field>& fields) const {
    constexpr std::array kinds{"unknown", "None", "tensor", "scalar", "tuple", "opaque"};
    constexpr std::array scalar_kinds{"int", "bool", "float"};
    const auto size = [&](const sym& value) { return to_string(hashed_.symbols().renamed(value)); };
    fields.push_back({"type",
                      type.is_scalar() ? scalar_kinds[static_cast<std::size_t>(type.scalar_kind())]
                                       : kinds[static_cast<std::size_t>(type.kind())],
                      item});
    if (type.is_scalar()) fields.push_back({"value", size(type.scalar()), item});
    if (type.is_tuple()) fields.push_back({"length", concat(type.elements().size()), item});
    const std::string inside = item.empty() ? "" : item + ", ";
    for (std::size_t i = 0; i < type.elements().size(); ++i)
      describe_type(type.elements()[i], concat(inside, "item ", i), fields);
    if (!type.is_tensor()) return;
    const tensor_type& tensor = type.tensor();
    fields.push_back({"dtype", concat(tensor.dtype), item});
    fields.push_back({"device", concat(tensor.device), item});
    fields.push_back({"rank", concat(tensor.rank()), item});
    for (const auto& [name, values] : {std::pair{"size", &tensor.sizes}, {"stride", &tensor.strides}}) {
      for (std::size_t i = 0; i < values->size(); ++i)
        fields.push_back({name, size((*values)[i]), concat(inside, "dimension ", i)});
    }
    fields.push_back({"offset", size(tensor.offset), item});
  }

  void describe_value(key_fact::kind_type kind, const std::string& where, body_id body, node_id node) {
    input_count_ = ir_.inputs(body).size();
    key_fact fact{kind, spell(node) + where, ir_.name(node)};
    if (const op_info* const op = ir_.op(node)) {
      fact.fields.push_back({"operator", std::string(op->name)});
      for (std::size_t i = 0; i < op->parameters.size(); ++i) {
        walk_parameter(ir_.ops(), *op, ir_.arguments(node), i, *this);
        fact.fields.push_back({concat("argument '", op->parameters[i].name, "'"), take_text()});
      }
    }
    describe_type(ir_.type(node), "", fact.fields);
    facts_.push_back(std::move(fact));
  }

  void describe_operator(const op_info& op, const cache_key_params& params) {
    key_fact fact{key_fact::definition, concat("operator ", op.name)};
    for_each_trait(op, [&](std::string_view name, std::string_view text) {
      fact.fields.push_back({std::string(name), std::string(text.empty() ? "unset" : text)});
    });
    for_each_twin(op, [&](op_id twin) {
      fact.fields.push_back({"twin", std::string(twin ? ir_.ops()[twin].name : "unset")});
    });
    const auto mark = params.marked_cacheable.find(op.name);
    fact.fields.push_back(
        {"marked version", mark == params.marked_cacheable.end() ? "unset" : concat('\'', mark->second, '\'')});
    facts_.push_back(std::move(fact));
  }

  const ir_index& ir_;
  const graph_hasher& hashed_;
  std::vector<key_fact>& facts_;
  std::size_t input_count_ = 0;
  std::string text_;
  bool opened_ = false;
};

}  // namespace hoplite::detail::keying
