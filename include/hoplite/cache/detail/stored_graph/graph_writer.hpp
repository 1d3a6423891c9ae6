// A graph and its notes as the bytes of a cache entry. Ids survive, erased ones included.
#pragma once

#include <hoplite/cache/detail/bytes.hpp>
#include <hoplite/cache/pass_notes.hpp>
#include <hoplite/ir/graph.hpp>
#include <unordered_map>

namespace hoplite::detail::caching {

/// The first number of the bytes. Raise it when they change, and go on reading the earlier ones.
inline constexpr std::uint64_t stored_graph_version = 1;

/// Operators are stored by id, so the bytes mean something only with the same table.
class graph_writer {
 public:
  std::string write(const graph& g, const pass_notes& notes) && {
    number(stored_graph_version);
    number(g.body_limit());
    number(g.node_limit());
    for (std::size_t i = 0; i < g.node_limit(); ++i) write_node(g, node_id{i});
    for (std::size_t i = 0; i < g.body_limit(); ++i) {
      const body_id body{i};
      text(g.name(body));
      for (const node_id node : g.nodes(body)) id(node);
      id(node_id{});
      write_argument(g.outputs(body));
    }
    write_notes(notes);
    return std::move(out_.bytes);
  }

 private:
  void number(std::uint64_t value) { out_.short_number(value); }
  void integer(std::int64_t value) { number(static_cast<std::uint64_t>(value)); }
  void text(std::string_view value) {
    number(value.size());
    out_.bytes += value;
  }
  /// One more than the index, so that none is 0.
  void id(auto value) { number(value.index + 1U); }
  void tag(auto value) { number(static_cast<std::uint64_t>(value)); }

  void write_node(const graph& g, node_id node) {
    text(g.name(node));
    id(g.body_of(node));
    if (!g.body_of(node)) return;
    const auto [known, is_new] = types_.try_emplace(&g.type(node), types_.size());
    number(known->second);
    if (is_new) write_type(g.type(node));
    id(g.op(node));
    if (!g.is_input(node)) write_arguments(g.arguments(node));
    text(g.source_line(node));
  }

  void write_arguments(argument_span arguments) {
    number(arguments.size());
    for (const argument& each : arguments) write_argument(each);
  }

  void write_argument(const argument& given) {
    number(static_cast<unsigned>(given.kind()) << 2U | static_cast<unsigned>(given.spelling()));
    if (given.has_items()) return write_arguments(given.items());
    if (given.has_text()) return text(given.text());
    switch (given.kind()) {
      case argument_kind::none: return;
      case argument_kind::value: return id(given.node());
      case argument_kind::op: return id(given.op());
      case argument_kind::device: return text(to_string(given.as_device()));
      case argument_kind::subgraph: id(given.body()); return text(given.label() != nullptr ? given.label() : "");
      default: return integer(given.as_integer());
    }
  }

  void write_type(const value_type& type) {
    tag(type.kind());
    if (type.is_scalar()) {
      tag(type.scalar_kind());
      write_sym(type.scalar());
    } else if (type.is_tuple()) {
      number(type.elements().size());
      for (const value_type& element : type.elements()) write_type(element);
    } else if (type.is_tensor()) {
      const tensor_type& tensor = type.tensor();
      tag(tensor.dtype);
      text(to_string(tensor.device));
      number(tensor.rank());
      for (std::size_t i = 0; i < tensor.rank(); ++i) {
        write_sym(tensor.sizes[i]);
        write_sym(tensor.strides[i]);
      }
      write_sym(tensor.offset);
    }
  }

  void write_sym(const sym& value) {
    number(value.is_unknown() ? 0 : value.terms().size() + 1);
    if (!value.is_unknown()) integer(value.constant_term());
    for (const sym_term& term : value.terms()) {
      integer(term.coefficient);
      number(term.factors.size());
      for (const auto& atom : term.factors) {
        tag(atom->kind);
        tag(atom->is_real);
        text(atom->name);
        if (atom->kind == atom_kind::symbol) {
          integer(atom->range.low);
          integer(atom->range.high);
        }
        number(atom->arguments.size());
        for (const sym& each : atom->arguments) write_sym(each);
      }
    }
  }

  // Binding every member makes a new one a compile error here, until it is stored.
  void write_notes(const pass_notes& notes) {
    const auto& [functionalized, reinplaced, warnings] = notes;
    write_result(functionalized);
    write_result(reinplaced);
    number(warnings.size());
    for (const std::string& warning : warnings) text(warning);
  }

  void write_result(const functionalize_result& result) {
    const auto& [rewritten, kept_writes] = result;
    number(rewritten);
    number(kept_writes.size());
    for (const auto& [node, reason] : kept_writes) {
      id(node);
      text(reason);
    }
  }

  void write_result(const reinplace_result& result) {
    const auto& [kept_copies, calls, order, now_in_place] = result;
    number(kept_copies.size());
    for (const auto& [node, bytes, cause, read, reason, remedy, symbolic_bytes] : kept_copies) {
      id(node);
      integer(bytes);
      tag(cause);
      id(read);
      text(reason);
      text(remedy);
      write_sym(symbolic_bytes);
    }
    number(calls.size());
    for (const auto& [node, candidates, in_place, cloned, missed, missed_bytes] : calls) {
      id(node);
      for (const std::size_t count : {candidates, in_place, cloned, missed}) number(count);
      integer(missed_bytes);
    }
    number(order.size());
    for (const auto& [before, after] : order) {
      id(before);
      id(after);
    }
    number(now_in_place.size());
    for (const node_id node : now_in_place) id(node);
  }

  byte_writer out_;
  std::unordered_map<const value_type*, std::size_t> types_;
};

}  // namespace hoplite::detail::caching
