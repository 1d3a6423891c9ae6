// Gathers, while a graph is printed, what its header lines must say.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <hoplite/text/detail/read/outline.hpp>
#include <hoplite/text/detail/traits_text.hpp>
#include <hoplite/text/detail/wrapped_names.hpp>
#include <hoplite/text/module.hpp>

namespace hoplite::detail::text {

class header_printer {
 public:
  explicit header_printer(const module& m) : module_(m), declared_(m.ops.size()) {
    for (const std::string& line : m.declarations) {
      operators_.append(line) += '\n';
      const auto header = as_header_line(line);
      const op_id op = header ? m.ops.find(header->value.substr(0, header->value.find_first_of("( "))) : op_id{};
      if (op) declared_[op.index] = true;
    }
  }

  void note_symbols(const sym& value) {
    for_each_symbol(value, [&](std::string_view name, interval range) {
      if (!name.starts_with("zf") && !name.starts_with("zuf")) ranges_.emplace(name, range);
    });
  }

  void note_offset(std::string_view name, const value_type& type) {
    if (!type.is_tensor() || type.tensor().offset == 0) return;
    const sym& offset = type.tensor().offset;
    if (offset.is_unknown()) fail("the offset of ", name, " is unknown: give it a symbol");
    note_symbols(offset);
    offsets_ += concat("# offset: ", field(name), ' ', offset, '\n');
  }

  /// `owner` is the path of the calling body's class: empty, or names that each end in a dot.
  void note_call(node_id node, std::string_view name, std::string_view owner) {
    const op_info& op = module_.ops[module_.graph.op(node)];
    const argument_span arguments = module_.graph.arguments(node);
    note_operator(op.id);
    for (std::size_t i = 0; i < arguments.size() && op.takes_code; ++i) {
      if (arguments[i].is(argument_kind::op)) note_operator(arguments[i].op());
    }
    if (runs_a_kernel(op.role)) note_kernel(op, arguments, concat(owner, name));
    if (op.role != role::attribute) return;
    const std::string path = concat(owner, arguments[0].text());
    if (!attributes_.insert(path).second) return;
    note_offset("self." + path, module_.graph.type(node));
    if (arguments.size() > 1 && arguments[1].has_text()) {
      constants_ += concat("# constant: ", field(path), ' ', field(arguments[1].text()), '\n');
    }
  }

  /// `inputs` are the names of the top graph's inputs.
  std::string text(int format, const std::vector<std::string_view>& inputs) const {
    std::string out = concat("# format: ", format, '\n');
    const tensor_defaults& defaults = module_.ops.defaults();
    if (defaults.dtype) out += concat("# default-dtype: ", *defaults.dtype, '\n');
    if (defaults.device) out += concat("# default-device: ", *defaults.device, '\n');
    out += operators_;
    for (const auto& [name, range] : ranges_) out += concat("# range: ", name, ' ', range.low, ' ', range.high, '\n');
    out += offsets_;
    const auto list = [&](std::string_view key, const std::vector<std::size_t>& positions) {
      if (positions.empty()) return;
      out += key;
      for (const std::size_t position : positions) {
        if (position >= inputs.size()) fail("the facts about inputs name input ", position, " of ", inputs.size());
        out += concat(' ', inputs[position]);
      }
      out += '\n';
    };
    for (const std::vector<std::size_t>& group : module_.inputs.shared) list("# shared:", group);
    list("# donated:", module_.inputs.donated);
    return out + constants_ + kernel_lines_;
  }

 private:
  /// Quoted unless it is one plain word.
  static std::string field(std::string_view text) {
    const auto is_plain = [](char letter) { return byte_of(letter) < 0x80 && (in_word(letter) || letter == '.'); };
    if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
    std::string quoted;
    append_string(quoted, text);
    return quoted;
  }

  /// Declares an operator that another reader may not know, with its twins.
  void note_operator(op_id id) {
    if (!id || declared_[id.index]) return;
    declared_[id.index] = true;
    const op_info& op = module_.ops[id];
    const std::string_view space = op.name.substr(0, op.name.find("::"));
    if (lists_name("aten, higher_order, python", space)) return;
    operators_ += concat("# op: ", op.def.schema, '\n');
    if (lists_name("prims, inductor, c10d, c10d_functional, _c10d_functional, streams", space)) return;
    if (const std::string traits = spell_traits(op.def); !traits.empty()) {
      operators_ += concat("# traits: ", op.name, ' ', traits, '\n');
    }
    for (const op_id twin : {op.in_place, op.out, op.pure, op.view, op.scatter}) note_operator(twin);
  }

  /// The first call speaks for its kernel. One that differs from it gets a line of its own.
  void note_kernel(const op_info& op, argument_span arguments, std::string_view call) {
    std::string facts;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (!is_kernel_fact(op, op.parameters[i]) || arguments[i].is_none()) continue;
      facts += concat(facts.empty() ? "" : ", ", op.parameters[i].name, " = ");
      const std::array entry{constant_args_idx(op, arguments), arguments[i]};
      if (op.parameters[i].name == "constants") {
        append_constant(facts, argument::sequence(argument_kind::dict, entry));
      } else {
        append_constant(facts, arguments[i].is_list() ? argument::list(arguments[i].items()) : arguments[i]);
      }
    }
    const std::int64_t index = arguments[op.position_of("kernel_idx")].as_integer();
    const auto [first, is_new] = kernels_.emplace(index, facts);
    if (is_new && !facts.empty()) kernel_lines_ += concat("# kernel: ", index, ' ', facts, '\n');
    if (first->second == facts) return;
    kernel_lines_ += concat("# kernel: ", field(call), ' ', facts.empty() ? "writes = None" : facts, '\n');
  }

  const module& module_;
  std::vector<bool> declared_;
  std::string operators_;
  std::string offsets_;
  std::string constants_;
  std::string kernel_lines_;
  std::set<std::string> attributes_;
  std::map<std::string, interval, std::less<>> ranges_;
  std::map<std::int64_t, std::string> kernels_;
};

}  // namespace hoplite::detail::text
