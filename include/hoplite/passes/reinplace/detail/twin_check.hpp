// Whether a write lies within what its kernel is proven to do.
#pragma once

#include <optional>

#include <hoplite/passes/reinplace/detail/write.hpp>

namespace hoplite::detail::reinplacing {

/// For the writes of one call.
class twin_check : body_view {
 public:
  explicit twin_check(const body_state& state) : body_view(state) {}

  ///     part = slice(buf, 1, 0, 3)   # [4, 3][6, 1]: not dense
  ///     copy_(part, gelu(x))         # stays a store, since gelu.out is proven for dense tensors only
  bool is_proven(const write& proposed) const {
    const twin_domain domain = proposed.twin->def.proven.on(proposed.whole.type->device.kind);
    if (domain.layouts == written_layouts::none) return false;
    if (!domain.takes_empty && (!has_elements(*proposed.whole.type) || operands_of(proposed.call).may_be_empty))
      return false;
    if (domain.layouts == written_layouts::any) return true;
    // A concatenation that is computed part by part lays out its own result.
    const bool is_laid_out = !proposed.allocation && proposed.base == proposed.store;
    const written_layouts needed =
        is_laid_out ? class_of(*proposed.whole.type) : class_of(proposed.base, *proposed.whole.type);
    if (domain.layouts != written_layouts::all_contiguous) return needed <= domain.layouts;
    return needed == written_layouts::contiguous && operands_of(proposed.call).are_contiguous;
  }

  /// Whether an element-wise kernel may read `operand`, which has the same elements as those that it writes.
  bool may_read_in_step(const write& proposed, const op_info& kernel, node_id operand) const {
    const operand_overlap allowed = kernel.def.proven.on(proposed.whole.type->device.kind).overlap;
    if (allowed != operand_overlap::identical) return allowed == operand_overlap::same_elements;
    if (operand == proposed.base && proposed.parts[0].type == memory_.region_of(operand).type) return true;
    const tensor_type& read = *memory_.region_of(operand).type;
    return read.strides == proposed.parts[0].type->strides && has_known_unit_strides(operand, read) &&
           has_known_unit_strides(proposed.base, read);
  }

  /// For a host that is not told to drop a store whose source, laid out as `read` and placed `at`, is there already.
  bool may_store_onto_itself(node_id store, const tensor_type& read, const placement& at) const {
    const node_id destination = ir_.arguments(store)[0].node();
    if (ir_.op(store)->def.proven.on(read.device.kind).overlap == operand_overlap::same_elements ||
        std::none_of(read.sizes.begin(), read.sizes.end(), is_unit))
      return true;
    return read.strides == facts_.layout(destination)->strides && !at.has_other_unit_strides;
  }

 private:
  struct operand_summary {
    bool may_be_empty = false;
    bool are_contiguous = true;
  };

  bool has_known_unit_strides(node_id value, const tensor_type& type) const {
    return (!memory_.of(value).has_other_unit_strides && !facts_.hidden.may_be_compacted[value] &&
            !facts_.has_doubtful_unit_strides[value]) ||
           std::none_of(type.sizes.begin(), type.sizes.end(), is_unit);
  }

  static written_layouts class_of(const tensor_type& type) {
    if (!is_dense(type)) return written_layouts::any;
    return type.strides == contiguous_strides(type.sizes) ? written_layouts::contiguous : written_layouts::dense;
  }

  /// The narrowest class that surely holds `type`, a view of `value`'s storage.
  written_layouts class_of(node_id value, const tensor_type& type) const {
    if (!memory_.is_surely_dense(value, type)) return written_layouts::any;
    if (!memory_.has_promised_strides(value)) return written_layouts::dense;
    const bool is_exact = type.strides == contiguous_strides(type.sizes) && has_known_unit_strides(value, type);
    return is_exact ? written_layouts::contiguous : written_layouts::dense;
  }

  const operand_summary& operands_of(node_id call) const {
    if (operands_ && summarized_ == call) return *operands_;
    summarized_ = call;
    operand_summary& all = operands_.emplace(operand_summary{});
    for_each_value(ir_.arguments(call), [&](node_id operand) {
      if (!has_storage(ir_.type(operand))) return;
      const tensor_type* type = memory_.region_of(operand).type;
      all.may_be_empty = all.may_be_empty || type == nullptr || !has_elements(*type);
      all.are_contiguous =
          all.are_contiguous && type != nullptr && class_of(operand, *type) == written_layouts::contiguous;
    });
    return all;
  }

  mutable node_id summarized_;
  mutable std::optional<operand_summary> operands_;
};

}  // namespace hoplite::detail::reinplacing
