// Runs an operator that is known only by its schema and traits: it views, writes and returns what they say.
#pragma once

#include <hoplite/passes/verify/detail/derivation.hpp>
#include <hoplite/passes/verify/detail/reliance.hpp>

namespace hoplite::detail::verifying {

/// `base` under the layout that the rule gave, or else under the declared one. A list gives a list of views.
inline value view_of(machine& run, const call& at, const value& base, const value_type& ruled,
                     const value_type& declared) {
  if (!base.tensor) return base;
  if (const value_type& list = ruled.is_tuple() ? ruled : declared; list.is_tuple()) {
    std::vector<value> items;
    for (std::size_t i = 0; i < list.elements().size(); ++i) {
      items.push_back(view_of(run, at, base, element_type(ruled, i), element_type(declared, i)));
    }
    return value::of(std::move(items));
  }
  std::optional<layout> shape = constant_layout(ruled);
  if (!shape && declared.is_tensor()) shape = at.symbols.evaluate(declared.tensor(), base.tensor->offset);
  if (!shape) return run.stop(halt::cannot_tell, "the layout of its view is not known");
  if (base.tensor->twist != 0 && at.op.role == role::view_dtype)
    return run.stop(halt::cannot_run, "it takes a lazy conjugate or negation under another dtype");
  // PyTorch refuses this of a conjugate but not of a negation, and no trait tells the two apart.
  if (base.tensor->twist != 0 && at.op.role == role::view_as_real)
    run.note_breach(breach::of_lazy_view, "it takes the real parts of what may be a lazy conjugate");
  const fingerprint twist = base.tensor->twist ^ (at.op.def.transforms ? mix_text(0, at.op.name) : 0);
  tensor view{*shape, base.tensor->memory, twist};
  if (!view.in_bounds()) return run.stop(halt::cannot_run, describe(type_of(view)), " lies outside its storage");
  return value::of(std::move(view));
}

class computation {
 public:
  /// `extra` stands for what the call's subgraphs compute.
  computation(machine& run, const call& at, fingerprint extra = 0)
      : run_(run),
        at_(at),
        op_(at.op),
        family_(run.families[at.op]),
        pure_(op_.pure ? run.ops[op_.pure] : op_),
        derived_(run, at.operands, mix(family_.root, extra), family_.elementwise) {}

  value run() {
    ruled_ = at_.to(pure_, at_.arguments.first(pure_.parameters.size()), at_.declared).infer(run_);
    if (!run_.running()) return {};
    if (ruled_.type.is_scalar() && ruled_.type.scalar().is_constant() && !op_.has_effect) return folded();
    const bool only_views = std::all_of(op_.aliases.begin(), op_.aliases.end(),
                                        [](const result_alias& alias) { return alias.kind >= result_alias::view; });
    if (!only_views || computes_its_copy() || op_.has_effect || !op_.written.empty()) take_arguments();
    std::vector<value> results;
    std::size_t slot = 0;
    for (std::size_t i = 0; i < op_.results.size(); ++i) results.push_back(result(i, slot));
    for (std::size_t i = 0; i < op_.parameters.size(); ++i) {
      if (op_.written[i]) ++slot;
      if (op_.def.opaque || op_.writes(at_.arguments, i)) add_written(i, op_.written[i] ? slot - 1 : slot + i);
    }
    for_each_name(op_.def.waits_for, [&](std::string_view name) { wait_for(op_.position_of(name)); });
    if (op_.def.asynchronous) run_.timeline.enter_call();
    derived_.finish();
    run_.timeline.leave_call();
    if (results.size() == 1) return results[0];
    return results.empty() ? value{} : value::of(std::move(results));
  }

 private:
  /// Arithmetic on sizes is done for real. A number that came from a tensor still tells which one.
  value folded() const {
    fingerprint origin = 0;
    for (const value& operand : at_.operands.all()) origin = operand.origin != 0 ? mix(origin, operand.origin) : origin;
    value number = value::scalar(ruled_.type.scalar_kind(), ruled_.type.scalar().constant(), origin);
    number.is_measured = op_.role == role::stride;
    return number;
  }

  void wait_for(std::size_t position) {
    for_each_leaf(at_.arguments.subspan(position, 1), [&](const argument& leaf) {
      if (const tensor* awaited = at_.operands.tensor_at(leaf)) run_.timeline.wait_for(*awaited->memory);
    });
  }

  bool is_foreach() const {
    const auto is_target_list = [](const parameter& each) { return each.list && each.written; };
    return family_.elementwise && ((!op_.results.empty() && op_.results[0].list) ||
                                   std::any_of(op_.parameters.begin(), op_.parameters.end(), is_target_list));
  }

  /// Whether a `may_alias` result, when it is no view, holds something else than its operand's elements.
  bool computes_its_copy() const {
    if (op_.def.may_alias.empty() || op_.results.empty()) return false;
    bool reads_another = false;
    for (std::size_t i = 0; i < op_.parameters.size(); ++i) {
      const bool is_read = at_.tensor_at(i) != nullptr && !op_.shape_only[i];
      reads_another = reads_another || (is_read && i != op_.aliases[0].parameter);
    }
    return reads_another || op_.results[0].list || op_.results.size() > 1;
  }

  void take_arguments() {
    foreach_ = is_foreach();
    for (std::size_t i = 0; i < pure_.parameters.size(); ++i) {
      if ((family_.unkeyed >> i & 1U) != 0) continue;
      const auto take = [&] { derived_.take(at_.arguments[i], i + 1, (family_.unread >> i & 1U) == 0, foreach_); };
      (family_.read_in_step >> i & 1U) != 0 ? derived_.in_step(take) : take();
    }
    if (op_.has_effect) derived_.record_effect();
  }

  /// `slot` counts the pure operator's results: first the fresh ones, then what its twin writes.
  value result(std::size_t position, std::size_t& slot) {
    const result_alias alias = op_.aliases[position];
    const value_type& declared = result_type(op_, at_.declared, position);
    if (alias.kind == result_alias::fresh || (alias.kind == result_alias::maybe && op_.results[0].list)) {
      const std::size_t own = slot++;
      return fresh(result_type(pure_, ruled_.type, op_.pure ? own : position), declared, own, access::every_item);
    }
    value operand = at_.operands[at_.arguments[alias.parameter]];
    if (alias.kind == result_alias::same && op_.def.opaque && operand.tensor) resize(*operand.tensor, declared);
    if (alias.kind == result_alias::same) return operand;
    const value_type& ruled = result_type(op_, ruled_.type, position);
    if (alias.kind == result_alias::view || !operand.tensor) return view_of(run_, at_, operand, ruled, declared);
    const std::optional<layout> shape = layout_of(ruled, declared, 0);
    if (!shape) return run_.stop(halt::cannot_tell, "the layout of its result is not known");
    const bool could_view = shape->dtype == operand.tensor->dtype && shape->same_strides(*operand.tensor);
    if (ruled_.is_view == truth::yes) return view_of(run_, at_, operand, ruled, declared);
    if (ruled_.is_view == truth::maybe && could_view && run_.choose(family_.root, 2) == 0) return operand;
    if (computes_its_copy()) return fresh(ruled, declared, op_.results.size(), access::every_item);
    return converted(*operand.tensor, *shape);
  }

  /// Only its type tells what an opaque call such as `resize_` makes of the tensor that it returns.
  void resize(tensor& operand, const value_type& declared) const {
    const auto shape = declared.is_tensor() ? at_.symbols.evaluate(declared.tensor(), operand.offset) : std::nullopt;
    if (shape && shape->begin() >= 0 && operand.memory->grow_to(shape->end() * shape->width()))
      static_cast<layout&>(operand) = *shape;
  }

  /// The same elements in the same order, under other sizes or another dtype.
  value converted(const tensor& source, const layout& shape) {
    const tensor result = run_.fresh(shape);
    run_.bytes_written += shape.count() * shape.width();
    if (shape.count() != source.count()) {
      result.memory->fill(mix(source.digest(), family_.root));
      return value::of(result);
    }
    layout flat = source;
    flat.dtype = shape.dtype;
    flat.make_contiguous();
    const tensor staged = run_.fresh(flat);
    run_.move(staged, source);
    run_.store(result, *staged.memory);
    return value::of(result);
  }

  std::optional<layout> layout_of(const value_type& ruled, const value_type& declared, fingerprint subject) {
    if (std::optional<layout> known = constant_layout(ruled)) return known;
    if (op_.def.keeps_layout && at_.tensor_at(0) != nullptr) return *at_.tensor_at(0);
    if (!declared.is_tensor()) return std::nullopt;
    for (const sym& size : declared.tensor().sizes) run_.choose_symbols(at_.symbols, size, subject = mix(subject, 0));
    return at_.symbols.evaluate(declared.tensor());
  }

  value fresh(const value_type& ruled, const value_type& declared, fingerprint slot, std::size_t item) {
    if (const value_type& list = ruled.is_tuple() ? ruled : declared; list.is_tuple()) {
      std::vector<value> items;
      for (std::size_t i = 0; i < list.elements().size(); ++i) {
        items.push_back(fresh(element_type(ruled, i), element_type(declared, i), foreach_ ? slot : mix(slot, i), i));
      }
      return value::of(std::move(items));
    }
    const fingerprint subject = mix(derived_.digest(), slot);
    if (declared.is_scalar()) {
      if (declared.scalar_kind() == scalar_kind::floating) return value::scalar(scalar_kind::floating, {}, subject);
      run_.choose_symbols(at_.symbols, declared.scalar(), subject, op_.def.rule != nullptr && at_.tensor_at(0));
      return value::scalar(declared.scalar_kind(), at_.symbols.evaluate(declared.scalar()), subject);
    }
    const std::optional<layout> shape = layout_of(ruled, declared, subject);
    if (!shape) return ruled.is_none() || declared.is_none() ? value{} : unshaped(subject);
    value result = value::of(run_.fresh(*shape));
    result.tensor->memory->has_guessed_strides = guesses_strides(at_, *shape);
    if (op_.def.undefined) return result;
    derived_.add_target({result.tensor.get(), 0, foreach_ ? item : access::every_item, slot, shape->dtype});
    run_.bytes_written += shape->count() * shape->width();
    // An update writes a copy of its operand, and then writes to that.
    if (op_.def.copies_base && op_.in_place && op_.overwritten.empty() && is_copied(slot))
      run_.bytes_written += bytes_stored(*result.tensor);
    return result;
  }

  /// Whether the pure operator's result is one that its twin writes in place.
  bool is_copied(fingerprint slot) const {
    const std::vector<parameter>& own = run_.ops[op_.in_place].results;
    return slot >= static_cast<fingerprint>(
                       std::count_if(own.begin(), own.end(), [](const parameter& each) { return !each.written; }));
  }

  /// A result of unknown type has no elements to follow one by one.
  value unshaped(fingerprint subject) const {
    for (const value& operand : at_.operands.all()) {
      if (family_.elementwise) subject = mix(subject, operand.digest());
    }
    return value::opaque(subject);
  }

  void add_written(std::size_t position, std::size_t slot) {
    const value_type& ruled = op_.pure ? result_type(pure_, ruled_.type, slot) : unknown_type();
    add_written(at_.arguments[position], position + 1, slot, access::every_item, ruled,
                position >= pure_.parameters.size());
  }

  void add_written(const argument& given, fingerprint name, fingerprint slot, std::size_t item, const value_type& ruled,
                   bool resizes) {
    for (std::size_t i = 0; i < given.items().size(); ++i) {
      add_written(given.items()[i], mix(name, i), foreach_ ? slot : mix(slot, i), foreach_ ? i : item,
                  element_type(ruled, i), resizes);
    }
    tensor* target = at_.operands.tensor_at(given);
    if (target == nullptr) {
      const bool untyped = given.is_value() && at_.operands[given].kind == value_kind::opaque;
      if (untyped && !op_.def.opaque) run_.stop(halt::cannot_tell, "it writes a value whose type is not known");
      return;
    }
    const std::optional<layout> wanted = constant_layout(ruled);
    if (wanted && wanted->sizes != target->sizes) {
      if (!resizes || target->count() != 0) {
        run_.stop(halt::cannot_run, "its result ", type_of(*wanted), " doesn't fit ", type_of(*target));
        return;
      }
      layout resized = *wanted;
      resized.dtype = target->dtype;
      *target = run_.fresh(resized);
    }
    if (wanted && category(wanted->dtype) > category(target->dtype)) {
      run_.note_breach(breach::of_twin(op_), op_.name, " cannot cast its ", wanted->dtype, " result to ",
                       target->dtype);
    }
    derived_.add_target({target, name, item, slot, wanted ? wanted->dtype : target->dtype});
    run_.bytes_written += bytes_stored(*target);
  }

  std::int64_t bytes_stored(const tensor& target) const {
    const std::int64_t all = target.count() * target.width();
    if (!run_.writes_sparsely || !run_.writes_sparsely(op_)) return all;
    std::int64_t largest = 0;
    for_each_leaf(at_.arguments.subspan(1), [&](const argument& leaf) {
      if (const tensor* other = at_.operands.tensor_at(leaf))
        largest = std::max(largest, other->count() * other->width());
    });
    return std::min(all, largest);
  }

  machine& run_;
  const call& at_;
  const op_info& op_;
  const twin_families::family& family_;
  const op_info& pure_;
  derivation derived_;
  inferred ruled_;
  bool foreach_ = false;
};

}  // namespace hoplite::detail::verifying
