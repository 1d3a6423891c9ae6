// Turns re-inplacing's plan into the host's copies, and finds which tensors then share memory.
#pragma once

#include <map>
#include <vector>

#include <hoplite/analysis/detail/disjoint_sets.hpp>
#include <hoplite/passes/reinplace/detail/program/description.hpp>
#include <hoplite/passes/reinplace/detail/program/reasons.hpp>
#include <hoplite/passes/reinplace/tensor_program.hpp>

namespace hoplite::detail::bufferizing {

class plan_reader {
 public:
  explicit plan_reader(const description& said) : said_(said), fates_(said.uses.size()), tensors_(said.notes.size()) {}

  buffer_plan read(const reinplace_plan& decided) {
    for (const node_id node : decided.order) {
      if (said_.notes[node].operation == node) plan_.order.push_back(node);
    }
    // Inner regions first: a copy there is itself a use that an outer one must reach.
    std::for_each(decided.copies.rbegin(), decided.copies.rend(),
                  [&](const operand_copy& each) { add_read_copy(each); });
    for (const reinplace_decision& each : decided.decisions) {
      const use_id taken = use_at({each.candidate.node, each.candidate.operand});
      if (!taken) continue;
      const use& own = said_.uses[taken];
      // A loop that is not given its carry to write only reads it.
      if (said_.notes[each.candidate.node].operation && own.is_carry ? each.verdict == reuse::on_copy
                                                                     : each.verdict != reuse::in_place) {
        add_written_copy(taken, reason_for(said_, each), each.read);
      } else if (each.changes_nothing && own.is_written) {
        fates_[taken] = fate::idle;
      }
    }
    copy_wholes_first();
    follow_links();
    for (auto& [taken, each] : written_copies_) plan_.copies.push_back(std::move(each));
    describe_boundary();
    return std::move(plan_);
  }

 private:
  enum class fate : std::uint8_t {
    in_place,
    copied,
    saved,     ///< it reads a copy, which other uses may share
    on_whole,  ///< it updates a part of a copy
    idle       ///< an insertion finds its source in place
  };

  struct tensor_facts {
    bool is_writable = false;            ///< surely
    bool may_be_copy = false;            ///< it, or a tensor that it is made from, is a view that the host may copy
    bool is_written = false;             ///< itself, or through a tensor that may lie in it
    bool has_constant = false;           ///< of the tensor that names a group: some member is one
    small_vector<node_id, 2> sources{};  ///< it may lie in these
  };

  use_id use_at(call_operand where) const {
    const auto found = said_.use_at.find({where.node, where.operand});
    return found == said_.use_at.end() ? use_id{} : found->second;
  }

  /// The host has no name for the part that an operation reads, so there it copies the tensor, once.
  void add_read_copy(const operand_copy& wanted) {
    const region_graph& graph = said_.graph;
    for (const call_operand reader : wanted.readers) {
      const use_id taken = use_at(reader);
      if (!taken && !is_capture(reader)) continue;
      if (taken && said_.uses[taken].is_there_or_apart && wanted.cause == copy_cause::own_argument) continue;
      const node_id tensor = taken ? said_.uses[taken].tensor : graph.original(wanted.value);
      const auto [entry, is_new] = read_copies_.try_emplace({tensor, wanted.before}, plan_.copies.size());
      if (is_new) plan_.copies.push_back({tensor, wanted.before, {}, false, true, wanted.reason, {}, reader.node});
      buffer_plan::copy& made = plan_.copies[entry->second];
      if (taken) {
        made.uses.push_back(said_.uses[taken].tag);
        fates_[taken] = fate::saved;
      }
      if (reader.node && !(taken && said_.uses[taken].is_carry)) made.regions.push_back(reader.node);
      if (!taken) tensors_[tensor].may_be_copy = true;
    }
  }

  bool is_capture(call_operand where) const {
    if (!where.node || said_.graph.ops()[said_.graph.op(where.node)].def.subgraphs.empty()) return false;
    const argument_span arguments = said_.graph.arguments(where.node);
    std::size_t others = 0;
    for_each_value(arguments.first(arguments.size() - 1), [&](node_id) { ++others; });
    return where.operand >= others;
  }

  void add_written_copy(use_id taken, const std::string& reason, node_id reader) {
    const use& own = said_.uses[taken];
    written_copies_[taken] = {
        own.tensor,         own.operation, {own.tag}, true,
        own.needs_contents, reason,        {},        reader ? said_.notes[reader].operation : node_id{}};
    fates_[taken] = fate::copied;
  }

  /// An update of a part goes where the whole is copied anyway, if nothing else sees its steps:
  ///
  ///     s = slice(t)       # t is copied here, and not
  ///     w = update(s)      # s here
  ///     insert(w, t)       # and t here
  void copy_wholes_first() {
    std::map<node_id, const link*> steps;
    for (const link& each : said_.links) {
      if (each.through) steps[each.tensor] = &each;
    }
    for (const link& insertion : said_.links) {
      if (!insertion.inserted || fates_[insertion.through] != fate::copied) continue;
      const link* first = nullptr;
      node_id part = insertion.inserted;
      while (is_private(part, insertion) && steps.contains(part) && (first == nullptr || is_in_place(*first))) {
        first = steps[part];
        part = first->sources[0];
      }
      const use_id sliced = said_.notes[part].slices;
      if (first == nullptr || !sliced || !is_private(part, insertion) || !is_update(*first) ||
          said_.uses[sliced].tensor != insertion.sources[0] ||
          said_.graph.type(part) != said_.graph.type(insertion.place))
        continue;
      buffer_plan::copy& whole = written_copies_.at(insertion.through);
      whole.before = part;
      whole.needs_contents = !said_.notes[whole.tensor].is_undefined;
      whole.uses.insert(whole.uses.begin(), said_.uses[sliced].tag);
      written_copies_.erase(first->through);
      fates_[first->through] = fate::on_whole;
      plan_.redundant.push_back(insertion.tensor);
    }
  }

  bool is_private(node_id step, const link& insertion) const {
    return said_.notes[step].use_count == 1 && said_.graph.depth(step) == said_.graph.depth(insertion.tensor);
  }
  bool is_update(const link& step) const {
    return said_.uses[step.through].is_written && !said_.uses[step.through].is_required &&
           fates_[step.through] != fate::idle;
  }
  bool is_in_place(const link& step) const { return is_update(step) && fates_[step.through] == fate::in_place; }

  void follow_links() {
    for (node_id node{0U}; node != said_.notes.next_id(); ++node.index) {
      plan_.buffers.push_back(node);
      tensors_[node] = {said_.notes[node].is_writable, said_.notes[node].may_be_copy || tensors_[node].may_be_copy};
    }
    for (const link& each : said_.links) follow(each);
    for (node_id node{0U}; node != said_.notes.next_id(); ++node.index) {
      if (said_.notes[node].is_constant) group_of(node).has_constant = true;
    }
    std::vector<node_id> written;
    for (use_id each{0U}; each != said_.uses.next_id(); ++each.index) {
      if (said_.uses[each].is_written && fates_[each] == fate::in_place) written.push_back(said_.uses[each].tensor);
    }
    while (!written.empty()) {
      tensor_facts& next = tensors_[written.back()];
      written.pop_back();
      if (!std::exchange(next.is_written, true))
        written.insert(written.end(), next.sources.begin(), next.sources.end());
    }
  }

  void follow(const link& from) {
    if (from.through && fates_[from.through] == fate::idle) settle_idle_insertion(from);
    const fate its = from.through ? fates_[from.through] : fate::in_place;
    tensor_facts& own = tensors_[from.tensor];
    own.is_writable = from.through && said_.uses[from.through].is_written && its != fate::idle;
    if (its == fate::copied || its == fate::on_whole || from.sources.empty()) return;
    const auto is_same = [&](node_id a, node_id b) { return !a || plan_.buffers[a.index] == plan_.buffers[b.index]; };
    bool is_whole = from.is_whole && its != fate::saved && is_same(from.if_same.first, from.if_same.second);
    for (const node_id source : from.sources) {
      // All that share a saved copy stay in the group of the tensor that it is a copy of.
      sets_.join(from.tensor.index, source.index);
      if (its != fate::saved) own.sources.push_back(source);
      is_whole = is_whole && is_same(source, from.sources[0]);
      own.may_be_copy = own.may_be_copy || tensors_[source].may_be_copy;
    }
    if (is_whole) plan_.buffers[from.tensor.index] = plan_.buffers[from.sources[0].index];
    if (is_whole || said_.notes[from.tensor].viewed)
      own.is_writable = own.is_writable || tensors_[from.sources[0]].is_writable;
  }

  /// It can go, unless a view between the two may really be a copy. Then it stays, and is a write after all.
  void settle_idle_insertion(const link& insertion) {
    const tensor_facts& source = tensors_[insertion.inserted];
    const tensor_facts& destination = tensors_[insertion.sources[0]];
    if (!source.may_be_copy && !destination.may_be_copy) {
      plan_.redundant.push_back(insertion.tensor);
    } else if (source.is_writable || destination.is_writable) {
      fates_[insertion.through] = fate::in_place;
    } else {
      add_written_copy(insertion.through, concat(said_.graph.name(insertion.tensor), " may write a read-only tensor"),
                       {});
    }
  }

  void describe_boundary() {
    const auto describe = [&](node_id tensor) {
      return buffer_plan::boundary{sets_.find(tensor.index), said_.notes[tensor].is_read, tensors_[tensor].is_written,
                                   group_of(tensor).has_constant};
    };
    std::map<node_id, std::uint32_t> positions;
    for (const node_id each : said_.arguments) {
      positions[each] = static_cast<std::uint32_t>(plan_.arguments.size());
      plan_.arguments.push_back(describe(each));
    }
    for (const use_id each : said_.returned) {
      const node_id tensor = said_.uses[each].tensor;
      const bool is_apart = fates_[each] == fate::saved;
      plan_.results.push_back(describe(tensor));
      const auto argument = positions.find(plan_.buffers[tensor.index]);
      const bool is_argument = !is_apart && argument != positions.end() && has_sizes_of(tensor, argument->first);
      plan_.returned_arguments.push_back(is_argument ? std::optional(argument->second) : std::nullopt);
    }
  }

  /// Or else sizes that a caller knows anyway.
  bool has_sizes_of(node_id result, node_id argument) const {
    const dims& sizes = said_.graph.type(result).tensor().sizes;
    return sizes == said_.graph.type(argument).tensor().sizes ||
           std::all_of(sizes.begin(), sizes.end(), [](const sym& size) { return size.is_constant(); });
  }

  tensor_facts& group_of(node_id tensor) { return tensors_[node_id{sets_.find(tensor.index)}]; }

  const description& said_;
  buffer_plan plan_;
  id_vector<use_id, fate> fates_;
  id_vector<node_id, tensor_facts> tensors_;
  std::map<std::pair<node_id, node_id>, std::size_t> read_copies_;  ///< by tensor and place
  std::map<use_id, buffer_plan::copy> written_copies_;
  disjoint_sets sets_;
};

}  // namespace hoplite::detail::bufferizing
