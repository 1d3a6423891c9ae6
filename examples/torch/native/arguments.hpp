// Python's values as hoplite's arguments, and back.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <string>
#include <vector>

#include <hoplite/ir/id_map.hpp>
#include <hoplite/ops/base_view.hpp>
#include <hoplite/ops/op_table.hpp>

namespace fx {

namespace nb = nanobind;
using hoplite::argument;
using hoplite::argument_kind;

/// A dtype, a device, an operator or any other object of PyTorch's, by name. Nothing here links PyTorch.
struct constant {
  argument_kind kind = argument_kind::named;
  std::string text;
};

/// A functional wrapper's argument: see hoplite::base_view.
struct view_of_base {
  hoplite::view_form form = hoplite::view_form::base;
  std::size_t base = 0;
  nb::list fields;
};

/// Numbers Python objects, and keeps them alive so that no address comes back as another.
template <class Id>
class handles {
 public:
  Id operator()(nb::handle object) {
    const Id id = ids_(object.ptr());
    if (id.index == kept_.size()) kept_.push_back(nb::borrow(object));
    return id;
  }
  nb::handle operator[](Id id) const { return kept_[id.index]; }

 private:
  hoplite::id_map<PyObject*, Id> ids_;
  std::vector<nb::object> kept_;
};

/// A `torch.fx.Node` is a value, and a `torch.fx.Graph` a subgraph.
class converter {
 public:
  explicit converter(const hoplite::op_table& ops) : ops_(ops) {}

  argument read(nb::handle given, hoplite::arena& storage) {
    if (nb::isinstance(given, node_class_)) return nodes(given);
    if (given.is_none()) return {};
    if (nb::isinstance<nb::bool_>(given)) return argument::boolean(nb::cast<bool>(given));
    if (nb::isinstance<nb::int_>(given)) return argument::integer(nb::cast<std::int64_t>(given));
    if (nb::isinstance<nb::float_>(given)) return argument::real(nb::cast<double>(given));
    if (nb::isinstance<nb::str>(given)) return argument::string(storage.copy(nb::cast<std::string_view>(given)));
    if (nb::isinstance<nb::list>(given)) return argument::list(read_items(given, storage));
    if (nb::isinstance<nb::tuple>(given)) return argument::tuple(read_items(given, storage));
    if (nb::isinstance<nb::dict>(given)) return read_dict(nb::borrow<nb::dict>(given), storage);
    if (nb::isinstance<constant>(given)) return read_constant(nb::cast<const constant&>(given), storage);
    if (nb::isinstance<view_of_base>(given)) return read_view(nb::cast<const view_of_base&>(given), storage);
    if (nb::isinstance(given, graph_class_)) return argument::of(bodies(given));
    hoplite::fail("an argument cannot be a ", nb::inst_name(given).c_str());
  }

  hoplite::argument_span read_items(nb::handle given, hoplite::arena& storage) {
    const std::span<argument> items = storage.allocate<argument>(nb::len(given));
    for (std::size_t i = 0; const nb::handle item : given) items[i++] = read(item, storage);
    return items;
  }

  nb::object write(const argument& given) const {
    switch (given.kind()) {
      case argument_kind::none: return nb::none();
      case argument_kind::value: return nb::borrow(nodes[given.node()]);
      case argument_kind::subgraph: return nb::borrow(bodies[given.body()]);
      case argument_kind::integer: return nb::int_(given.as_integer());
      case argument_kind::real: return nb::float_(given.as_real());
      case argument_kind::boolean: return nb::bool_(given.as_boolean());
      case argument_kind::string: return nb::cast(given.text());
      case argument_kind::dtype: return named(given, torch_name(given.as_dtype()));
      case argument_kind::device: return named(given, to_string(given.as_device()));
      case argument_kind::op: return named(given, ops_[given.op()].name);
      case argument_kind::named: return named(given, given.text());
      case argument_kind::list: return write_items(given.items());
      case argument_kind::tuple: return nb::tuple(write_items(given.items()));
      case argument_kind::dict: return write_dict(given.items());
      case argument_kind::base_view: break;
    }
    const auto view = hoplite::base_view::decode(given);
    const hoplite::argument_span fields(view.fields.data(), hoplite::base_view::field_count(view.form));
    return nb::cast(view_of_base{view.form, view.base, write_items(fields)});
  }

  nb::list write_items(hoplite::argument_span items) const {
    nb::list all;
    for (const argument& item : items) all.append(write(item));
    return all;
  }

  handles<hoplite::node_id> nodes;
  handles<hoplite::body_id> bodies;

 private:
  static nb::object named(const argument& given, std::string_view text) {
    return nb::cast(constant{given.kind(), std::string(text)});
  }

  argument read_dict(const nb::dict& given, hoplite::arena& storage) {
    const std::span<argument> items = storage.allocate<argument>(2 * given.size());
    for (std::size_t i = 0; const auto [key, value] : given) {
      items[i++] = read(key, storage);
      items[i++] = read(value, storage);
    }
    return argument::sequence(argument_kind::dict, items);
  }

  nb::dict write_dict(hoplite::argument_span items) const {
    nb::dict all;
    for (std::size_t i = 0; i + 1 < items.size(); i += 2) all[write(items[i])] = write(items[i + 1]);
    return all;
  }

  argument read_constant(const constant& given, hoplite::arena& storage) const {
    if (given.kind == argument_kind::op) return argument::of(ops_.at(given.text));
    if (given.kind == argument_kind::dtype) {
      if (const auto type = hoplite::parse_dtype(given.text)) return argument::of(*type);
    } else if (given.kind == argument_kind::device) {
      if (const auto place = hoplite::parse_device(given.text)) return argument::of(*place);
    }
    return argument::named(storage.copy(std::string_view(given.text)));
  }

  argument read_view(const view_of_base& given, hoplite::arena& storage) {
    hoplite::base_view view{given.form, given.base};
    const hoplite::argument_span fields = read_items(given.fields, storage);
    if (fields.size() != hoplite::base_view::field_count(given.form)) hoplite::fail("a view of a base lacks fields");
    std::copy(fields.begin(), fields.end(), view.fields.begin());
    return view.encode(storage);
  }

  const hoplite::op_table& ops_;
  nb::object node_class_ = nb::module_::import_("torch.fx").attr("Node");
  nb::object graph_class_ = nb::module_::import_("torch.fx").attr("Graph");
};

}  // namespace fx
