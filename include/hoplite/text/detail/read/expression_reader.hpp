// Reads the expressions that stand as arguments: names, literals and containers of them.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <hoplite/ops/op_table.hpp>
#include <hoplite/support/function_ref.hpp>
#include <hoplite/support/small_vector.hpp>
#include <hoplite/text/detail/python.hpp>
#include <hoplite/text/detail/read/lexer.hpp>

namespace hoplite::detail::text {

struct given_argument {
  std::string_view keyword;  ///< empty for a positional argument
  argument value;
  const char* place = nullptr;
};

[[noreturn]] inline void refuse_python_level(const source& from, const char* place, std::string_view what) {
  from.fail_at(place, what,
               ": this graph is above the ATen level, as Dynamo's are. To get an ATen graph, run with "
               "TORCH_LOGS=aot_graphs or TORCH_LOGS=post_grad_graphs, or trace with make_fx or torch.export");
}

/// `path` starts with `torch.ops.`, and lies in the source.
inline op_id operator_at(const source& from, const op_table& ops, std::string_view path) {
  const std::string name = operator_name(path);
  if (name.starts_with("python::")) from.fail_at(path.data(), "Python's own operators are not under torch.ops");
  if (const op_id found = ops.find(name)) return found;
  for (std::size_t i = 0; i < ops.size() && path != python_path(name); ++i) {
    const std::string_view other = ops[op_id{i}].name;
    if (other.starts_with(name + '.')) from.fail_at(path.data(), "name an overload, such as ", python_path(other));
  }
  const bool is_hop = name.starts_with("higher_order::");
  from.fail_at(path.data(), "unknown operator ", name, list_overloads(ops, name, " (declared are ", ")"),
               ". Declare it above the graph, marking what it writes with (a!), in a line such as\n# op: ", name,
               is_hop ? "(Graph body, Any *operands) -> Tensor[]\n# traits: " + name + " opaque = True"
                      : "(Tensor(a!) out, Tensor x) -> ()\nIn PyTorch, print(" + python_path(name) +
                            "._schema) gives the schema");
}

class expression_reader {
 public:
  /// Gives what a name stands for, or null.
  using scope = function_ref<const argument*(std::string_view)>;

  /// Results point into the text and into `storage`.
  expression_reader(lexer& in, arena& storage, const op_table& ops, scope names = {})
      : in_(in), storage_(storage), ops_(ops), names_(names) {}

  argument value() {
    if (starts_word(in_.peek())) return named(take_path());
    if (in_.at_number()) return in_.number();
    if (in_.at_string()) return argument::string(in_.string(storage_));
    if (in_.peek() == '[') return list();
    if (in_.peek() == '(') return parenthesized();
    if (in_.peek() == '{') return dict();
    if (in_.take_word("-inf") || in_.take_word("-math.inf")) return argument::real(-infinity);
    in_.fail(in_.at_end() ? "the text ends early: " : "", "expected a value");
  }

  /// Reads `(a, b, key = c)`. The keyword `_op_schema` is dropped: subgraph layouts say all that it does.
  void call_arguments(std::vector<given_argument>& given) {
    given.clear();
    in_.open('(');
    for (bool more = !in_.close(')'); more; more = in_.more_before(')')) {
      const char* place = in_.place();
      if (in_.at("**")) {
        unpack_keywords(given);
        continue;
      }
      const std::string_view path = take_path();
      if (!path.empty() && in_.take('=')) {
        if (path == "_op_schema") {
          in_.word();
        } else {
          given.push_back({path, value(), place});
        }
        continue;
      }
      if (!given.empty() && !given.back().keyword.empty()) fail_at(place, "a positional argument follows a keyword");
      given.push_back({{}, path.empty() ? value() : named(path), place});
    }
  }

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  template <class... Parts>
  [[noreturn]] void fail_at(const char* place, const Parts&... parts) const {
    in_.origin().fail_at(place, parts...);
  }

  std::string_view take_path() {
    const std::string_view path = in_.peek_path();
    in_.advance(path.size());
    return path;
  }

  /// Moves the items that were pushed since the stack had the size `first`.
  argument collect(argument_kind kind, std::size_t first) {
    const argument_span items = storage_.copy(argument_span(stack_).subspan(first));
    stack_.resize(first);
    return argument::sequence(kind, items);
  }

  argument list() {
    const std::size_t first = stack_.size();
    in_.open('[');
    for (bool more = !in_.close(']'); more; more = in_.more_before(']')) stack_.push_back(value());
    return collect(argument_kind::list, first);
  }

  argument parenthesized() {
    const std::size_t first = stack_.size();
    if (const auto number = complex_number()) return *number;
    in_.open('(');
    for (bool more = !in_.close(')'); more; more = in_.more_before(')')) {
      const argument item = value();
      if (stack_.size() == first && in_.close(')')) return item;
      stack_.push_back(item);
    }
    return collect(argument_kind::tuple, first);
  }

  /// `(1+2j)`
  std::optional<argument> complex_number() {
    const std::string_view ahead = in_.rest().substr(0, 60);
    const char* end = ahead.data() + ahead.size();
    double part = 0;
    const char* sign = std::from_chars(ahead.data() + 1, end, part).ptr;
    if (sign == ahead.data() + 1 || sign == end || (*sign != '+' && *sign != '-')) return std::nullopt;
    const char* unit = std::from_chars(sign + 1, end, part).ptr;
    if (unit == sign + 1 || !std::string_view(unit, end).starts_with("j)")) return std::nullopt;
    const std::string_view spelled(ahead.data(), unit + 2);
    in_.advance(spelled.size());
    return argument::named(spelled);
  }

  argument dict() {
    const std::size_t first = stack_.size();
    in_.open('{');
    for (bool more = !in_.close('}'); more; more = in_.more_before('}')) {
      stack_.push_back(value());
      in_.expect(':');
      stack_.push_back(value());
    }
    return collect(argument_kind::dict, first);
  }

  /// `**{'from': 0}` gives a keyword that Python reserves.
  void unpack_keywords(std::vector<given_argument>& given) {
    const char* place = in_.place();
    in_.advance(2);
    const argument_span items = dict().items();
    for (std::size_t i = 0; i < items.size(); i += 2) {
      if (!items[i].is(argument_kind::string) || items[i].text().empty()) fail_at(place, "keywords must be strings");
      given.push_back({items[i].text(), items[i + 1], place});
    }
  }

  argument named(std::string_view path) {
    if (const argument* local = names_ ? names_(path) : nullptr) return *local;
    if (path == "None") return {};
    if (path == "True" || path == "False") return argument::boolean(path == "True");
    if (path == "inf" || path == "math.inf") return argument::real(infinity);
    if (path == "nan" || path == "math.nan") return argument::real(std::numeric_limits<double>::quiet_NaN());
    if (path == "Ellipsis" || path == "infj" || path == "nanj") return argument::named(path);
    const std::string_view head = path.substr(0, path.find('.'));
    if (head != "torch" && names_ && names_(head) != nullptr) {
      refuse_python_level(in_.origin(), path.data(), "a member of a value is used");
    }
    if (in_.peek() == '(' && path.starts_with("torch.ops.")) fail_at(path.data(), "give this call a line of its own");
    if (head == path && in_.peek() != '(') fail_at(path.data(), '\'', path, "' is used before it is defined");
    if (!path.starts_with("torch.ops.")) require_dotted_name(path);
    if (in_.peek() == '(') return constructed(path);
    if (path.starts_with("torch.ops.")) return argument::of(operator_at(in_.origin(), ops_, path));
    if (head == "torch") {
      if (const auto element = parse_dtype(path.substr(head.size() + 1))) return argument::of(*element);
    }
    if (head == "self") fail_at(path.data(), "give this attribute a line of its own");
    return argument::named(path);
  }

  /// An object that is spelled as a call on constants, such as a named tuple.
  argument constructed(std::string_view callee) {
    std::vector<given_argument> given;
    call_arguments(given);
    if (callee == "device" || callee == "torch.device") return device_from(callee.data(), given);
    if (callee == "torch.Tensor") fail_at(callee.data(), "the text doesn't hold this tensor's values");
    if (callee == "float" && given.size() == 1 && given[0].value.is(argument_kind::string)) {
      if (const auto number = whole_number<double>(given[0].value.text())) return argument::real(*number);
    }
    std::string spelled = concat(callee, '(');
    for (const given_argument& each : given) {
      if (&each != given.data()) spelled += ", ";
      if (!each.keyword.empty() && !is_identifier(each.keyword)) fail_at(each.place, "expected a plain keyword");
      if (!each.keyword.empty()) spelled += concat(each.keyword, '=');
      append_argument(spelled, each.value,
                      [&](const argument&) { fail_at(each.place, "only constants can be given to ", callee); });
    }
    return argument::named(storage_.copy(std::string_view(spelled + ')')));
  }

  argument device_from(const char* place, const std::vector<given_argument>& given) const {
    std::string kind;
    std::string index;
    for (const given_argument& each : given) {
      if (each.value.is(argument_kind::string)) kind += each.value.text();
      if (each.value.is_integer()) index += concat(':', each.value.as_integer());
    }
    const auto where = parse_device(kind + index);
    if (!where) fail_at(place, "unknown device '", kind, index, '\'');
    return argument::of(*where);
  }

  lexer& in_;
  arena& storage_;
  const op_table& ops_;
  scope names_;
  std::vector<argument> stack_;
};

}  // namespace hoplite::detail::text
