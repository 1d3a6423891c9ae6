// Runs shape rules for the Python tests: one call a line on standard input, one answer a line on standard output.
//
// A call is JSON: [operator, arguments], and perhaps the default dtype. An argument may be "<default>".
// With `--list`, prints the operators whose rule computes a type.
#include <deque>
#include <hoplite/dialects/rules/forms.hpp>
#include <hoplite/shape/sym_parser.hpp>
#include <iostream>
#include <nlohmann/json.hpp>
#include <set>

#include "support/ops.hpp"

using namespace hoplite;
using nlohmann::json;

namespace {

class call_reader {
 public:
  argument read(const json& item) {
    if (item.is_null()) return {};
    if (item.is_boolean()) return argument::boolean(item);
    if (item.is_number_integer()) return argument::integer(item);
    if (item.is_number()) return argument::real(item);
    if (item.is_string()) return argument::string(item.get_ref<const std::string&>());
    if (item.is_array()) {
      std::vector<argument> items;
      for (const json& next : item) items.push_back(read(next));
      return argument::list(lists_.emplace_back(std::move(items)));
    }
    if (item.contains("named")) return argument::named(item["named"].get_ref<const std::string&>());
    if (item.contains("real")) return argument::real(std::stod(item["real"].get<std::string>()));
    if (item.contains("scalar")) return value(value_type::of_scalar(expression(item["scalar"])));
    const device where = parse_device(item.value("device", "cpu")).value_or(device{});
    if (!item.contains("dtype")) return argument::of(where);
    const dtype element = parse_dtype(item["dtype"].get<std::string>()).value_or(dtype::b8);
    if (!item.contains("sizes")) return argument::of(element);
    tensor_type type{element, where, {}, {}, expression(item["offset"])};
    for (const json& size : item["sizes"]) type.sizes.push_back(expression(size));
    for (const json& stride : item["strides"]) type.strides.push_back(expression(stride));
    if (item.value("lazy", false)) lazy_.insert(types_.size());
    return value(std::move(type));
  }

  const value_type& operator()(node_id node) const { return types_[node.index]; }
  truth is_lazy(node_id node) const { return to_truth(lazy_.contains(node.index)); }

 private:
  static sym expression(const json& text) {
    if (text.is_number()) return text.get<std::int64_t>();
    return parse_sym(text.get<std::string>(), [](std::string_view) { return interval{2}; }).value;
  }
  argument value(value_type type) {
    types_.push_back(std::move(type));
    return node_id{types_.size() - 1};
  }

  std::vector<value_type> types_;
  std::set<std::size_t> lazy_;
  std::deque<std::vector<argument>> lists_;
};

/// The symbol `s7` has the value 7. What is unknown becomes null.
json number(const sym& value) {
  const auto found = evaluate(value, [](std::string_view name) { return std::stoll(std::string(name.substr(1))); });
  return found ? json(*found) : json();
}

json numbers(const dims& values) {
  json list = json::array();
  for (const sym& value : values) list.push_back(number(value));
  return list;
}

json describe(const value_type& type) {
  if (type.is_unknown()) return "unknown";
  if (type.is_scalar()) return {{"scalar", number(type.scalar())}};
  if (type.is_tensor()) {
    const tensor_type& tensor = type.tensor();
    return {{"dtype", torch_name(tensor.dtype)},
            {"sizes", numbers(tensor.sizes)},
            {"strides", numbers(tensor.strides)},
            {"offset", number(tensor.offset)}};
  }
  json items = type.is_tuple() ? json::array() : json();
  for (const value_type& item : type.elements()) items.push_back(describe(item));
  return items;
}

json answer(const op_table& ops, const json& request) {
  const op_info& op = ops[ops.at(request[0].get<std::string>())];
  call_reader reader;
  std::vector<argument> arguments = op.defaults;
  for (std::size_t i = 0; i < request[1].size(); ++i) {
    if (request[1][i] != "<default>") arguments.at(i) = reader.read(request[1][i]);
  }
  shape_call call{op, arguments, reader};
  const auto is_lazy = [&](node_id node) { return reader.is_lazy(node); };
  call.is_lazy = is_lazy;
  if (request.size() > 2) call.defaults.dtype = parse_dtype(request[2].get<std::string>());
  const value_type result = op.def.rule ? op.def.rule(call) : value_type();
  const json is_view = call.is_view == truth::maybe ? json() : json(call.is_view == truth::yes);
  return {{"result", describe(result)}, {"problem", call.problem}, {"is_view", is_view}};
}

}  // namespace

int main(int argc, char** argv) {
  const op_table& ops = hoplite_test::ops();
  if (argc > 1 && std::string_view(argv[1]) == "--list") {
    for (std::size_t i = 0; i < ops.size(); ++i) {
      const shape_rule rule = ops[op_id{i}].def.rule;
      if (rule && rule != rules::written && rule != rules::nothing) std::cout << ops[op_id{i}].name << '\n';
    }
    return 0;
  }
  for (std::string line; std::getline(std::cin, line);) std::cout << answer(ops, json::parse(line)) << std::endl;
}
