// Matches the arguments that a call's text gives to its operator's parameters.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <hoplite/ir/detail/operand_kinds.hpp>
#include <hoplite/ir/graph.hpp>
#include <hoplite/ops/base_view.hpp>
#include <hoplite/text/detail/name_table.hpp>
#include <hoplite/text/detail/read/expression_reader.hpp>
#include <hoplite/text/detail/wrapped_names.hpp>

namespace hoplite::detail::text {

using given_span = std::span<const given_argument>;

/// Results are in schema order, and lie in `storage`.
class call_binder {
 public:
  call_binder(const source& from, const op_table& ops, const graph& g, arena& storage)
      : source_(from), ops_(ops), graph_(g), storage_(storage), expected_(ops.size()) {}

  std::span<argument> bind(const op_info& op, given_span given, const char* place) {
    place_ = place;
    if (!wraps_a_call(op.role)) return bind_plain(op, given);
    const std::size_t at = callee_position(op.role);
    if (given.size() <= at || !given[at].keyword.empty() || !given[at].value.is(argument_kind::op)) {
      fail(op.name, " takes an operator as its ", at == 0 ? "first" : "second", " argument");
    }
    const op_info& inner = ops_[given[at].value.op()];
    if (wraps_a_call(inner.role) || runs_a_kernel(inner.role)) fail(op.name, " cannot wrap ", inner.name);
    if (at == 0) return bind_functional(op, inner, given);
    check(op, 0, given[0].value, given[0].place);
    return storage_.copy({given[0].value, given[1].value, argument::list(bind_plain(inner, given.subspan(2)))});
  }

 private:
  static constexpr const char* nested_only =
      ": a class nested in this one. So a subgraph cannot call a sibling, or anything that calls it";
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    source_.fail_at(place_, parts...);
  }

  std::span<argument> bind_plain(const op_info& op, given_span given) {
    const std::span<argument> bound = storage_.copy(argument_span(op.defaults));
    parameter_set filled;
    std::size_t next = 0;
    for (; next < given.size() && given[next].keyword.empty(); ++next) {
      if (next == bound.size() || op.parameters[next].keyword_only) {
        source_.fail_at(given[next].place, "too many arguments: ", op.name, " takes ", next, " by position\n",
                        op.def.schema);
      }
      filled.add(next);
      if (op.parameters[next].rest) {
        const std::size_t rest = next;
        items_.clear();
        for (; next < given.size() && given[next].keyword.empty(); ++next) items_.push_back(given[next].value);
        bound[rest] = argument::list(storage_.copy(argument_span(items_)));
        break;
      }
      check(op, next, bound[next] = given[next].value, given[next].place);
    }
    items_.clear();
    for (const given_argument& each : given.subspan(next)) {
      const std::size_t position = op.position_of(each.keyword);
      if (position == op_info::absent || op.parameters[position].rest || op.parameters[position].other_keywords) {
        keep_other_keyword(op, each);
        continue;
      }
      if (filled[position]) source_.fail_at(each.place, "the argument '", each.keyword, "' is given twice");
      filled.add(position);
      check(op, position, bound[position] = each.value.spelled(spelling::keyword), each.place);
    }
    if (!items_.empty()) bound.back() = other_keywords();
    for (std::size_t i = 0; i < bound.size(); ++i) {
      if (!filled[i] && op.defaults[i].spelling() != spelling::omitted) fail_lacking(op, op.parameters[i].name);
    }
    return bound;
  }

  [[noreturn]] void fail_lacking(const op_info& op, std::string_view name) const {
    fail("the call lacks the argument '", name, "'\n", op.def.schema);
  }

  void keep_other_keyword(const op_info& op, const given_argument& one) {
    if (op.parameters.empty() || !op.parameters.back().other_keywords) {
      source_.fail_at(one.place, op.name, " has no argument '", one.keyword, "'\n", op.def.schema);
    }
    items_.insert(items_.end(), {argument::string(one.keyword), one.value});
  }

  argument other_keywords() {
    return argument::sequence(argument_kind::dict, storage_.copy(argument_span(items_))).spelled(spelling::keyword);
  }

  void check(const op_info& op, std::size_t position, const argument& value, const char* place) {
    std::vector<admits>& known = expected_[op.id.index];
    for (std::size_t i = known.size(); i <= position; ++i) known.push_back(admitted_by(op.parameters[i]));
    if (!fits(op.parameters[position], known[position], value, graph_)) {
      source_.fail_at(place, misfit(op, op.parameters[position]),
                      known[position] == admits::subgraph ? nested_only : concat('\n', op.def.schema));
    }
  }

  std::span<argument> bind_functional(const op_info& wrapper, const op_info& op, given_span given) {
    unused_.clear();
    for (const given_argument& each : given.subspan(1)) {
      if (each.keyword.empty()) source_.fail_at(each.place, wrapper.name, " takes the operator's arguments by name");
      if (!unused_.insert(each.keyword, &each).second) {
        source_.fail_at(each.place, "the argument '", each.keyword, "' is given twice");
      }
    }
    encodes_ = wrapper.role == role::functional_v2;
    bases_ = encodes_ ? read_bases() : argument_span{};
    const std::span<argument> bound = storage_.copy(argument_span(op.defaults));
    for (std::size_t i = 0; i < bound.size(); ++i) {
      if (!op.parameters[i].other_keywords) bind_wrapped(op, i, bound[i]);
    }
    items_.clear();
    for (const auto& [keyword, left] : unused_.entries()) {
      if (left != nullptr) keep_other_keyword(op, *left);
    }
    if (!items_.empty()) bound.back() = other_keywords();
    if (!encodes_) return storage_.copy({given[0].value, argument::list(bound)});
    return storage_.copy({given[0].value, argument::list(bound), argument::list(bases_)});
  }

  argument_span read_bases() {
    const given_argument* bases = take("_all_bases");
    if (bases == nullptr) return {};
    const auto is_tensor = [&](const argument& base) {
      return base.is_value() && !graph_.type(base.node()).is_scalar();
    };
    if (!bases->value.is_list() || !std::ranges::all_of(bases->value.items(), is_tensor)) {
      source_.fail_at(bases->place, "_all_bases must be a list of tensors");
    }
    return bases->value.items();
  }

  /// The call that a pass lowers this one to should read as PyTorch's would, so defaults count as left out.
  void bind_wrapped(const op_info& op, std::size_t position, argument& bound) {
    const wrapped_name name = wrapped_name_of(op, position);
    const parameter& one = op.parameters[position];
    const std::optional<argument> value = name.numbered ? numbered(name, one.rest) : wrapped(name.stem);
    const bool has_default = bound.spelling() == spelling::omitted;
    if (!value && !has_default) fail_lacking(op, name.stem);
    if (!value || (has_default && *value == bound)) return;
    check(op, position, *value, place_);
    bound = value->spelled(one.keyword_only ? spelling::keyword : spelling::positional);
  }

  argument numbered(const wrapped_name& name, bool is_rest) {
    std::vector<argument> items;
    while (const auto item = wrapped(concat(name.stem, name.first + items.size()))) items.push_back(*item);
    return argument::sequence(is_rest ? argument_kind::list : argument_kind::tuple,
                              storage_.copy(argument_span(items)));
  }

  std::optional<argument> wrapped(const std::string& name) {
    if (const given_argument* plain = take(name)) return plain->value;
    if (!encodes_) return std::nullopt;
    const given_argument* length = take_field(name, "length");
    if (length == nullptr) return encoded(name);
    if (length->value.is_none()) return argument{};
    if (!length->value.is_integer() || length->value.as_integer() < 0)
      source_.fail_at(length->place, "expected a length");
    std::vector<argument> items;
    while (std::cmp_less(items.size(), length->value.as_integer())) {
      const std::string item = concat(name, '_', items.size());
      const given_argument* plain = take('_' + item);
      const std::optional<argument> value = plain != nullptr ? plain->value : encoded(item);
      if (!value) source_.fail_at(length->place, "the call lacks _", item, "_base_index");
      items.push_back(*value);
    }
    return argument::list(storage_.copy(argument_span(items)));
  }

  std::optional<argument> encoded(const std::string& name) {
    base_view view;
    if (const given_argument* index = take_field(name, "base_index")) {
      if (index->value.is_none()) return argument{};
      view.base = static_cast<std::size_t>(index->value.as_integer());
      if (!index->value.is_integer() || view.base >= bases_.size()) {
        source_.fail_at(index->place, "the base index is out of range: _all_bases has ", bases_.size(), " items");
      }
      const given_argument* alias = take_field(name, "alias");
      view.form = alias != nullptr && alias->value == argument::boolean(true)    ? view_form::alias
                  : has_field(name, "storage_offset") || has_field(name, "size") ? view_form::as_strided
                  : has_field(name, "slice_dim")                                 ? view_form::slice
                                                                                 : view_form::base;
    } else if (has_field(name, "dtype")) {
      view.form = view_form::fresh;
    } else {
      return std::nullopt;
    }
    for (std::size_t i = 0; const std::string_view field : field_names(view.form)) {
      view.fields[i++] = read_field(name, field);
    }
    if (view.form >= view_form::as_strided && view.fields[0].items().size() != view.fields[1].items().size()) {
      fail('_', name, "_size and _", name, "_stride differ in length");
    }
    return view.encode(storage_);
  }

  argument read_field(const std::string& name, std::string_view field) {
    const given_argument* given = take_field(name, field);
    if (given == nullptr) fail("the call lacks _", name, '_', field);
    const argument& value = given->value;
    const auto is_size = [&](const argument& item) {
      return item.is_integer() || (item.is_value() && !graph_.type(item.node()).is_tensor());
    };
    const bool is_list = field == "size" || field == "stride";
    const bool valid = is_list                ? value.is_list() && std::ranges::all_of(value.items(), is_size)
                       : field == "dtype"     ? value.is(argument_kind::dtype)
                       : field == "device"    ? value.is(argument_kind::device)
                       : field == "slice_dim" ? value.is_integer()
                                              : is_size(value);
    if (!valid) source_.fail_at(given->place, given->keyword, " has a value of the wrong type");
    return is_list ? argument::list(value.items()) : value;
  }

  const given_argument** find_field(std::string_view name, std::string_view field) {
    return unused_.find(key_.assign(1, '_').append(name).append(1, '_').append(field));
  }
  bool has_field(std::string_view name, std::string_view field) { return find_field(name, field) != nullptr; }

  static const given_argument* use(const given_argument** entry) {
    return entry == nullptr ? nullptr : std::exchange(*entry, nullptr);
  }
  const given_argument* take(std::string_view keyword) { return use(unused_.find(keyword)); }
  const given_argument* take_field(std::string_view name, std::string_view field) {
    return use(find_field(name, field));
  }

  const source& source_;
  const op_table& ops_;
  const graph& graph_;
  arena& storage_;
  std::vector<std::vector<admits>> expected_;  ///< by operator and parameter, filled on first need
  std::vector<argument> items_;
  const char* place_ = nullptr;

  // Of the wrapper being bound.
  name_table<const given_argument*> unused_;
  argument_span bases_;
  bool encodes_ = false;
  std::string key_;
};

}  // namespace hoplite::detail::text
