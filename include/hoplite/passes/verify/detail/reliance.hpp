// Notes where a call relies on what its kernel doesn't promise: strides, or a twin outside its proven domain.
//
// Fingerprints cannot show either, since they follow the shape rules and give a twin its pure operator's results.
#pragma once

#include <algorithm>

#include <hoplite/passes/verify/detail/call.hpp>

namespace hoplite::detail::verifying {

/// Whether a real kernel may order the dimensions of this new result otherwise than the shape rule did.
inline bool guesses_strides(const call& at, const layout& result) {
  const op_info& op = at.op;
  const auto is_long = [](std::int64_t size) { return size > 1; };
  if (result.count() == 0 || std::count_if(result.sizes.begin(), result.sizes.end(), is_long) < 2) return false;
  if (op.role == role::empty_strided || op.role == role::new_empty_strided) return false;
  if (op.def.returns_contiguous) return false;
  if (op.role == role::clone && at.arguments.size() > 1 && !at.arguments[1].is_none()) return false;
  const bool copies_contiguous = op.def.copies_base && !op.returns_several() && result.is_contiguous() &&
                                 at.tensor_at(0) != nullptr && at.tensor_at(0)->sizes == result.sizes &&
                                 at.tensor_at(0)->is_contiguous();
  const bool copies = copies_contiguous || op.role == role::clone || op.role == role::copy || op.def.keeps_layout ||
                      !op.def.scatter_of.empty();
  if (copies) return at.tensor_at(0) != nullptr && at.tensor_at(0)->memory->has_guessed_strides;
  if (!op.def.factory && (!op.def.elementwise || !result.is_contiguous())) return true;
  bool guesses = false;
  for_each_leaf(at.arguments, [&](const argument& leaf) {
    const tensor* operand = at.operands.tensor_at(leaf);
    if (operand != nullptr)
      guesses = guesses || operand->memory->has_guessed_strides || (!op.def.factory && !operand->is_contiguous());
  });
  return guesses;
}

/// For a view of `base` that is given by `sizes` and `strides`. Those that were asked of a tensor are no guess.
inline void check_addressing(machine& run, const operand_pool& operands, const tensor& base, const argument& sizes,
                             const argument& strides) {
  if (!base.memory->has_guessed_strides) return;
  bool is_asked = sizes.is_list() && sizes.items().size() == strides.items().size();
  for (std::size_t dim = 0; is_asked && dim < sizes.items().size(); ++dim) {
    is_asked = operands[sizes.items()[dim]].number <= 1 || operands[strides.items()[dim]].is_measured;
  }
  if (!is_asked) run.note_breach(breach::of_strides, "it addresses a storage by strides that no kernel promises");
}

inline void check_addressing(machine& run, const call& at) {
  const op_info& op = at.op;
  if (!op.def.addresses_storage || at.tensor_at(0) == nullptr || op.role == role::storage_offset) return;
  const bool is_scatter = !op.def.scatter_of.empty();
  const bool lists_strides = (op.view ? run.ops[op.view] : op).role == role::as_strided;
  const std::size_t first = is_scatter ? 2 : 1;
  check_addressing(run, at.operands, *at.tensor_at(0), lists_strides ? at.arguments[first] : argument{},
                   lists_strides ? at.arguments[first + 1] : argument{});
}

inline bool is_among(written_layouts layouts, const tensor& written) {
  if (layouts == written_layouts::none || layouts == written_layouts::any) return layouts == written_layouts::any;
  if (written.count() == 0) return true;
  if (layouts == written_layouts::dense) return written.same_strides(written.made_dense());
  return written.is_exactly_contiguous();
}

/// Why the twin is not proven for this target beside this other operand, or null.
inline const char* objection_beside(const twin_domain& domain, const tensor& target, const tensor& other) {
  if (!domain.takes_empty && other.count() == 0) return "an empty operand";
  if (domain.layouts == written_layouts::all_contiguous && !is_among(domain.layouts, other))
    return "an operand that is not contiguous";
  // Even an empty tensor is identical to itself, though to no other view.
  const bool is_identical =
      &target == &other || (target.count() > 0 && target.memory == other.memory && target.same_place(other) &&
                            target.offset == other.offset && target.strides == other.strides);
  const operand_overlap needed = is_identical ? operand_overlap::identical : operand_overlap::same_elements;
  const bool is_beyond = domain.overlap < needed && (is_identical || shared_elements(target, other, false) != 0);
  return is_beyond ? "this overlap with an operand" : nullptr;
}

inline void check_twin(machine& run, const call& at) {
  const op_info& op = at.op;
  if (!op.pure || op.def.proven == twin_proof{}) return;
  const auto check_target = [&](const argument& item) {
    const tensor* target = at.operands.tensor_at(item);
    if (target == nullptr) return;
    twin_domain domain = op.def.proven.on(target->device.kind);
    // A plain store is what a pass falls back on, at any layout and on any device.
    if (op.role == role::copy_into) domain = {.overlap = std::max(domain.overlap, operand_overlap::identical)};
    const char* objection = nullptr;
    if (!is_among(domain.layouts, *target)) objection = "this layout";
    if (!domain.takes_empty && target->count() == 0) objection = "an empty tensor";
    for_each_leaf(at.arguments, [&](const argument& leaf) {
      const tensor* other = at.operands.tensor_at(leaf);
      if (objection == nullptr && other != nullptr && &leaf != &item)
        objection = objection_beside(domain, *target, *other);
    });
    if (objection == nullptr) return;
    run.note_breach(breach::of_twin(op), op.name, " writes ", type_of(*target), ", and is not proven for ", objection);
  };
  for (std::size_t i = 0; i < at.arguments.size(); ++i) {
    if (op.writes(at.arguments, i)) for_each_leaf(at.arguments.subspan(i, 1), check_target);
  }
}

}  // namespace hoplite::detail::verifying
