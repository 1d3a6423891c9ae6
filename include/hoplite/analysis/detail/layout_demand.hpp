// What the users of a storage can see of its layout, beyond the sizes and the strides that lead to elements.
#pragma once

#include <vector>

#include <hoplite/analysis/detail/alias_analysis.hpp>

namespace hoplite::detail {

struct layout_demand {
  /// The strides of dimensions of size 1: they pick a convolution's memory format, and a dtype view checks them.
  bool unit_strides : 1 = false;
  bool offset : 1 = false;
  /// Only that the offset stays a multiple of any element's size, as when bytes are read under a wider dtype.
  bool alignment : 1 = false;
  /// The offset shows in one of the body's outputs.
  bool output_offset : 1 = false;
};

/// Demands flow from users to the roots of their operands: note a body's nodes backwards, and its callees first.
class layout_demands {
 public:
  /// Bytes: no dtype is wider.
  static constexpr std::int64_t alignment = 16;

  explicit layout_demands(const alias_analysis& aliases)
      : aliases_(aliases), ir_(aliases.ir()), demands_(ir_.node_limit()) {}

  layout_demand operator[](node_id value) const {
    return ir_.has_layouts() ? demands_[aliases_.root(value).index] : layout_demand{};
  }

  void demand_offset(node_id value) { at(value).offset = true; }

  /// A subgraph's callers may do anything with its results.
  void note_output(body_id body, node_id value) {
    at(value).output_offset = true;
    if (body != ir_.entry()) at(value).unit_strides = true;
  }

  /// For a pass that changes what is returned. It must do the same for what the demand has flowed to.
  void set_output_offset(node_id value, bool shows) { at(value).output_offset = shows; }

  /// `alias` may be a view of `source`, and is typed with the offset that it then has.
  void note_may_alias(node_id alias, node_id source) {
    demand_offset(source);
    if ((*this)[alias].unit_strides) at(source).unit_strides = true;
  }

  /// `result` is made from `base` by a call that may come to write it in place.
  void note_update(node_id result, node_id base, bool keeps_offset) {
    const layout_demand from = (*this)[result];
    layout_demand& to = at(base);
    to.unit_strides = to.unit_strides || from.unit_strides;
    if (!keeps_offset) return;
    to.offset = to.offset || from.offset;
    to.alignment = to.alignment || from.alignment;
    to.output_offset = to.output_offset || from.output_offset;
  }

  void note_view(node_id view) {
    const tensor_type* type = tensor_of(ir_.type(view));
    const tensor_type* whole = tensor_of(ir_.type(aliases_.root(view)));
    if (type == nullptr || whole == nullptr || type->dtype == whole->dtype) return;
    demand_offset(view);
    if (element_size(type->dtype) != element_size(whole->dtype)) at(view).unit_strides = true;
  }

  /// `op` is what really runs, and `operand` is its argument at `parameter`, or an item of that.
  void note_operand(node_id call, const op_info* op, std::size_t parameter, node_id operand) {
    const tensor_type* type = tensor_of(ir_.type(operand));
    layout_demand& to = at(operand);
    if (op == nullptr || type == nullptr || op->takes_code || op->role == role::stride ||
        needs_exact_strides(*op, *type)) {
      to.unit_strides = true;
    } else if (parameter > 0 && is_store(*op)) {
      // A store's result is laid out as its destination is.
    } else if (op->def.elementwise || op->def.factory || op->role == role::clone) {
      // The result's strides follow the operand's. Those of a list's items are not told apart.
      to.unit_strides = to.unit_strides || (*this)[call].unit_strides ||
                        (op->returns_several() && type->rank() >= least_rank_with_formats);
    } else if (aliases_[call].link == link_kind::root && !is_store(*op)) {
      to.unit_strides = to.unit_strides || type->rank() >= least_rank_with_formats;
      const tensor_type* result = tensor_of(ir_.type(call));
      if (parameter == 0 && result != nullptr && element_size(result->dtype) != element_size(type->dtype))
        to.alignment = to.unit_strides = true;
    }
  }

 private:
  /// Memory formats are for ranks 4 and 5, and a kernel may add a dimension before it picks one.
  static constexpr std::size_t least_rank_with_formats = 3;

  /// The call does, or a twin that may come to run in its place.
  bool needs_exact_strides(const op_info& op, const tensor_type& operand) const {
    const auto proven = [&](const op_info& kernel) { return kernel.def.proven.on(operand.device.kind).layouts; };
    const auto is_exact = [&](const op_info& kernel) {
      return proven(kernel) == written_layouts::contiguous || proven(kernel) == written_layouts::all_contiguous;
    };
    return is_exact(op) || (op.in_place && is_exact(ir_.ops()[op.in_place])) ||
           (op.out && proven(ir_.ops()[op.out]) == written_layouts::all_contiguous);
  }

  static bool is_store(const op_info& op) {
    return op.role == role::copy || op.role == role::copy_into || !op.def.scatter_of.empty();
  }

  layout_demand& at(node_id value) { return demands_[aliases_.root(value).index]; }

  const alias_analysis& aliases_;
  const ir_index& ir_;
  std::vector<layout_demand> demands_;
};

}  // namespace hoplite::detail
