// Turns a graph into the words of its key.
//
// Every field is tagged or has its length before it, so the words could be parsed back into the graph. Operators,
// types, sizes, attributes and bodies are referred to by order of first appearance, and spelled out once each.
#pragma once

#include <hoplite/ir/dataflow_graph.hpp>
#include <hoplite/passes/cache_key/detail/cacheability.hpp>
#include <hoplite/passes/cache_key/detail/op_facts.hpp>
#include <hoplite/passes/cache_key/detail/type_table.hpp>
#include <unordered_map>

namespace hoplite::detail::keying {

/// The steps of a `sweep`. They go on past a bypass, to list all symbols and attributes.
class graph_hasher {
 public:
  graph_hasher(const ir_index& ir, const cache_key_params& params, word_stream& out)
      : ir_(ir), params_(params), out_(out), op_memos_(ir.ops().size()), body_numbers_(ir.body_limit()) {}

  void start() {
    for (const node_id input : ir_.inputs(ir_.entry())) types_.number_of(ir_.type(input));
    is_representable_ = types_.hash_new_types(out_);
    input_symbols_ = types_.order().symbols().size();
    out_.word(ir_.bodies().size());
  }

  void start_body(body_id body) {
    body_numbers_[body.index] = bodies_started_++;
    if (!bypass_) culprit_body_ = body;
    input_count_ = ir_.inputs(body).size();
    out_.word(input_count_);
    out_.word(ir_.nodes(body).size());
  }

  void finish_body(body_id body) {
    if (!returns_code(body)) {
      walk_argument(ir_.outputs(body), *this);
    } else if (!bypass_) {
      bypass_ = bypass{bypass_cause::opaque_object, {}, {}, "a graph returns an operator or a subgraph"};
    }
  }

  /// Hashes the tables, once the sweep has ended.
  std::optional<bypass> finish() {
    is_representable_ = is_representable_ && types_.hash_new_types(out_);
    if (bypass_) return with_path(std::move(*bypass_), ir_, culprit_body_, culprit_);
    if (!is_representable_) return bypass{bypass_cause::unrepresentable_size, {}, {}, "a symbolic size overflows"};
    hash_operators();
    return std::nullopt;
  }

  void take(node_id node, const dataflow_graph& /*body*/) {
    const std::uint64_t type = types_.number_of(ir_.type(node));
    if (ir_.position(node) < input_count_) return out_.word(type);
    const op_info* const op = ir_.op(node);
    if (op == nullptr) return check(node);
    const op_memo memo = memo_of(*op);
    out_.word(type << 32U | memo.number);
    const argument_span arguments = ir_.arguments(node);
    current_ = node;
    if (memo.is_plain) [[likely]] {
      for (const argument& given : arguments) {
        if (given.has_items()) {
          walk_argument(given, *this);
        } else {
          leaf(given);
        }
      }
    } else {
      check(node);
      for (std::size_t i = 0; i < arguments.size(); ++i) walk_parameter(ir_.ops(), *op, arguments, i, *this);
    }
  }

  void leaf(const argument& given) {
    if (given.is_value()) return out_.tagged(argument_kind::value, ir_.position(given.node()));
    if (given.is_integer() && static_cast<std::uint64_t>(given.as_integer()) >> 55U == 0) {
      return out_.tagged(argument_kind::integer, static_cast<std::uint64_t>(given.as_integer()) << 1U | 1U);
    }
    rare_leaf(given);
  }
  void open(argument_kind kind, std::size_t count) { out_.tagged(kind, count); }
  void close() {}
  void unkeyed() { out_.tagged(extra_tag::unkeyed, 0); }
  void attribute(std::string_view name) {
    const auto [place, is_new] = attribute_numbers_.try_emplace(name, attributes_.size());
    if (is_new) attributes_.emplace_back(name);
    out_.tagged(extra_tag::attribute, place->second);
  }

  const symbol_order& symbols() const { return types_.order(); }
  std::size_t input_symbols() const { return input_symbols_; }
  const std::vector<std::string>& attributes() const { return attributes_; }
  std::size_t attribute_number(std::string_view name) const { return attribute_numbers_.find(name)->second; }
  std::uint32_t body_number(body_id body) const { return body_numbers_[body.index]; }
  /// Those that the graph calls or passes along, and then their twins.
  const std::vector<const op_info*>& operators() const { return operators_; }

 private:
  enum class extra_tag : std::uint8_t { unkeyed = 128, attribute };

  struct op_memo {
    std::uint32_t number = 0;  ///< from 1
    bool is_plain = false;
  };

  op_memo memo_of(const op_info& op) {
    op_memo& memo = op_memos_[op.id.index];
    if (memo.number == 0) [[unlikely]] {
      operators_.push_back(&op);
      memo = {static_cast<std::uint32_t>(operators_.size()), !needs_checking(op) && !has_special_parameters(op)};
    }
    return memo;
  }

  bool returns_code(body_id body) const {
    bool found = false;
    for_each_leaf({&ir_.outputs(body), 1}, [&](const argument& item) {
      found = found || item.is(argument_kind::op) || item.is(argument_kind::subgraph);
    });
    return found;
  }

  void check(node_id node) {
    if (bypass_) return;
    bypass_ = check_node(ir_, node, params_);
    if (bypass_) culprit_ = node;
  }

  void rare_leaf(const argument& given) {
    switch (given.kind()) {
      case argument_kind::boolean: return out_.tagged(given.kind(), given.as_boolean() ? 1 : 0);
      case argument_kind::dtype: return out_.tagged(given.kind(), static_cast<std::uint8_t>(given.as_dtype()));
      case argument_kind::device: return out_.tagged(given.kind(), device_code(given.as_device()));
      case argument_kind::subgraph: return out_.tagged(given.kind(), body_number(given.body()));
      case argument_kind::op: return operator_leaf(given.op());
      default: break;
    }
    out_.tagged(given.kind(), 0);
    if (given.has_text()) out_.text(given.text());
    if (given.is_integer()) out_.integer(given.as_integer());
    if (given.is(argument_kind::real)) out_.word(std::bit_cast<std::uint64_t>(given.as_real()));
  }

  /// Any operator may be handed another through a parameter of type `Any`.
  void operator_leaf(op_id callee) {
    const bool is_known = callee.index < ir_.ops().size();
    if (!is_known || needs_checking(ir_.ops()[callee])) check(current_);
    out_.tagged(argument_kind::op, is_known ? memo_of(ir_.ops()[callee]).number : 0);
  }

  /// The twins are included because the passes put them in the graph.
  void hash_operators() {
    for (std::size_t i = 0; i < operators_.size(); ++i) {
      const op_info& op = *operators_[i];
      // Defaults are left out, so that adding a trait changes no existing key.
      for_each_trait(op, [&](std::string_view name, std::string_view text) {
        if (text.empty()) return;
        out_.text(name);
        out_.text(text);
      });
      const auto mark = params_.marked_cacheable.find(op.name);
      out_.word(0);
      out_.text(mark == params_.marked_cacheable.end() ? "" : '=' + mark->second);
      for_each_twin(op, [&](op_id twin) { out_.word(twin ? memo_of(ir_.ops()[twin]).number : 0); });
    }
  }

  const ir_index& ir_;
  const cache_key_params& params_;
  word_stream& out_;
  type_table types_;
  std::vector<op_memo> op_memos_;
  std::vector<const op_info*> operators_;
  std::vector<std::uint32_t> body_numbers_;
  std::unordered_map<std::string_view, std::size_t> attribute_numbers_;
  std::vector<std::string> attributes_;
  std::uint32_t bodies_started_ = 0;
  bool is_representable_ = true;
  std::size_t input_count_ = 0;
  std::size_t input_symbols_ = 0;
  node_id current_;
  node_id culprit_;
  body_id culprit_body_;
  std::optional<bypass> bypass_;
};

}  // namespace hoplite::detail::keying
