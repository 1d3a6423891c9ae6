// Puts a call that writes inside a functional wrapper.
#pragma once

#include <map>

#include <hoplite/passes/functionalize/detail/writing_call.hpp>
#include <hoplite/passes/functionalize/types.hpp>

namespace hoplite::detail::functionalizing {

class wrapper_rewriter : writing_call {
 public:
  explicit wrapper_rewriter(writing_call&& gathered) : writing_call(std::move(gathered)) {}

  /// Returns false, having pinned a storage, if no wrapper keeps the call's meaning.
  bool run(wrapper_form form) {
    if (op_.role == role::kernel_mutation) return through_kernel_wrapper();
    if (op_.def.asynchronous) return through_whole_roots();
    if (op_.def.out_tagged && !overlaps_) return through_fresh_outputs();
    return form == wrapper_form::v1 && fits_v1() ? through_v1() : through_v2();
  }

 private:
  /// Puts the wrapper, and keeps the node's id for whatever stands for its old value.
  node_id put_wrapper(const op_info& wrapper, std::initializer_list<argument> arguments) {
    const bool gives_item = flow_ == nullptr && op_.results.size() == 1 && fresh_results() == 1;
    const node_id call = out_.put(gives_item ? node_id{} : node_, &wrapper, plan_.arguments_for(wrapper, arguments),
                                  plan_.unknown_type());
    if (gives_item) out_.item(call, argument::integer(0), &ir_.type(node_), node_);
    return call;
  }

  /// Whether the node's value is only ever taken apart, so that it can gain items.
  bool may_gain_results() const {
    if (flow_ != nullptr && (flow_->returns_bare || flow_->has_own_results)) return false;
    const bool is_tuple = flow_ != nullptr || op_.results.size() > 1 || (op_.returns_several() && fresh_results() == 0);
    return !is_tuple || (aliases_[node_].uses == 0 && !aliases_[node_].is_read_whole);
  }

  bool fits_v1() const {
    const bool has_absent_item = std::any_of(operands_.begin(), operands_.end(), [&](const operand& each) {
      const argument_span items = arguments_[each.parameter].items();
      return std::any_of(items.begin(), items.end(), [](const argument& item) { return item.is_none(); });
    });
    const bool lists =
        std::any_of(op_.results.begin(), op_.results.end(), [](const parameter& each) { return each.list; });
    // Each store would go back through the dtype view on its own, and the later ones could not be undone.
    const bool shares_dtype_view = std::any_of(operands_.begin(), operands_.end(), [&](const operand& each) {
      return each.shares_root && values_.base(each.value) != root(each);
    });
    return flow_ == nullptr && !overlaps_ && !shares_dtype_view && !op_.pure && op_.def.also_writes.empty() &&
           !has_absent_item && !lists && fresh_results() == op_.results.size() && may_gain_results() &&
           !has_rival_bases();
  }

  bool through_v1() {
    const argument given = argument::list(current_arguments(arguments_));
    const node_id call = put_wrapper(plan_.op(role::functional_v1, "functional_v1"), {argument::of(op_.id), given});
    store_results(call, std::max<std::size_t>(1, op_.results.size()), nullptr);
    return true;
  }

  bool same_base(node_id a, node_id b) const {
    return a == b || (aliases_.root(a) == aliases_.root(b) && same_layout(values_.layout(a), values_.layout(b)));
  }

  /// Two bases of one root, under different dtypes, would each be stored over the other.
  bool has_rival_bases() const {
    if (operands_.size() == written_count_ &&
        std::none_of(operands_.begin(), operands_.end(), [](const operand& each) { return each.shares_root; })) {
      return false;
    }
    small_vector<std::pair<node_id, node_id>, 8> bases;
    for (const operand& each : operands_) bases.emplace_back(root(each), values_.base(each.value));
    std::sort(bases.begin(), bases.end());
    return std::adjacent_find(bases.begin(), bases.end(), [&](const auto& a, const auto& b) {
             return a.first == b.first && !same_base(a.second, b.second);
           }) != bases.end();
  }

  struct base_list {
    small_vector<argument, 4> planned;
    small_vector<node_id, 4> written;  ///< for each: the base to store its new value in, if any
    std::map<node_id, std::size_t> of_root;
  };

  argument encode(const operand& each, base_list& bases) {
    const node_id base = values_.base(each.value);
    // A call has one base for each root: see `has_rival_bases`.
    const auto [known, is_new] = bases.of_root.try_emplace(root(each), bases.written.size());
    base_view view{view_form::base};
    if (each.value != base) view = values_.encode(each.value, values_.current(each.value));
    view.base = known->second;
    if (is_new) {
      bases.planned.emplace_back(values_.current_as_typed(base));
      bases.written.push_back(base);
    }
    return view.encode(plan_.storage());
  }

  /// Graph text encodes all the items of a list or none, unless it names them one by one.
  bool is_named_by_item(std::size_t parameter) const {
    return op_.parameters[parameter].rest || !op_.def.wrapped_names.empty();
  }

  bool through_v2() {
    if (!may_gain_results())
      return give_up(" is written by ", ir_.name(node_), ", whose results are not taken one by one");
    for (const operand& each : operands_) {
      const argument_span items = elements_of(arguments_[each.parameter]);
      const bool is_direct = each.item >= items.data() && each.item < items.data() + items.size();
      if (!is_direct || !ir_.type(each.value).is_tensor())
        return give_up(" is nested in an argument of ", ir_.name(node_));
    }
    if (has_rival_bases()) return give_up(" is given to ", ir_.name(node_), " under two dtypes");

    const std::span<argument> given = map_leaves(plan_.storage(), arguments_, [&](const argument& leaf) {
      return leaf.is_value() ? values_.current(leaf.node()) : leaf;
    });
    const auto slot_of = [&](const operand& each) -> argument& {
      if (!given[each.parameter].is_list()) return given[each.parameter];
      return const_cast<argument&>(
          given[each.parameter]
              .items()[static_cast<std::size_t>(each.item - arguments_[each.parameter].items().data())]);
    };
    base_list bases;
    for (const operand& each : operands_) slot_of(each) = encode(each, bases).spelled(each.item->spelling());
    if (!encode_list_mates(given, bases))
      return give_up(" is in a list whose other items cannot be bases, at ", ir_.name(node_));
    if (const std::size_t listed = op_.position_of(op_.def.lists_writes_in); listed != op_info::absent) {
      given[listed] = op_.defaults[listed];
    }

    const node_id call = put_wrapper(
        plan_.op(role::functional_v2, "functional_v2"),
        {argument::of(op_.id), argument::list(given), argument::list(plan_.storage().copy(as_span(bases.planned)))});
    const std::size_t first = first_base_result({&op_}, flow_);
    // A base that a result may view is taken even if nothing uses it, which tells later passes which base that is.
    std::vector<bool> is_viewed(bases.planned.size());
    const operand_set returned = operands_returned();
    for (const operand& each : operands_) {
      if (bases.planned.size() > 1 && returned.contains(each.item)) is_viewed[bases.of_root.at(root(each))] = true;
    }
    small_vector<node_id, 4> contents;
    for (std::size_t i = 0; i < bases.written.size() && bases.written[i]; ++i) {
      contents.push_back(out_.item(call, argument::integer(static_cast<std::int64_t>(first + i)),
                                   &ir_.type(bases.written[i]), is_viewed[i] ? plan_.new_id(node_) : node_id{}));
      values_.promised().note_copy(contents.back(), bases.planned[i].node());
    }
    for (std::size_t i = 0; i < contents.size(); ++i)
      values_.store(bases.written[i], bases.planned[i].node(), {contents[i], new_contents::overwritten}, false);
    return true;
  }

  /// A call that is still writing leaves nothing to scatter yet, so its new bases must be the new versions as they are.
  bool through_whole_roots() {
    const auto is_recast = [&](const operand& each) { return values_.base(each.value) != root(each); };
    if (std::any_of(operands_.begin(), operands_.end(), is_recast))
      return give_up(" is written under another dtype by ", ir_.name(node_), ", which finishes later");
    return through_v2();
  }

  operand_set operands_returned() const {
    if (flow_ == nullptr) return {};
    operand_set returned = flow_->pool;
    for (const result_flow& result : flow_->results) {
      for (const argument* each : result.operands) returned.add(each);
    }
    return returned;
  }

  /// The other tensors of a list that has an encoded item become bases that are only read. The wrapper copies
  /// those, so no result may be a view of one.
  bool encode_list_mates(std::span<argument> given, base_list& bases) {
    const operand_set returned = operands_returned();
    for (std::size_t parameter = 0; parameter < given.size(); ++parameter) {
      const argument_span items = given[parameter].is_list() ? given[parameter].items() : argument_span{};
      const auto is_encoded = [](const argument& item) { return item.is(argument_kind::base_view); };
      if (is_named_by_item(parameter) || std::none_of(items.begin(), items.end(), is_encoded)) continue;
      for (const argument& item : items) {
        if (is_encoded(item) || item.is_none()) continue;
        if (!item.is_value() || !plan_.type(item.node()).is_tensor()) return false;
        if (returned.contains(&arguments_[parameter].items()[static_cast<std::size_t>(&item - items.data())]))
          return false;
        bases.planned.push_back(item.spelled(spelling::positional));
        bases.written.emplace_back();
        const_cast<argument&>(item) = base_view{view_form::base, bases.planned.size() - 1}.encode(plan_.storage());
      }
    }
    return true;
  }

  bool through_fresh_outputs() {
    const bool has_list = std::any_of(written().begin(), written().end(),
                                      [&](auto& each) { return arguments_[each.parameter].is_list(); });
    if (has_list || fresh_results() != 0 || !may_gain_results() || has_rival_bases()) return through_v2();
    const std::span<argument> given = plan_.storage().copy(current_arguments(arguments_));
    small_vector<const value_type*, 2> types;
    for (const operand& target : written()) {
      tensor_type fresh = values_.layout(target.value);
      fresh.offset = 0;
      types.push_back(plan_.keep(fresh));
      const argument sizes = argument::tuple(out_.measures(fresh.sizes, role::size, target.before));
      const argument strides = argument::tuple(out_.measures(fresh.strides, role::stride, target.before));
      given[target.parameter] =
          base_view{view_form::fresh, 0, {sizes, strides, argument::of(fresh.dtype), argument::of(fresh.device)}}
              .encode(plan_.storage());
    }
    const op_info& wrapper = plan_.op(role::functional_v2, "functional_v2");
    const bool bare = written_count_ == 1;
    const node_id call =
        out_.put(node_, &wrapper,
                 plan_.arguments_for(wrapper, {argument::of(op_.id), argument::list(given), argument::list({})}),
                 bare ? types[0] : plan_.unknown_type());
    for (std::size_t i = 0; i < written_count_; ++i) {
      const node_id contents = bare ? call : out_.item(call, argument::integer(static_cast<std::int64_t>(i)), types[i]);
      const bool is_input = aliases_[root(operands_[i])].is_external;
      store(operands_[i], {contents, is_input ? new_contents::borrowed : new_contents::computed});
    }
    return true;
  }

  bool through_kernel_wrapper() {
    if (overlaps_ || has_rival_bases())
      return give_up(" is behind two overlapping pointers of the kernel ", ir_.name(node_));
    const op_info& wrapper = plan_.op(role::kernel_functional, "kernel_functional");
    const argument_span current = current_arguments(arguments_);
    const std::span<argument> given = plan_.arguments_for(wrapper, {});
    const std::span<argument> keys = plan_.storage().allocate<argument>(written_count_);
    for (std::size_t i = 0; i < written_count_; ++i) keys[i] = operands_[i].item[-1];
    for (std::size_t i = 0; i < given.size(); ++i) {
      const std::size_t same = op_.position_of(wrapper.parameters[i].name);
      given[i] = same == op_info::absent ? argument::list(keys).spelled(spelling::keyword) : current[same];
    }
    const node_id call = out_.put(node_, &wrapper, given, plan_.unknown_type());
    small_vector<node_id, 4> contents;
    for (std::size_t i = 0; i < written_count_; ++i)
      contents.push_back(out_.item(call, keys[i], &ir_.type(operands_[i].value)));
    for (std::size_t i = 0; i < written_count_; ++i) store(operands_[i], {contents[i], new_contents::overwritten});
    return true;
  }
};

}  // namespace hoplite::detail::functionalizing
