// A call that writes: its targets, what overlaps them, and how their new values are stored.
#pragma once

#include <algorithm>
#include <map>

#include <hoplite/passes/functionalize/detail/versions.hpp>
#include <hoplite/shape/detail/region_index.hpp>

namespace hoplite::detail::functionalizing {

class writing_call {
 public:
  writing_call(const alias_analysis& aliases, storage_choice& choice, versions& values, body_writer& out, node_id node)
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

  /// Returns false, having pinned a storage, if some target cannot be written back.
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

 protected:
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
    operand_set targets;
    std::map<node_id, regions::region_index<std::size_t>> crowded;  // the targets of each root that has many
    const auto in_root = [&](node_id its_root) {
      return std::span(std::lower_bound(by_root.begin(), by_root.end(), std::pair(its_root, std::size_t{0})),
                       std::upper_bound(by_root.begin(), by_root.end(), std::pair(its_root, written_count_)));
    };
    for (std::size_t i = 0; i < written_count_; ++i) {
      operand& target = operands_[i];
      const std::size_t count = in_root(root(target)).size();
      targets.add(target.item);
      target.shares_root = count > 1;
      if (count > most_compared && flow_ == nullptr)
        crowded[root(target)].items_at({&values_.layout(target.value), 0}).push_back(i);
    }
    for_each_item([&](std::size_t parameter, const argument& item) {
      if (!values_.is_tracked(item.node())) return;
      operand other{&item, parameter, values_.resolve(item.node()), {}, targets.contains(&item)};
      const auto compare_with = [&](std::size_t i) {
        const sharing verdict = operands_[i].item == &item ? sharing::none : compare(operands_[i], other);
        other.is_encoded = other.is_encoded || verdict != sharing::none;
        overlaps_ = overlaps_ || verdict == sharing::matters;
        return other.is_encoded && overlaps_ ? regions::search_step::stop : regions::search_step::keep;
      };
      if (const auto index = crowded.find(root(other)); index != crowded.end()) {
        index->second.for_each_near(
            {tensor_of(ir_.type(other.value)), 0}, [] { return true; }, compare_with);
      } else {
        for (const auto& rival : in_root(root(other))) {
          if (compare_with(rival.second) == regions::search_step::stop) break;
        }
      }
      if (other.is_encoded && !other.is_written) operands_.push_back(other);
    });
  }

  static constexpr std::size_t most_compared = 16;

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
    // The pure twin could not go back in place beside an overlap that its kernel is not proven for.
    const bool is_proven =
        write.strides == read->strides || op_.def.proven.on(write.device.kind).overlap != operand_overlap::identical;
    const bool elementwise = (op_.def.elementwise && is_proven) || op_.role == role::copy_into;
    return elementwise && !other.is_written && in_step && same_layout(write, *read) ? sharing::harmless
                                                                                    : sharing::matters;
  }

  argument_span current_arguments(argument_span of) {
    return plan_.renamed(of, [&](node_id value) { return values_.current(value); });
  }

  void store(const operand& target, new_contents contents) {
    values_.store(target.value, target.before, contents, target.shares_root);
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

  /// Picks each target's new value from the call's results, which start at `first`. With no `type`, the new values
  /// are written copies of the targets.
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
    for (std::size_t i = 0; i < written_count_ && type == nullptr; ++i)
      values_.promised().note_copy(contents[i], operands_[i].before);
    const auto source = type != nullptr ? new_contents::computed : new_contents::overwritten;
    for (std::size_t i = 0; i < written_count_; ++i) store(operands_[i], {contents[i], source});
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
  bool overlaps_ = false;  ///< the call's meaning depends on memory that two of its tensors, or elements, share
};

}  // namespace hoplite::detail::functionalizing
