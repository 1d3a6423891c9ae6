// Takes the default dtype and device from the annotations of a text that has no header line for them.
#pragma once

#include <hoplite/ops/detail/other_defaults.hpp>
#include <hoplite/ops/shape_call.hpp>
#include <hoplite/text/module.hpp>

namespace hoplite::detail::text {

/// The passes infer the types of the calls that they make, and would else get those of another program.
class default_finder {
 public:
  /// `current` follows the node in hand, so that the caller can say where a failure arose.
  default_finder(module& m, node_id& current) : module_(m), graph_(m.graph), current_(current) {}

  void run() {
    for (std::size_t i = 0; i < graph_.node_limit(); ++i) {
      const node_id node{i};
      if (!is_unexplained_by_arguments(node) || !contradicts(node, module_.ops.defaults())) continue;
      const auto under = [&](const tensor_defaults& other) { return infer(node, other); };
      const auto other = defaults_explaining(graph_.type(node), module_.ops.defaults(), under);
      if (!other) continue;
      if (!suits_all(*other)) return;
      module_.warnings.push_back(concat(graph_.name(node), ": its annotation holds only under ",
                                        describe_added(module_.ops.defaults(), *other),
                                        ", so the graph is read under that. State it in a `# default-dtype:` or "
                                        "`# default-device:` line"));
      module_.ops.set_defaults(*other);
    }
  }

 private:
  /// A quick test that spares nearly all calls their rule: an unusual dtype or device comes from no argument.
  bool is_unexplained_by_arguments(node_id node) const {
    if (!graph_.type(node).is_tensor()) return false;
    const tensor_type& result = graph_.type(node).tensor();
    bool dtype_open = category(result.dtype) >= dtype_category::floating && to_real(result.dtype) != dtype::f32;
    bool device_open = result.device != device{};
    if ((!dtype_open && !device_open) || graph_.is_input(node)) return false;
    for (const argument& given : graph_.arguments(node)) {
      const value_type* type = given.is_value() ? &graph_.type(given.node()) : nullptr;
      const tensor_type* operand = type != nullptr && type->is_tensor() ? &type->tensor() : nullptr;
      dtype_open = dtype_open && !given.is(argument_kind::dtype) && (!operand || operand->dtype != result.dtype);
      device_open = device_open && !given.is(argument_kind::device) && (!operand || operand->device != result.device);
      if (!dtype_open && !device_open) return false;
    }
    return module_.ops[graph_.op(node)].role != role::getitem;
  }

  value_type infer(node_id node, const tensor_defaults& defaults) const {
    const op_info& op = module_.ops[graph_.op(node)];
    if (op.def.rule == nullptr) return {};
    current_ = node;
    const auto type_of = [&](node_id operand) -> const value_type& { return graph_.type(operand); };
    shape_call call{op, graph_.arguments(node), type_of};
    call.defaults = defaults;
    return op.def.rule(call);
  }

  bool contradicts(node_id node, const tensor_defaults& defaults) const {
    return differ_in_dtype_or_device(infer(node, defaults), graph_.type(node));
  }

  bool suits_all(const tensor_defaults& other) const {
    for (std::size_t i = 0; i < graph_.node_limit(); ++i) {
      const node_id node{i};
      if (!graph_.is_input(node) && contradicts(node, other) && !contradicts(node, module_.ops.defaults()))
        return false;
    }
    return true;
  }

  module& module_;
  const graph& graph_;
  node_id& current_;
};

}  // namespace hoplite::detail::text
