// Emits the copies that must stay, each in its cheapest form, and says why it stays.
#pragma once

#include <string>

#include <hoplite/passes/reinplace/detail/emit/emission.hpp>

namespace hoplite::detail::reinplacing {

inline void report_copy(emission& to, node_id copy, const tensor_type* copied, copy_cause cause, explanation why) {
  const sym bytes = copied != nullptr ? byte_count(*copied) : sym::unknown();
  to.report.kept_copies.push_back({copy, bytes.is_constant() ? bytes.constant() : 0, cause, why.read,
                                   std::move(why.reason), std::move(why.remedy), bytes});
}

inline void report_copy(emission& to, node_id copy, const tensor_type* copied, copy_cause cause, node_id call,
                        node_id base, node_id reader) {
  report_copy(to, copy, copied, cause, explain(to.ir, cause, call, base, reader));
}

inline void report_refusal(emission& to, node_id copy, const candidate& refused) {
  const tensor_type* copied = to.facts.layout(refused.base);
  if (refused.kind == candidate_kind::clone)
    return report_copy(to, copy, copied, copy_cause::explicit_clone, to.clones().explain(refused));
  const objection& why = to.state.decided[refused].why_not;
  report_copy(to, copy, copied, why.cause, refused.call, refused.base, why.reader);
}

class copier {
 public:
  explicit copier(emission& to) : to_(to), plan_(to.plan) {}

  /// A new tensor of type `wanted`, at offset 0, with undefined contents. `like` has the same sizes and strides, unless
  /// those are constants.
  node_id blank(node_id like, const value_type* wanted, node_id id = {}, bool may_follow_like = true) {
    const tensor_type& type = wanted->tensor();
    if (may_follow_like && is_dense(type) && type.strides == plan_.type(like).tensor().strides) {
      return put(id, role::empty_like, "empty_like", {like}, wanted);
    }
    const argument sizes = argument::list(to_.out.measures(type.sizes, role::size, like));
    const argument strides = argument::list(to_.out.measures(type.strides, role::stride, like));
    return put(id, role::new_empty_strided, "new_empty_strided", {like, sizes, strides}, wanted);
  }

  /// A tensor with the contents and strides of the candidate's base, that nothing else uses.
  node_id copy_base(const candidate& of) {
    const node_id base = to_.name(of.base);
    if (const op_info* factory = to_.facts.factory_of(to_.state.body, of.base)) {
      const node_id root = to_.facts.aliases.root(of.base);
      return to_.out.put(of.kind == candidate_kind::clone ? of.call : node_id{}, factory,
                         to_.renamed(to_.ir.arguments(root)), &to_.ir.type(root), true);
    }
    tensor_type type = plan_.type(base).tensor();
    if (!to_.state.copy_keeps_offset(of)) type.offset = 0;
    const bool spans = is_static(type) && self_overlaps(type) != truth::no;
    const bool is_blank = of.overwrites && !of.overreaches && (is_static(type) || type.offset == 0);
    const value_type* wanted = plan_.keep(type);
    if (is_blank) return type.offset == 0 ? blank(base, wanted) : blank_at_offset(base, wanted);

    node_id copy;
    if (spans) {
      copy = copy_span(of, wanted);
    } else if ((of.overreaches && of.kind == candidate_kind::wrapped) || (!is_static(type) && type.offset != 0)) {
      copy = noted(of.base, put({}, role::copy, "copy", {base, base}, wanted));
    } else {
      copy = copy_elements(of.base, wanted);
    }
    report_refusal(to_, spans ? to_.out.nodes().end()[-2].id : copy, of);
    return copy;
  }

  /// A kernel may depend on its operands' strides; a builtin doesn't.
  node_id copy_operand(node_id value, node_id call) {
    tensor_type type = plan_.type(to_.name(value)).tensor();
    type.offset = 0;
    node_id copy;
    if (to_.facts[call].is_lowered || is_dense(type)) {
      copy = copy_elements(value, plan_.keep(type));
    } else {
      copy = copy_packed(value);
    }
    if (to_.facts.aliases.flow(call) != nullptr) {
      report_copy(to_, copy, &type, copy_cause::escapes, call, value, {});
    } else {
      report_copy(to_, copy, &type, copy_cause::own_argument, call, to_.facts.candidates_of(call)[0].base, call);
    }
    return copy;
  }

  void save(const saved_view& view, node_id call) {
    tensor_type type = plan_.type(to_.name(view.value)).tensor();
    type.offset = 0;
    const node_id copy = view.is_packed ? copy_packed(view.value) : copy_elements(view.value, plan_.keep(type));
    const std::string writer = to_.ir.name(call);
    const std::string value = to_.ir.name(view.value);
    explanation why = explain(copy_cause::later_read, writer, value, view.reader ? to_.ir.name(view.reader) : "");
    why.read = view.reader;
    report_copy(to_, copy, &type, copy_cause::later_read, std::move(why));
    to_.note_saved(view.value, copy, call);
  }

  node_id copy_output(node_id view) {
    to_.out.work_for(view);
    tensor_type type = plan_.type(to_.name(view)).tensor();
    type.offset = 0;
    const node_id copy = copy_elements(view, plan_.keep(type));
    report_copy(to_, copy, &type, copy_cause::escapes, explain_copied_output(to_.ir.name(view)));
    return copy;
  }

  /// A new tensor of a type without symbols.
  node_id allocate(const value_type* wanted) {
    const tensor_type& type = wanted->tensor();
    const op_info& op = plan_.op(role::empty_strided, "empty_strided");
    const std::span<argument> given =
        plan_.arguments_for(op, {argument::list(to_.out.measures(type.sizes, role::size, {})),
                                 argument::list(to_.out.measures(type.strides, role::stride, {}))});
    given[op.position_of("dtype")] = argument::of(type.dtype).spelled(spelling::keyword);
    given[op.position_of("device")] = argument::of(type.device).spelled(spelling::keyword);
    return to_.out.put({}, &op, given, wanted, true);
  }

 private:
  node_id put(node_id id, role wanted, std::string_view purpose, std::initializer_list<argument> arguments,
              const value_type* type) {
    const op_info& op = plan_.op(wanted, purpose);
    return to_.out.put(id, &op, plan_.arguments_for(op, arguments), type, true);
  }

  node_id noted(node_id value, node_id reader) {
    to_.note_read(value, reader);
    return reader;
  }

  argument numbers(std::initializer_list<sym> values) {
    return argument::list(to_.out.measures(dims(values), role::size, {}));
  }

  node_id view_of_flat(node_id flat, const value_type* wanted) {
    const tensor_type& type = wanted->tensor();
    return put(
        {}, role::as_strided, "as_strided",
        {flat, argument::list(to_.out.measures(type.sizes, role::size, {})),
         argument::list(to_.out.measures(type.strides, role::stride, {})), argument::integer(type.offset.constant())},
        wanted);
  }

  node_id blank_at_offset(node_id like, const value_type* wanted) {
    const tensor_type& type = wanted->tensor();
    const sym length = type.offset + storage_extent(type);
    const value_type* flat = plan_.keep(contiguous(type.dtype, {length}, type.device));
    return view_of_flat(
        put({}, role::new_empty_strided, "new_empty_strided", {like, numbers({length}), numbers({1})}, flat), wanted);
  }

  node_id copy_elements(node_id value, const value_type* wanted) {
    const node_id source = to_.name(value);
    const tensor_type& type = wanted->tensor();
    if (type.offset == 0 && is_dense(type)) return noted(value, put({}, role::clone, "clone", {source}, wanted));
    const node_id room = type.offset == 0 ? blank(source, wanted) : blank_at_offset(source, wanted);
    return noted(value, put({}, role::copy_into, "copy_into", {room, source}, wanted));
  }

  node_id copy_packed(node_id value) {
    tensor_type type = plan_.type(to_.name(value)).tensor();
    type.offset = 0;
    type.strides = contiguous_strides(type.sizes);
    const argument format = argument::named("torch.contiguous_format").spelled(spelling::keyword);
    return noted(value, put({}, role::clone, "clone", {to_.name(value), format}, plan_.keep(type)));
  }

  /// Copies a run of the storage, for a base whose elements repeat.
  node_id copy_span(const candidate& of, const value_type* wanted) {
    const node_id base = to_.name(of.base);
    const tensor_type& type = plan_.type(base).tensor();
    const sym start = type.offset - wanted->tensor().offset;
    const sym end = type.offset + storage_extent(type);
    tensor_type flat = contiguous(type.dtype, {end - start}, type.device);
    const value_type* packed = plan_.keep(flat);
    flat.offset = start;
    const node_id run = view_of_flat(base, plan_.keep(flat));
    return view_of_flat(noted(of.base, put({}, role::clone, "clone", {run}, packed)), wanted);
  }

  emission& to_;
  edit_plan& plan_;
};

}  // namespace hoplite::detail::reinplacing
