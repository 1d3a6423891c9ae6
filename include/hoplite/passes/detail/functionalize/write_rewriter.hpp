// Turns one call that writes into a pure one: its twin if that means the same, else a functional wrapper.
#pragma once

#include <algorithm>

#include <hoplite/passes/detail/functionalize/versions.hpp>
#include <hoplite/passes/functionalize_types.hpp>

namespace hoplite::detail::functionalizing {

class write_rewriter {
 public:
  write_rewriter(const alias_analysis& aliases, storage_choice& choice, versions& values, body_writer& out,
                 node_id node)
      : aliases_(aliases),
        ir_(aliases.ir()),
        choice_(choice),
        values_(values),
        out_(out),
        plan_(out.plan()),
        node_(node),
        op_(*ir_.op(node)),
        arguments_(ir_.arguments(node)),
        flow_(aliases.flow(node)) {}

  /// Returns false, having pinned a storage, if the call has no pure form.
  bool run(wrapper_form form, bool is_recast) {
    is_recast_ = is_recast;
    if (!gather_operands()) return false;
    if (op_.role == role::kernel_mutation) return through_kernel_wrapper();
    if (flow_ == nullptr && !overlaps_ && (as_plain_store() || through_twin())) return true;
    if (op_.def.out_tagged && !overlaps_) return through_fresh_outputs();
    return form == wrapper_form::v1 && fits_v1() ? through_v1() : through_v2();
  }

 private:
  /// A tensor argument that is written, or that shares a root with one that is.
  struct operand {
    const argument* item = nullptr;
    std::size_t parameter = 0;
    node_id value;
    node_id before{};  ///< the planned node that holds it
    bool is_written = false;
    bool is_encoded = false;
    bool shares_root = false;
  };

  node_id root(const operand& of) const { return aliases_.root(of.value); }
  std::span<operand> written() { return {operands_.data(), written_count_}; }
  std::size_t fresh_results() const {
    return static_cast<std::size_t>(
        std::count_if(op_.aliases.begin(), op_.aliases.end(),
                      [](const result_alias& alias) { return alias.kind != result_alias::same; }));
  }

  template <class... Parts>
  bool give_up(const Parts&... why) {
    choice_.pin(root(operands_[0]), why...);
    return false;
  }

  bool gather_operands() {
    const auto add_written = [&](std::size_t parameter, const argument& item) {
      if (!item.is_value() || !values_.is_tracked(item.node())) return;
      operands_.push_back({&item, parameter, values_.resolve(item.node()), {}, true, true});
    };
    if (op_.role == role::kernel_mutation) {
      for_each_pointer(ir_, node_, "writes", [&](const argument&, const argument& item) { add_written(0, item); });
    } else if (flow_ != nullptr) {
      for_each_item([&](std::size_t parameter, const argument& item) {
        if (flow_->writes(&item)) add_written(parameter, item);
      });
    } else {
      for_each_written(op_, arguments_, add_written);
    }
    written_count_ = operands_.size();
    for (operand& target : written()) {
      if (const char* obstacle = values_.obstacle(target.value)) return give_up(obstacle);
      target.before = values_.current(target.value);
      overlaps_ = overlaps_ || repeats_elements(values_.layout(target.value));
    }
    find_overlaps();
    return true;
  }

  template <class Visit>
  void for_each_item(Visit visit) const {
    for (std::size_t parameter = 0; parameter < arguments_.size(); ++parameter) {
      for_each_leaf(arguments_.subspan(parameter, 1), [&](const argument& leaf) {
        if (leaf.is_value() && !op_.shape_only[parameter]) visit(parameter, leaf);
      });
    }
  }

  void find_overlaps() {
    small_vector<std::pair<node_id, std::size_t>, 8> by_root;
    for (std::size_t i = 0; i < written_count_; ++i) by_root.emplace_back(root(operands_[i]), i);
    std::sort(by_root.begin(), by_root.end());
    for_each_item([&](std::size_t parameter, const argument& item) {
      if (!values_.is_tracked(item.node())) return;
      const node_id its_root = aliases_.root(item.node());
      operand other{&item, parameter, values_.resolve(item.node())};
      auto same_root = std::lower_bound(by_root.begin(), by_root.end(), std::pair(its_root, std::size_t{0}));
      small_vector<std::size_t, 4> rivals;
      for (; same_root != by_root.end() && same_root->first == its_root; ++same_root) {
        other.is_written = other.is_written || operands_[same_root->second].item == &item;
        if (operands_[same_root->second].item != &item) rivals.push_back(same_root->second);
      }
      for (const std::size_t i : rivals) {
        operands_[i].shares_root = operands_[i].shares_root || other.is_written;
        const sharing verdict = compare(operands_[i], other);
        other.is_encoded = other.is_encoded || verdict != sharing::none;
        overlaps_ = overlaps_ || verdict == sharing::matters;
      }
      if (other.is_encoded && !other.is_written) operands_.push_back(other);
    });
  }

  enum class sharing : std::uint8_t { none, harmless, matters };

  sharing compare(const operand& target, const operand& other) const {
    const tensor_type* read = tensor_of(ir_.type(other.value));
    // A subgraph may return a view of what it only reads, and that must be a view of the new base.
    if (read == nullptr || flow_ != nullptr) return sharing::matters;
    const tensor_type& write = values_.layout(target.value);
    if (overlap(write, *read) == truth::no) return sharing::none;
    const auto place = [&](const operand& of) { return of.item - elements_of(arguments_[of.parameter]).data(); };
    const bool in_step = arguments_[target.parameter].is_list() == arguments_[other.parameter].is_list() &&
                         place(target) == place(other);
    const bool elementwise = op_.def.elementwise || op_.role == role::copy_into;
    return elementwise && !other.is_written && in_step && same_layout(write, *read) ? sharing::harmless
                                                                                    : sharing::matters;
  }

  argument_span current_arguments(argument_span of) {
    return plan_.renamed(of, [&](node_id value) { return values_.current(value); });
  }

  void store(const operand& target, node_id contents, bool is_fresh = true) {
    values_.store(target.value, target.before, contents, is_fresh, target.shares_root);
  }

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
    store(operands_[0], source, false);
    return true;
  }

  bool through_twin() {
    if (!op_.pure || op_.def.effects == effect::random || is_recast_) return false;
    const op_info& pure = ir_.ops()[op_.pure];
    const bool is_out = pure.out == op_.id;
    const std::size_t fresh = fresh_results();
    const bool shares_root =
        std::any_of(written().begin(), written().end(), [](auto& each) { return each.shares_root; });
    if (shares_root || (fresh != 0 && fresh != op_.results.size()) || (is_out && pure.returns_several())) return false;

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
      // An input keeps its lineage through `copy`, which tells re-inplacing where the result belongs.
      store(operands_[0], call, !is_out || !aliases_[root(operands_[0])].is_external);
      return true;
    }
    store_results(call, pure.results.size() == 1 ? op_info::absent : fresh, type);
    return true;
  }

  /// A rule may spell a symbolic stride `Max(1, n)` where the target has `n`. Offsets of later views must not change.
  const value_type* spelled_like_target(const value_type* type) {
    tensor_type target = values_.layout(operands_[0].value);
    if (is_static(target) || !same_strides(type->tensor(), target)) return type;
    target.offset = type->tensor().offset;
    return plan_.keep(target);
  }

  /// The type of what the call returns for the k-th parameter that is written, or null.
  static const value_type* result_for(const value_type& whole, std::size_t first, std::size_t k) {
    if (first == op_info::absent) return &whole;
    return first + k < whole.elements().size() ? &whole.elements()[first + k] : nullptr;
  }

  /// Calls `visit(k, target, place)` for each target: its parameter is the k-th written one, and it has that place in
  /// a list.
  template <class Visit>
  void for_each_target(Visit visit) {
    for (operand& target : written()) {
      const auto k =
          static_cast<std::size_t>(std::popcount(op_.written.bits() & ((std::uint64_t{1} << target.parameter) - 1)));
      const argument& given = arguments_[target.parameter];
      visit(k, target,
            given.is_list() ? static_cast<std::size_t>(target.item - given.items().data()) : op_info::absent);
    }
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

  /// Picks each target's new value from the call's results, which start at `first`. With no `type`, the new values
  /// are typed like the targets.
  void store_results(node_id call, std::size_t first, const value_type* type) {
    const auto index = [](std::size_t at) { return argument::integer(static_cast<std::int64_t>(at)); };
    small_vector<node_id, 8> contents;
    node_id list = call;
    std::size_t list_of = op_info::absent;
    for_each_target([&](std::size_t k, const operand& target, std::size_t place) {
      const value_type* result = &ir_.type(target.value);
      if (type != nullptr) result = result_for(*result_for(*type, first, k), place, 0);
      if (place == op_info::absent) {
        contents.push_back(first == op_info::absent ? call : out_.item(call, index(first + k), result));
        return;
      }
      if (first != op_info::absent && std::exchange(list_of, k) != k) {
        list = out_.item(call, index(first + k), plan_.unknown_type());
      }
      contents.push_back(out_.item(list, index(place), result));
    });
    for (std::size_t i = 0; i < written_count_; ++i) store(operands_[i], contents[i]);
  }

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
    return flow_ == nullptr && !overlaps_ && !op_.pure && op_.def.also_writes.empty() && !has_absent_item && !lists &&
           fresh_results() == op_.results.size() && may_gain_results() && !has_rival_bases();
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
  };

  argument encode(const operand& each, base_list& bases) {
    const node_id base = values_.base(each.value);
    const bool is_new = each.is_written && !each.shares_root;
    const auto known = is_new ? bases.written.end()
                              : std::find_if(bases.written.begin(), bases.written.end(),
                                             [&](node_id other) { return other && same_base(other, base); });
    base_view view{view_form::base};
    if (each.value != base) {
      view = encode_view(out_, values_.layout(base), values_.current(each.value), values_.layout(each.value));
    }
    view.base = static_cast<std::size_t>(known - bases.written.begin());
    if (known == bases.written.end()) {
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
    small_vector<node_id, 4> contents;
    for (std::size_t i = 0; i < bases.written.size() && bases.written[i]; ++i) {
      contents.push_back(
          out_.item(call, argument::integer(static_cast<std::int64_t>(first + i)), &ir_.type(bases.written[i])));
    }
    for (std::size_t i = 0; i < contents.size(); ++i)
      values_.store(bases.written[i], bases.planned[i].node(), contents[i], true, false);
    return true;
  }

  bool may_be_returned(const argument* item) const {
    return flow_ != nullptr && std::any_of(flow_->results.begin(), flow_->results.end(), [&](const result_flow& each) {
             return std::find(each.operands.begin(), each.operands.end(), item) != each.operands.end();
           });
  }

  /// The other tensors of a list that has an encoded item become bases that are only read. The wrapper copies
  /// those, so no result may be a view of one.
  bool encode_list_mates(std::span<argument> given, base_list& bases) {
    for (std::size_t parameter = 0; parameter < given.size(); ++parameter) {
      const argument_span items = given[parameter].is_list() ? given[parameter].items() : argument_span{};
      const auto is_encoded = [](const argument& item) { return item.is(argument_kind::base_view); };
      if (is_named_by_item(parameter) || std::none_of(items.begin(), items.end(), is_encoded)) continue;
      for (const argument& item : items) {
        if (is_encoded(item) || item.is_none()) continue;
        if (!item.is_value() || !plan_.type(item.node()).is_tensor()) return false;
        if (may_be_returned(&arguments_[parameter].items()[static_cast<std::size_t>(&item - items.data())]))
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
      store(operands_[i], contents, !aliases_[root(operands_[i])].is_external);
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
    for (std::size_t i = 0; i < written_count_; ++i) store(operands_[i], contents[i]);
    return true;
  }

  const alias_analysis& aliases_;
  const ir_index& ir_;
  storage_choice& choice_;
  versions& values_;
  body_writer& out_;
  edit_plan& plan_;
  node_id node_;
  const op_info& op_;
  argument_span arguments_;
  const call_flow* flow_;
  small_vector<operand, 4> operands_;  ///< the written ones first
  std::size_t written_count_ = 0;
  bool is_recast_ = false;  ///< under autocast, where a twin may compute in another dtype
  bool overlaps_ = false;   ///< the call's meaning depends on memory that two of its tensors, or elements, share
};

}  // namespace hoplite::detail::functionalizing
