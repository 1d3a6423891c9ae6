// Checks a finished plan by brute force: it runs the body's reads and writes byte by byte, and shares no search with
// the code that made the plan.
#pragma once

#include <map>
#include <set>
#include <vector>

#include <hoplite/passes/reinplace/detail/body_state.hpp>

namespace hoplite::detail::reinplacing {

/// It follows each version's *damage*: the bytes that no longer hold its contents. What has no constant layout, or only
/// may alias other memory, is left out.
class plan_check : body_view {
 public:
  explicit plan_check(const body_state& state) : body_view(state) {}

  /// Fails, naming the invariant, if running the nodes in this order breaks one.
  void run(std::span<const node_id> order) {
    for (const node_id input : ir_.inputs(state_.body)) start_version(input, {});
    for (const node_id node : order) {
      if (!state_.decided.is_moved(node)) check_reads(node);
      for_each_moved_to(node, [&](node_id source) { check_reads(source); });
      for (const saved_view& each : state_.decided.given_to(node).saved) save(each.value, node);
      run_writes(node);
    }
    check_end();
  }

 private:
  using bytes = std::set<std::int64_t>;
  static constexpr std::int64_t most_bytes = 1 << 10;

  template <class Visit>
  void for_each_moved_to(node_id store, Visit visit) const {
    for_each_moved_call(ir_, store, state_.decided.store_of(store), state_.decided.given_to(store), visit);
  }

  void save(node_id value, node_id writer) {
    require(damage_of(value).empty(), "Reads", writer);
    saved_.insert(value);
  }

  void require(bool holds, std::string_view invariant, node_id node) const {
    if (!holds) fail(ir_.name(node), ": the plan breaks the ", invariant, " invariant, which is a bug in hoplite");
  }

  static bool is_small(const region& where) {
    return where.type != nullptr && is_static(*where.type) && where.shift.is_constant() &&
           constant_bytes(where.type) <= most_bytes;
  }

  bool is_followed(node_id value) const {
    const allocation_id at = memory_.of(value).allocation;
    return at && !memory_[at].may_alias && !facts_.is_exposed[value] && !facts_.is_exposed[memory_[at].root] &&
           !facts_.has_unknown_aliases(value) && !aliases_[memory_[at].root].is_restrided &&
           is_small(memory_.region_of(aliases_.root(value))) && is_small(memory_.region_of(value));
  }

  /// The first byte of each element, in the order of the indices.
  static std::vector<std::int64_t> elements_of_region(const region& where) {
    const std::int64_t size = element_size(where.type->dtype);
    std::vector<std::int64_t> all{where.offset().constant() * size};
    for (std::size_t dim = 0; dim < where.type->rank(); ++dim) {
      std::vector<std::int64_t> longer;
      for (const std::int64_t start : all) {
        for (std::int64_t i = 0; i < where.type->sizes[dim].constant(); ++i)
          longer.push_back(start + i * where.type->strides[dim].constant() * size);
      }
      all = std::move(longer);
    }
    return all;
  }

  static bytes bytes_of(const region& where) {
    bytes all;
    for (const std::int64_t start : elements_of_region(where)) {
      for (std::int64_t i = 0; i < element_size(where.type->dtype); ++i) all.insert(start + i);
    }
    return all;
  }

  static bytes common(const bytes& a, const bytes& b) {
    bytes both;
    std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::inserter(both, both.end()));
    return both;
  }

  bytes damage_of(node_id value) {
    const auto found = damage_.find(aliases_.root(value));
    if (found == damage_.end() || found->second.empty() || !is_followed(value) || saved_.contains(value)) return {};
    return common(found->second, bytes_of(memory_.region_of(value)));
  }

  void start_version(node_id root, bytes damage) {
    if (is_followed(root)) damage_[root] = std::move(damage);
  }

  /// Damages every version in the allocation but `writer`'s.
  void spoil(allocation_id at, const bytes& written, node_id writer) {
    for (auto& [root, damage] : damage_) {
      if (memory_.of(root).allocation == at && root != writer) damage.insert(written.begin(), written.end());
    }
  }

  /// A scatter hands the damage of its base on to its result, and so does not suffer from it.
  void check_reads(node_id node) {
    for (const read& each : facts_.reads_of(node)) {
      if (each.claim && (facts_.candidates[each.claim].source || facts_.candidates[each.claim].overwrites)) continue;
      // What an in-place call in flight has overwritten is its own base.
      if (each.started_by && facts_[each.started_by].candidates.count > 0) continue;
      require(damage_of(each.value).empty(), "Reads or the Writes", node);
    }
  }

  void run_writes(node_id node) {
    std::vector<std::pair<node_id, bytes>> results;
    for (const candidate& each : facts_.candidates_of(node)) {
      if (each.result) results.emplace_back(each.result, inherited_damage(each));
    }
    for (const candidate& each : facts_.candidates_of(node)) {
      if (state_.decided[each].takes_base() && is_followed(each.base)) run_candidate(each);
    }
    for (const write_fact& write : aliases_[state_.body].writes) {
      if (write.call != node || !is_followed(write.value)) continue;
      const bytes written = bytes_of(memory_.region_of(write.value));
      const node_id root = aliases_.root(write.value);
      if (state_.decided.store_of(node) != store_form::already_there) spoil(memory_.of(root).allocation, written, root);
      for (const std::int64_t byte : written) damage_[root].erase(byte);
      // A saved value that is stored in its own place is back.
      const node_id source = is_store(ir_, node) ? ir_.arguments(node)[1].node() : node_id{};
      if (!source || !saved_.contains(source) || memory_.of(source).allocation != memory_.of(root).allocation ||
          !memory_.region_of(source).coincides(memory_.region_of(write.value)))
        continue;
      for (const std::int64_t byte : written) damage_[aliases_.root(source)].erase(byte);
    }
    if (aliases_[node].link == link_kind::root && !damage_.contains(node)) start_version(node, {});
    for (auto& [result, damage] : results) start_version(result, std::move(damage));
  }

  bytes inherited_damage(const candidate& each) {
    if (!each.source || each.overwrites || !is_followed(each.base) || !is_followed(each.result)) return {};
    const region hole = memory_.region_in(each.base, facts_.parts_of(each)[0]);
    if (!is_small(hole)) return {};
    const bytes replaced = bytes_of(hole);
    const sym distance = memory_.region_of(each.result).offset() - memory_.region_of(each.base).offset();
    bytes left;
    for (const std::int64_t byte : damage_of(each.base)) {
      if (!replaced.contains(byte)) left.insert(byte + distance.constant() * element_size(hole.type->dtype));
    }
    return left;
  }

  void run_candidate(const candidate& each) {
    const region base = memory_.region_of(each.base);
    const allocation_id at = memory_.of(each.base).allocation;
    if (each.result && is_followed(each.result)) {
      const region result = memory_.region_of(each.result);
      require(result.type->dtype == base.type->dtype && elements_of_region(result) == elements_of_region(base),
              "Layout", each.call);
    }
    if (state_.decided[each].what != outcome::in_place) return;
    require(std::ssize(bytes_of(base)) == constant_bytes(base.type), "Writes", each.call);
    const std::vector<store_form>& forms = state_.decided.given_to(each.call).parts;
    for (std::size_t i = 0; i < each.parts.count; ++i) {
      const region part = memory_.region_in(each.base, facts_.parts_of(each)[i]);
      if (!is_small(part)) continue;
      if (each.kind == candidate_kind::join && forms[i] == store_form::already_there) {
        const node_id there = ir_.arguments(each.call)[0].items()[i].node();
        require(!is_followed(there) || elements_of_region(memory_.region_of(there)) == elements_of_region(part),
                "Layout", each.call);
        continue;
      }
      check_own_operands(each, part);
      spoil(at, bytes_of(part), {});
    }
  }

  void check_own_operands(const candidate& each, const region& part) {
    const op_info& op = *unwrap(ir_, each.call).op;
    for (const read& operand : facts_.reads_of(each.call)) {
      if (!is_followed(operand.value) || memory_.of(operand.value).allocation != memory_.of(each.base).allocation ||
          (saved_.contains(operand.value) && !state_.decided.given_to(each.call).saves(operand.value)))
        continue;
      const candidate* other = operand.claim ? &facts_.candidates[operand.claim] : nullptr;
      if (other == &each || (other != nullptr ? state_.decided[*other].is_displaced
                                              : state_.decided.given_to(each.call).copies(operand.value)))
        continue;
      if (other != nullptr && other->is_unread_capture() && !state_.decided[*other].takes_base()) continue;
      // The plan of a subgraph that is told of an overlap answers for it, and `verify` for both.
      if (each.kind == candidate_kind::operand && !aliases_.flow(each.call)->subgraphs[0].binding.repeats()) continue;
      const region read = memory_.region_of(operand.value);
      const bool is_in_step = other == nullptr &&
                              (op.def.elementwise || operand.is_in_step || op.role == role::copy_into) &&
                              elements_of_region(read) == elements_of_region(part);
      require(is_in_step || common(bytes_of(read), bytes_of(part)).empty(), "Reads", each.call);
    }
  }

  void check_end() {
    std::map<allocation_id, node_id> output_in;
    for_each_value(ir_.outputs(state_.body), [&](node_id output) {
      if (!is_followed(output) || saved_.contains(output) || facts_.version(output).is_returned_as_copy) return;
      const node_id root = aliases_.root(output);
      const allocation& home = memory_[memory_.of(output).allocation];
      const bool is_apart = output_in.try_emplace(memory_.of(output).allocation, root).first->second == root &&
                            (!home.is_external || home.root == root);
      require(is_apart || (facts_.outputs_may_share && state_.body == ir_.entry()), "Outputs", output);
      require(damage_of(output).empty(), "Reads or the Writes", output);
    });
    for (const auto& [root, damage] : damage_) {
      const allocation& home = memory_[memory_.of(root).allocation];
      require(home.root != root || !home.is_external || damage.empty(), "Ownership", root);
    }
  }

  std::map<node_id, bytes> damage_;
  std::set<node_id> saved_;  ///< these are read from copies by now
};

}  // namespace hoplite::detail::reinplacing
