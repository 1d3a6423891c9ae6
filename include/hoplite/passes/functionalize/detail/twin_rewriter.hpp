// Replaces a builtin that writes by its pure twin, where that means the same.
#pragma once

#include <optional>

#include <hoplite/passes/functionalize/detail/writing_call.hpp>

namespace hoplite::detail::functionalizing {

class twin_rewriter : public writing_call {
 public:
  using writing_call::writing_call;

  /// Under autocast a twin may compute in another dtype.
  bool try_twin(bool is_recast) {
    return flow_ == nullptr && !overlaps_ && (as_plain_store() || (!is_recast && through_twin()));
  }

  /// Whether an asynchronous call has one target, which is all that `wait` takes. A twin's result can stand for it
  /// there, and is stored afterwards.
  bool is_awaited_whole(node_id wait) const {
    if (written_count_ != 1 || op_.returns_several() || fresh_results() != 0 || aliases_[wait].writes) return false;
    const node_id target = operands_[0].value;
    bool is_whole = ir_.op(wait)->results.empty() || aliases_[wait].link == link_kind::echo;
    for_each_value(ir_.arguments(wait), [&](node_id given) {
      const tensor_type* type = tensor_of(ir_.type(given));
      is_whole = is_whole && aliases_.root(given) == aliases_.root(target) && type != nullptr &&
                 same_layout(*type, values_.layout(target));
    });
    return is_whole;
  }

  /// What a twin that finishes later is computing.
  struct pending_store {
    node_id target;
    node_id before;
    new_contents contents;
  };
  std::optional<pending_store> pending;

 private:
  /// `copy_` of a tensor of the same shape needs no call of its own.
  bool as_plain_store() {
    if (op_.role != role::copy_into || !arguments_[1].is_value()) return false;
    if (operands_.size() > 1) return true;  // the source is the target itself
    const tensor_type& target = values_.layout(operands_[0].value);
    const node_id source = values_.current(arguments_[1].node());
    const tensor_type* given = tensor_of(plan_.type(source));
    if (given == nullptr || given->dtype != target.dtype || given->device != target.device ||
        !same_sizes(*given, target)) {
      return false;
    }
    store(operands_[0], {source, new_contents::borrowed});
    return true;
  }

  bool through_twin() {
    if (!op_.pure || op_.def.effects == effect::random) return false;
    const op_info& pure = ir_.ops()[op_.pure];
    const bool is_out = pure.out == op_.id;
    const std::size_t fresh = fresh_results();
    const bool shares_root =
        std::any_of(written().begin(), written().end(), [](auto& each) { return each.shares_root; });
    if (shares_root || (fresh != 0 && fresh != op_.results.size()) || (is_out && pure.returns_several())) return false;

    if (!is_proven_here()) return false;

    const argument_span arguments = current_arguments(arguments_.first(pure.parameters.size()));
    const auto type_of = [&](node_id value) -> const value_type& { return plan_.type(value); };
    const value_type* type = plan_.keep(infer(pure, arguments, type_of).type);
    if (!gives_targets(pure, *type, fresh)) return false;
    if (type->is_tensor()) type = spelled_like_target(type);
    // Re-inplacing trusts only element-wise kernels with an `out` of other strides, so it could not undo this.
    if (is_out && !pure.def.elementwise && !same_strides(type->tensor(), values_.layout(operands_[0].value)))
      return false;

    const bool several = pure.returns_several();
    const node_id call =
        out_.put(fresh == 1 ? node_id{} : node_, &pure, arguments, several ? plan_.unknown_type() : type);
    if (fresh == 1) out_.item(call, argument::integer(0), &ir_.type(node_), node_);
    if (!several) {
      // An input keeps its lineage through `copy`, which tells re-inplacing where the result belongs. An element-wise
      // result is laid out as the other operands really are.
      const bool needs_copy =
          is_out && (aliases_[root(operands_[0])].is_external || (pure.def.elementwise && !values_.promised()[call]));
      const new_contents result{call, needs_copy ? new_contents::borrowed : new_contents::computed};
      if (op_.def.asynchronous) {
        pending = {operands_[0].value, operands_[0].before, result};
      } else {
        store(operands_[0], result);
      }
      return true;
    }
    store_results(call, pure.results.size() == 1 ? op_info::absent : fresh, type);
    return true;
  }

  /// Outside the twin's domain the two operators may differ, and re-inplacing could not put the write back.
  bool is_proven_here() {
    if (op_.def.proven == twin_proof{}) return true;
    return std::all_of(written().begin(), written().end(), [&](const operand& target) {
      const twin_domain domain = op_.def.proven.on(values_.layout(target.value).device.kind);
      bool is_proven = is_among(domain.layouts, target) &&
                       (domain.overlap != operand_overlap::none || operands_.size() == written_count_);
      if (domain.takes_empty && domain.layouts != written_layouts::all_contiguous) return is_proven;
      for_each_value(arguments_, [&](node_id given) {
        const tensor_type* type = tensor_of(ir_.type(given));
        is_proven = is_proven &&
                    (type == nullptr || ((domain.takes_empty || has_elements(*type)) &&
                                         (domain.layouts != written_layouts::all_contiguous || is_contiguous(*type))));
      });
      return is_proven;
    });
  }

  bool is_among(written_layouts layouts, const operand& target) {
    if (layouts == written_layouts::none || layouts == written_layouts::any) return layouts == written_layouts::any;
    const tensor_type& layout = values_.layout(target.value);
    // The new value of a whole temporary need not go anywhere.
    const bool is_temporary = values_.is_whole_base(target.value) && !aliases_[root(target)].is_external;
    return (layouts == written_layouts::dense ? is_dense(layout)
                                              : layout.strides == contiguous_strides(layout.sizes)) &&
           (is_temporary || values_.promised()[target.before]);
  }

  /// A rule may spell a symbolic stride `Max(1, n)` where the target has `n`. Offsets of later views must not change.
  const value_type* spelled_like_target(const value_type* type) {
    tensor_type target = values_.layout(operands_[0].value);
    if (is_static(target) || !same_strides(type->tensor(), target)) return type;
    target.offset = type->tensor().offset;
    return plan_.keep(target);
  }

  /// A twin may promote the dtype or broadcast the sizes, which the in-place call doesn't.
  bool gives_targets(const op_info& pure, const value_type& type, std::size_t fresh) {
    bool gives = true;
    for_each_target([&](std::size_t k, const operand& target, std::size_t place) {
      const value_type* result = result_for(type, pure.results.size() == 1 ? op_info::absent : fresh, k);
      if (result != nullptr) result = result_for(*result, place, 0);
      const tensor_type& wanted = values_.layout(target.value);
      gives = gives && result != nullptr && result->is_tensor() && result->tensor().dtype == wanted.dtype &&
              result->tensor().device == wanted.device && same_sizes(result->tensor(), wanted);
    });
    return gives;
  }
};

}  // namespace hoplite::detail::functionalizing
