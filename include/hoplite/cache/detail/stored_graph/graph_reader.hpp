// Reads what `graph_writer` wrote.
#pragma once

#include <bit>
#include <hoplite/cache/detail/bytes.hpp>
#include <hoplite/cache/detail/stored_graph/graph_writer.hpp>
#include <hoplite/cache/detail/stored_graph/stand_ins.hpp>
#include <hoplite/cache/pass_notes.hpp>
#include <hoplite/ir/ir_index.hpp>

namespace hoplite::detail::caching {

struct decoded_graph {
  hoplite::graph graph;
  pass_notes notes;
};

/// Puts the caller's own names back for the stand-ins. Fails if the bytes are not a well-formed graph.
class graph_reader {
 public:
  graph_reader(std::string_view bytes, const op_table& ops, const stand_ins& names)
      : in_(bytes), size_(bytes.size()), ops_(ops), names_(names) {}

  decoded_graph read() && {
    const std::uint64_t written_as = in_.short_number();
    require(written_as > 0);
    if (written_as > stored_graph_version)
      fail("the cached graph's format version is ", written_as, ", not ", stored_graph_version);
    graph& g = result_.graph;
    for (const std::size_t bodies = count(); g.body_limit() < bodies;) g.add_body();
    node_limit_ = count();
    for (std::size_t i = 0; i < node_limit_; ++i) read_node(g);
    for (std::size_t i = 0; i < g.body_limit(); ++i) {
      const body_id body{i};
      g.set_name(body, own_text());
      for (node_id node = node_or_none(); node; node = node_or_none()) {
        require(g.body_of(node) == body && !g.is_input(node));
        g.move_before(node, {});
      }
      g.set_outputs(body, read_argument(0));
    }
    read_notes(result_.notes);
    require(in_.done());
    ir_traits<graph> ir{g, ops_};
    const ir_index checked(ir, ops_);
    return std::move(result_);
  }

 private:
  static constexpr int max_nesting = 500;

  void require(bool fact) const {
    if (!fact || !in_.ok()) fail("the cached graph is malformed");
  }

  std::uint64_t below(std::uint64_t limit) {
    const std::uint64_t value = in_.short_number();
    require(value < limit);
    return value;
  }
  /// Whatever is counted takes at least a byte.
  std::size_t count() { return below(size_); }
  std::int64_t integer() { return static_cast<std::int64_t>(in_.short_number()); }
  std::string_view text() { return in_.take(in_.short_number()); }
  std::string own_text() { return names_.own_text(text()); }

  template <class Enum>
  Enum tag(Enum last) {
    return static_cast<Enum>(below(static_cast<std::uint64_t>(last) + 1));
  }
  template <class Id>
  Id id_or_none(std::size_t limit) {
    return Id{below(limit + 1) - 1};
  }
  template <class Id>
  Id id(std::size_t limit) {
    const Id value = id_or_none<Id>(limit);
    require(static_cast<bool>(value));
    return value;
  }
  node_id node_or_none() { return id_or_none<node_id>(node_limit_); }

  dtype read_dtype() { return static_cast<dtype>(below(dtype_table.size())); }
  device read_device() {
    const std::optional<device> place = parse_device(text());
    require(place.has_value());
    return place.value_or(device{});
  }

  void read_node(graph& g) {
    const std::string name = own_text();
    const auto body = id_or_none<body_id>(g.body_limit());
    if (!body) return g.erase(g.insert(graph::entry(), {}, op_id{0}, {}, {}, name));
    const std::size_t type = below(types_.size() + 1);
    if (type == types_.size()) types_.push_back(read_type(0));
    if (const auto op = id_or_none<op_id>(ops_.size())) {
      g.insert(body, {}, op, read_arguments(0), types_[type], name);
    } else {
      g.add_input(body, types_[type], name);
    }
    g.set_source_line(node_id{g.node_limit() - 1}, own_text());
  }

  argument_span read_arguments(int depth) {
    const std::span<argument> items = scratch_.allocate<argument>(count());
    for (argument& item : items) item = read_argument(depth);
    return items;
  }

  argument read_argument(int depth) {
    const std::uint64_t header = below((static_cast<std::uint64_t>(argument_kind::base_view) + 1) << 2U);
    const auto kind = static_cast<argument_kind>(header >> 2U);
    require(depth < max_nesting && (header & 3U) <= static_cast<unsigned>(spelling::omitted));
    const argument read = kind >= argument_kind::list ? argument::sequence(kind, read_arguments(depth + 1))
                                                      : names_.own_leaf(read_leaf(kind));
    return read.spelled(static_cast<spelling>(header & 3U));
  }

  argument read_leaf(argument_kind kind) {
    switch (kind) {
      case argument_kind::value: return id<node_id>(node_limit_);
      case argument_kind::integer: return argument::integer(integer());
      case argument_kind::real: return argument::real(std::bit_cast<double>(integer()));
      case argument_kind::boolean: return argument::boolean(integer() != 0);
      case argument_kind::dtype: return argument::of(read_dtype());
      case argument_kind::device: return argument::of(read_device());
      case argument_kind::op: return argument::of(id<op_id>(ops_.size()));
      case argument_kind::string: return argument::string(text());
      case argument_kind::named: return argument::named(text());
      case argument_kind::subgraph: {
        const auto body = id<body_id>(result_.graph.body_limit());
        const std::string_view label = text();
        return argument::of(body, label.empty() ? nullptr : scratch_.copy(label).data());
      }
      default: return {};
    }
  }

  value_type read_type(int depth) {
    require(depth < max_nesting);
    switch (tag(value_kind::opaque)) {
      case value_kind::unknown: return {};
      case value_kind::none: return value_type::none();
      case value_kind::opaque: return value_type::opaque();
      case value_kind::scalar: {
        const scalar_kind kind = tag(scalar_kind::floating);
        return value_type::of_scalar(read_sym(depth), kind);
      }
      case value_kind::tuple: {
        std::vector<value_type> elements;
        for (std::size_t left = count(); left > 0; --left) elements.push_back(read_type(depth + 1));
        return value_type::of_tuple(std::move(elements));
      }
      case value_kind::tensor: break;
    }
    tensor_type tensor{read_dtype(), read_device()};
    for (std::size_t left = count(); left > 0; --left) {
      tensor.sizes.push_back(read_sym(depth));
      tensor.strides.push_back(read_sym(depth));
    }
    tensor.offset = read_sym(depth);
    return tensor;
  }

  /// Goes through arithmetic, since the canonical form depends on the symbols' names.
  sym read_sym(int depth) {
    require(depth < max_nesting);
    const std::size_t terms = count();
    if (terms == 0) return sym::unknown();
    sym sum = integer();
    for (std::size_t i = 1; i < terms; ++i) {
      sym product = integer();
      for (std::size_t left = count(); left > 0; --left) {
        sym factor = read_atom(depth + 1);
        product = product == 1 ? std::move(factor) : product * factor;
      }
      sum = sum == 0 ? std::move(product) : sum + product;
    }
    return sum;
  }

  sym read_atom(int depth) {
    const atom_kind kind = tag(atom_kind::function);
    const bool real = below(2) != 0;
    const std::string_view name = text();
    const interval range = kind == atom_kind::symbol ? interval{integer(), integer()} : interval{};
    std::vector<sym> arguments;
    for (std::size_t left = count(); left > 0; --left) arguments.push_back(read_sym(depth));
    if (kind == atom_kind::symbol) return names_.own_symbol(name, range, real);
    if (kind == atom_kind::function && arguments.empty()) return algebra::opaque(name, {}, real);
    if (kind >= atom_kind::is_zero && kind <= atom_kind::is_nonnegative) arguments.emplace_back(0);
    constexpr std::array functions{"", "//", "%", "Min", "Max", "Eq", "Ne", ">=", "And", "Or"};
    return sym_call(kind == atom_kind::function ? name : functions[static_cast<std::size_t>(kind)], arguments);
  }

  void read_notes(pass_notes& notes) {
    read_result(notes.functionalized);
    read_result(notes.reinplaced);
    for (std::size_t left = count(); left > 0; --left) notes.warnings.push_back(own_text());
  }

  void read_result(functionalize_result& result) {
    result.rewritten = in_.short_number();
    for (std::size_t left = count(); left > 0; --left) result.kept_writes.push_back({node_or_none(), own_text()});
  }

  void read_result(reinplace_result& result) {
    for (std::size_t left = count(); left > 0; --left) {
      result.kept_copies.push_back({node_or_none(), integer(), static_cast<copy_cause>(below(256)), node_or_none(),
                                    own_text(), own_text(), read_sym(0)});
    }
    for (std::size_t left = count(); left > 0; --left) {
      result.calls.push_back({node_or_none(), count(), count(), count(), count(), integer()});
    }
    for (std::size_t left = count(); left > 0; --left) result.order.push_back({node_or_none(), node_or_none()});
    for (std::size_t left = count(); left > 0; --left) result.in_place.push_back(node_or_none());
  }

  byte_reader in_;
  std::size_t size_;
  const op_table& ops_;
  const stand_ins& names_;
  std::size_t node_limit_ = 0;
  std::vector<value_type> types_;
  arena scratch_;
  decoded_graph result_;
};

}  // namespace hoplite::detail::caching
