// Prints the right side of one assignment.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <hoplite/ops/op_table.hpp>
#include <hoplite/support/function_ref.hpp>
#include <hoplite/text/detail/python.hpp>
#include <hoplite/text/detail/wrapped_names.hpp>

namespace hoplite::detail::text {

class call_printer {
 public:
  /// `refer` prints the name of a value or a subgraph.
  call_printer(std::string& out, const op_table& ops, function_ref<void(const argument&)> refer)
      : out_(out), ops_(ops), refer_(refer), forms_(ops.size()) {}

  void value(const argument& one) {
    append_argument(out_, one, [&](const argument& leaf) {
      if (leaf.is(argument_kind::op)) {
        out_ += form_of(ops_[leaf.op()]).spelled;
      } else {
        refer_(leaf);
      }
    });
  }

  void call(const op_info& op, argument_span arguments) {
    const form& known = form_of(op);
    switch (known.kind) {
      case syntax::attribute: return attribute(arguments[0].text());
      case syntax::identity: return value(arguments[0]);
      case syntax::item:
        value(arguments[0]);
        out_ += '[';
        value(arguments[1]);
        out_ += ']';
        return;
      case syntax::prefix: out_ += known.spelled; return operand(arguments[0], !arguments[0].is_value());
      case syntax::infix:
        operand(arguments[0], known.spelled == " ** " && is_negative(arguments[0]));
        out_ += known.spelled;
        return value(arguments[1]);
      case syntax::foreign:
        require_dotted_name(arguments[0].text());
        return parenthesized(arguments[0].text(), [&] { by_schema(op, arguments, 1); });
      case syntax::function: return parenthesized(known.spelled, [&] { all_arguments(op, arguments); });
    }
  }

 private:
  enum class syntax : std::uint8_t { function, attribute, identity, item, prefix, infix, foreign };

  struct form {
    syntax kind = syntax::function;
    std::string spelled{};
  };

  const form& form_of(const op_info& op) {
    form& known = forms_[op.id.index];
    if (known.spelled.empty()) known = find_form(op);
    return known;
  }

  static form find_form(const op_info& op) {
    const auto among = [&](const auto& forms) {
      const auto found = std::ranges::find(forms, op.name, &python_form::op);
      return found == forms.end() ? std::string() : std::string(found->spelled);
    };
    if (!among(infix_forms).empty()) return {syntax::infix, ' ' + among(infix_forms) + ' '};
    if (!among(prefix_forms).empty()) return {syntax::prefix, among(prefix_forms)};
    if (!among(function_forms).empty()) return {syntax::function, among(function_forms)};
    return {op.role == role::attribute   ? syntax::attribute
            : op.role == role::getitem   ? syntax::item
            : op.name == identity_op     ? syntax::identity
            : op.name == foreign_call_op ? syntax::foreign
                                         : syntax::function,
            python_path(op.name)};
  }

  static bool is_negative(const argument& number) {
    return (number.is_integer() || number.is(argument_kind::real)) && number.as_integer() < 0;
  }

  void operand(const argument& one, bool in_parentheses) {
    if (in_parentheses) out_ += '(';
    value(one);
    if (in_parentheses) out_ += ')';
  }

  void attribute(std::string_view path) {
    std::string spelled = "self";
    for (bool more = true; more;) {
      more = path.find('.') != std::string_view::npos;
      const std::string_view part = cut(path, '.');
      if (is_identifier(part)) {
        spelled.append(1, '.').append(part);
      } else {
        append_string(spelled.insert(0, "getattr(").append(", "), part);
        spelled += ')';
      }
    }
    out_ += spelled;
  }

  template <class Arguments>
  void parenthesized(std::string_view callee, Arguments&& arguments) {
    out_.append(callee) += '(';
    first_ = true;
    arguments();
    out_ += ')';
  }

  void positional(const argument& one) {
    if (!std::exchange(first_, false)) out_ += ", ";
    value(one);
  }

  void keyword(std::string_view name, const argument& one) {
    if (!std::exchange(first_, false)) out_ += ", ";
    if (is_identifier(name)) {
      out_.append(name) += " = ";
      value(one);
    } else {
      const std::array pair{argument::string(name), one};
      out_ += "**";
      value(argument::sequence(argument_kind::dict, pair));
    }
  }

  void keywords(const argument& dict) {
    const argument_span items = dict.items();
    for (std::size_t i = 0; i + 1 < items.size(); i += 2) keyword(items[i].text(), items[i + 1]);
  }

  void all_arguments(const op_info& op, argument_span arguments) {
    if (!wraps_a_call(op.role)) return by_schema(op, arguments, 0);
    if (op.role == role::with_effects) {
      positional(arguments[0]);
      positional(arguments[1]);
      return by_schema(ops_[arguments[1].op()], arguments[2].items(), 0);
    }
    positional(arguments[0]);
    const bool encodes = op.role == role::functional_v2;
    by_name(ops_[arguments[0].op()], arguments[1].items(), encodes);
    if (encodes) keyword("_all_bases", argument::list(arguments[2].items()));
  }

  static void require_count(const op_info& op, argument_span arguments) {
    if (arguments.size() > op.parameters.size()) fail("a call gives ", op.name, " too many arguments");
  }

  /// Follows the spellings as far as Python allows: all before a positional argument is positional too.
  void by_schema(const op_info& op, argument_span arguments, std::size_t first) {
    require_count(op, arguments);
    std::size_t end = first;
    for (std::size_t i = first; i < arguments.size() && !op.parameters[i].keyword_only; ++i) {
      if (op.parameters[i].rest ? !arguments[i].items().empty() : arguments[i].spelling() == spelling::positional) {
        end = i + 1;
      }
    }
    for (std::size_t i = first; i < arguments.size(); ++i) {
      const parameter& one = op.parameters[i];
      if (one.rest) {
        for (const argument& item : arguments[i].items()) positional(item);
      } else if (i < end) {
        positional(arguments[i]);
      } else if (one.other_keywords) {
        keywords(arguments[i]);
      } else if (!is_kernel_fact(op, one) &&
                 !(arguments[i].spelling() == spelling::omitted && is_default(op, i, arguments[i]))) {
        keyword(one.name, arguments[i]);
      }
    }
  }

  static bool is_default(const op_info& op, std::size_t position, const argument& one) {
    return op.defaults[position].spelling() == spelling::omitted && op.defaults[position] == one;
  }

  /// As PyTorch does, the plain arguments come first and the encoded ones after them.
  void by_name(const op_info& op, argument_span arguments, bool encodes) {
    require_count(op, arguments);
    for (const bool encoded_ones : {false, true}) {
      for (std::size_t i = 0; i < op.parameters.size(); ++i) {
        const parameter& one = op.parameters[i];
        const argument& given = i < arguments.size() ? arguments[i] : op.defaults[i];
        const wrapped_name name = wrapped_name_of(op, i);
        const bool is_target = encodes && one.written;
        if (one.other_keywords) {
          if (!encoded_ones) keywords(given);
        } else if (name.numbered) {
          for (std::size_t number = name.first; const argument& item : given.items()) {
            wrapped(concat(name.stem, number++), item, false, false, encoded_ones);
          }
        } else if (!(op.takes_code && one.keyword_only && is_default(op, i, given))) {
          const bool is_plain_default = !is_target && is_default(op, i, given);
          wrapped(name.stem, is_plain_default ? op.defaults[i] : given, is_target, one.list, encoded_ones);
        }
      }
    }
  }

  void wrapped(const std::string& name, const argument& given, bool is_target, bool is_list, bool encoded_ones) {
    const auto is_view = [](const argument& item) { return item.is(argument_kind::base_view); };
    const bool encoded = std::ranges::any_of(elements_of(given), is_view) ||
                         (is_target && std::ranges::all_of(elements_of(given), &argument::is_none));
    if (encoded != encoded_ones) return;
    if (!encoded) return keyword(name, given);
    if (!given.is_list()) return is_list && given.is_none() ? field(name, "length", given) : view(name, given);
    field(name, "length", argument::integer(static_cast<std::int64_t>(given.items().size())));
    for (std::size_t number = 0; const argument& item : given.items()) view(concat(name, '_', number++), item);
  }

  void view(const std::string& name, const argument& given) {
    if (given.is_none()) return field(name, "base_index", given);
    if (!given.is(argument_kind::base_view)) return keyword('_' + name, given);
    const base_view decoded = base_view::decode(given);
    if (decoded.form != view_form::fresh) {
      field(name, "base_index", argument::integer(static_cast<std::int64_t>(decoded.base)));
    }
    if (decoded.form == view_form::alias) field(name, "alias", argument::boolean(true));
    for (std::size_t i = 0; const std::string_view part : field_names(decoded.form)) {
      const argument& one = decoded.fields[i++];
      field(name, part, one.is_list() ? argument::tuple(one.items()) : one);
    }
  }

  void field(std::string_view name, std::string_view part, const argument& one) {
    keyword(key_.assign(1, '_').append(name).append(1, '_').append(part), one);
  }

  std::string& out_;
  const op_table& ops_;
  function_ref<void(const argument&)> refer_;
  std::vector<form> forms_;  ///< by operator, filled on first need
  std::string key_;
  bool first_ = true;
};

}  // namespace hoplite::detail::text
