// Reads the comment lines that say what PyTorch's text omits.
#pragma once

#include <array>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include <hoplite/ops/detail/default_value.hpp>
#include <hoplite/text/detail/read/annotation_reader.hpp>
#include <hoplite/text/detail/read/expression_reader.hpp>
#include <hoplite/text/detail/read/offset_symbols.hpp>
#include <hoplite/text/detail/read/outline.hpp>
#include <hoplite/text/detail/traits_text.hpp>
#include <hoplite/text/module.hpp>

namespace hoplite::detail::text {

struct kernel_facts {
  argument writes;
  argument source;
  argument configs;
  argument constants;  ///< a dict by `constant_args_idx`, since launches of one kernel differ in them

  /// The argument for this parameter of a launch, or None.
  argument of_launch(std::string_view parameter, const argument& constant_args_idx) const {
    if (parameter != "constants") return parameter == "writes" ? writes : parameter == "source" ? source : configs;
    const argument_span items = constants.items();
    for (std::size_t i = 0; i < items.size(); i += 2) {
      if (items[i] == constant_args_idx) return items[i + 1];
    }
    return {};
  }
};

struct constant_facts {
  std::string_view digest;
  bool is_used = false;
};

/// What the header says about things that the graph defines later. Names lie in the source.
struct header {
  name_table<sym> offsets;               ///< by an input's name, or by `self.` and an attribute's path
  name_table<constant_facts> constants;  ///< by an attribute's path
  std::vector<std::vector<std::string_view>> shared;
  std::vector<std::string_view> donated;
  name_table<kernel_facts> kernels;  ///< by `kernel_idx`, or by the path of one call
  arena storage;
};

/// Runs `work`, and gives a place to any error that lacks one.
template <class Work>
void blaming(const source& from, const char* const& place, Work&& work) {
  try {
    work();
  } catch (const text_error&) {
    throw;
  } catch (const error& problem) {
    from.fail_at(place, problem.what());
  }
}

/// Whether the schema means what the operator's does, whatever its spacing and the letters of its alias sets.
inline bool same_schema(const parsed_schema& schema, const op_info& op) {
  const parsed_schema known = parse_schema(op.def.schema);
  arena scratch;
  const auto alias_position = [](const parsed_schema& in, const parameter& one) {
    const auto shares = [&](const parameter& other) { return other.alias_set == one.alias_set; };
    const parameter* first = std::find_if(in.parameters.begin(), in.parameters.end(), shares);
    return one.alias_set.empty() ? -1 : first - in.parameters.begin();
  };
  const auto same_result = [&](const parameter& a, const parameter& b) {
    return same_type(a, b) && a.written == b.written && a.optional == b.optional &&
           alias_position(schema, a) == alias_position(known, b);
  };
  const auto same_parameter = [&](const parameter& a, const parameter& b) {
    return same_result(a, b) && a.name == b.name && a.keyword_only == b.keyword_only && a.rest == b.rest &&
           a.other_keywords == b.other_keywords && default_value(a, scratch) == default_value(b, scratch);
  };
  return std::ranges::equal(schema.parameters, known.parameters, same_parameter) &&
         std::ranges::equal(schema.results, known.results, same_result);
}

class header_reader {
 public:
  header_reader(const source& from, annotation_reader& annotations, module& into)
      : source_(from), annotations_(annotations), module_(into) {}

  header read(std::span<const header_line> lines) && {
    // Some lines need others to be known, wherever those stand.
    for (const std::string_view key : header_keys) {
      for (const header_line& line : lines) {
        if (line.key == key) blaming(source_, line.value.data(), [&] { read_line(line); });
      }
    }
    declare_operators();
    for (const header_line& line : lines) {
      if (line.key == "op" || line.key == "traits") {
        module_.declarations.push_back(concat("# ", line.key, ": ", with_spaces(line.value)));
      }
    }
    return std::move(header_);
  }

 private:
  struct declaration {
    op_def def;
    bool differs = false;  ///< from the table's
  };

  void read_line(const header_line& line) {
    lexer in(source_, line.value);
    if (line.key == "format") return read_format(in);
    if (line.key == "default-dtype")
      return read_default(&tensor_defaults::dtype, parse_dtype(line.value), "dtype, such as f64");
    if (line.key == "default-device")
      return read_default(&tensor_defaults::device, parse_device(line.value), "device, such as cuda:0");
    if (line.key == "op") return read_schema(line.value);
    if (line.key == "traits") return read_traits(line.value);
    if (line.key == "range") return read_range(in);
    if (line.key == "kernel") return read_kernel(line.value);
    if (line.key == "offset") return read_offset(line.value);
    if (line.key == "constant") return read_constant(line.value);
    std::vector<std::string_view>& names = line.key == "shared" ? header_.shared.emplace_back() : header_.donated;
    do {
      names.push_back(in.word());
      in.take(',');
    } while (!in.at_line_end());
  }

  static std::int64_t integer(lexer& in) {
    const char* place = in.place();
    const argument number = in.at_number() ? in.number() : argument{};
    if (!number.is_integer()) in.origin().fail_at(place, "expected an integer");
    return number.as_integer();
  }

  static void read_format(lexer& in) {
    const std::int64_t version = integer(in);
    if (version < 1 || version > shared_classes_format) {
      fail("the text has format ", version, ", and this release of hoplite reads formats 1 to ", shared_classes_format);
    }
  }

  template <class Value>
  void read_default(std::optional<Value> tensor_defaults::*field, std::optional<Value> value, std::string_view kind) {
    if (!value) fail("expected a ", kind);
    if (stated_.*field && stated_.*field != value) fail("another default is stated already");
    tensor_defaults all = module_.ops.defaults();
    stated_.*field = all.*field = value;
    module_.ops.set_defaults(all);
  }

  void read_range(lexer& in) {
    const std::string_view symbol = in.word();
    const auto bound = [&] {
      if (in.take_word("-inf") || in.take_word("-int_oo")) return interval::lowest;
      return in.take_word("inf") || in.take_word("int_oo") ? interval::highest : integer(in);
    };
    const interval range{bound(), bound()};
    in.next_line();
    if (range.low > range.high) fail("the range of ", symbol, " is empty");
    if (!annotations_.declare(symbol, range)) fail(symbol, " has another range already");
  }

  void read_offset(std::string_view rest) {
    const std::string_view name = subject(rest);
    const sym offset = annotations_.expression(rest).value;
    if (is_real(offset) || offset.is_unknown() || provably_less(offset, 0)) {
      source_.fail_at(rest.data(), "an offset is a count of elements");
    }
    if (has_made_up_offset(offset)) source_.fail_at(rest.data(), "symbols named ", offset_prefix, "N are reserved");
    if (*header_.offsets.insert(name, offset).first != offset) fail(name, " has another offset already");
  }

  void read_constant(std::string_view rest) {
    const std::string_view name = subject(rest);
    const std::string_view digest = subject(rest);
    if (digest.empty() || !rest.empty()) fail("expected an attribute's path and one digest");
    if (header_.constants.insert(name, {digest}).first->digest != digest) fail(name, " has another digest already");
  }

  /// Takes the first field from the front: it ends at a space, or is a string.
  std::string_view subject(std::string_view& rest) {
    lexer in(source_, rest);
    if (in.at_string()) {
      const std::string_view name = in.string(header_.storage);
      rest = in.rest();
      return name;
    }
    const std::string_view name = rest.substr(0, rest.find_first_of(" \t"));
    rest = trim(rest.substr(name.size()));
    return name;
  }

  template <class Take>
  void read_pairs(lexer& in, Take&& take) {
    expression_reader constants(in, header_.storage, module_.ops);
    do {
      const std::string_view key = in.word();
      in.expect('=');
      blaming(source_, key.data(), [&] { take(key, constants.value()); });
    } while (in.take(','));
    in.next_line();
  }

  void read_kernel(std::string_view rest) {
    const std::string_view name = subject(rest);
    kernel_facts facts;
    lexer in(source_, rest);
    read_pairs(in, [&](std::string_view key, const argument& value) {
      if (!lists_name("writes, source, configs, constants", key)) {
        fail("expected `writes = ['pointer', ...]`, `source = 'digest'`, `configs = 'digest'` or ",
             "`constants = {0: 'digest'}`");
      }
      if (value.is_none()) return;
      if (key == "writes") {
        if (!value.is_list()) fail("expected a list of the kernel's argument names");
        for (const argument& item : value.items()) string_of(item);
        facts.writes = value;
      } else if (key == "constants") {
        check_digests_by_index(value);
        facts.constants = value;
      } else {
        string_of(value);
        (key == "source" ? facts.source : facts.configs) = value;
      }
    });
    if (!header_.kernels.insert(name, facts).second) fail("kernel ", name, " is described twice");
  }

  static void check_digests_by_index(const argument& dict) {
    if (!dict.is(argument_kind::dict)) fail("expected a digest for each constant_args_idx, as in {0: 'digest'}");
    std::set<std::int64_t> seen;
    for (argument_span rest = dict.items(); !rest.empty(); rest = rest.subspan(2)) {
      if (!rest[0].is_integer()) fail("expected a constant_args_idx, which is an integer");
      if (!seen.insert(rest[0].as_integer()).second) fail("constants ", rest[0].as_integer(), " are described twice");
      string_of(rest[1]);
    }
  }

  /// The line with spaces for its tabs. It is copied only if it has any.
  std::string_view with_spaces(std::string_view line) {
    std::string spaced(line);
    std::ranges::replace(spaced, '\t', ' ');
    if (printable(line) != spaced) fail("the line holds a control character, or is not UTF-8");
    return spaced == line ? line : header_.storage.copy(std::string_view(spaced));
  }

  void read_schema(std::string_view spelled) {
    const char* place = spelled.data();
    spelled = with_spaces(spelled);
    const parsed_schema schema = parse_schema(spelled);
    if (!schema.problem.empty()) source_.fail_at(place + schema.problem_at, schema.problem);
    const op_id known = module_.ops.find(schema.name);
    const bool built_in = known && same_schema(schema, module_.ops[known]);
    if (known && !built_in && (module_.ops[known].role != role::none || schema.name.starts_with("python::"))) {
      fail(schema.name, " is built in, and must keep its schema: ", module_.ops[known].def.schema);
    }
    const declaration wanted = built_in ? declaration{module_.ops[known].def} : declaration{{.schema = spelled}, true};
    const std::string_view name(place + (schema.name.data() - spelled.data()), schema.name.size());
    if (declare(name, wanted).def.schema != wanted.def.schema) fail(name, " has another schema already");
  }

  void read_traits(std::string_view rest) {
    const std::string_view name = rest.substr(0, with_spaces(rest).find(' '));
    const op_id known = module_.ops.find(name);
    if (!known && declared_.find(name) == nullptr) fail("no `# op:` line declares ", name);
    declaration& changed = declare(name, {known ? module_.ops[known].def : op_def{}});
    const std::string before = spell_traits(changed.def);
    lexer in(source_, rest.substr(name.size()));
    read_pairs(in, [&](std::string_view key, const argument& value) { set_trait(changed.def, key, value); });
    changed.differs = changed.differs || spell_traits(changed.def) != before;
    if (changed.differs && changed.def.role != role::none) fail(name, " is built in, and must keep its traits");
    places_.insert(name, name.data());
  }

  declaration& declare(std::string_view name, const declaration& unless_declared) {
    if (declared_.entries().size() > max_declared_operators) {
      fail("the text declares more than ", max_declared_operators, " operators");
    }
    return *declared_.insert(name, unless_declared).first;
  }

  /// Twins are linked in a second round, when all of them exist.
  void declare_operators() {
    for (const bool linking : {false, true}) {
      for (const auto& [name, declared] : declared_.entries()) {
        op_def def = declared.def;
        const bool has_twin =
            !def.in_place.empty() || !def.out.empty() || !def.scatter_of.empty() || !def.restrides.empty();
        if (!declared.differs || (linking && !has_twin)) continue;
        if (has_twin && !linking) def = {.schema = def.schema};
        blaming(source_, *places_.insert(name, name.data()).first, [&] { module_.ops.redefine(def); });
      }
    }
  }

  const source& source_;
  annotation_reader& annotations_;
  module& module_;
  header header_;
  tensor_defaults stated_;
  name_table<declaration> declared_;
  name_table<const char*> places_;
};

}  // namespace hoplite::detail::text
