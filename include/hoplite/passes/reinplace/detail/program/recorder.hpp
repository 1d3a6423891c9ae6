// Adds a host's operations to the graph: what they wait for, which uses they make, and what they read.
#pragma once

#include <string>
#include <vector>

#include <hoplite/passes/reinplace/detail/program/coordinates.hpp>
#include <hoplite/passes/reinplace/detail/program/description.hpp>

namespace hoplite::detail::bufferizing {

class recorder {
 public:
  const tensor_type& type(node_id tensor) const { return graph_.type(tensor).tensor(); }

 protected:
  using site = tensor_program::site;
  using tensors = tensor_program::tensors;

  /// A value among a call's arguments, and the host's use that it stands for.
  struct given {
    argument value{};
    use_id stands_for{};
  };
  using givens = small_vector<given, 4>;

  recorder() : scopes_(1) {}

  node_notes& notes(node_id node) {
    if (node.index >= said_.notes.size()) said_.notes.resize(graph_.node_limit());
    return said_.notes[node];
  }

  /// Gives each unknown size a symbol of its own.
  dims named(dims sizes) {
    for (sym& size : sizes) {
      if (size.is_unknown()) size = sym::symbol(concat("size#", symbols_++), {0});
    }
    return sizes;
  }

  node_id start_frame(node_id tensor) { return notes(tensor).frame = tensor; }

  /// The tensor as the open region sees it.
  node_id local(node_id tensor) {
    const node_id seen = graph_.local(tensor);
    ++notes(tensor).use_count;
    if (!notes(seen).frame) {
      const node_id outer = graph_.original(seen);
      const bool is_undefined = notes(outer).is_undefined;
      const whereabouts lies = whereabouts_of(outer);
      notes(seen) = {.frame = seen, .viewed = outer, .lies = lies, .is_undefined = is_undefined};
    }
    return seen;
  }

  /// `tensor` is typed as `model` is, or as a view of it.
  void inherit(node_id tensor, node_id model) {
    const node_notes from = notes(model);
    notes(tensor).frame = from.frame;
    notes(tensor).unshaped = from.unshaped;
  }

  whereabouts whereabouts_of(node_id tensor) {
    const whereabouts known = notes(tensor).lies;
    return {known.model ? known.model : tensor, known.oldest};
  }

  /// Whether the tensor lies exactly where `model` does, or in newer memory.
  bool lies_at_or_after(node_id tensor, node_id model) {
    const whereabouts its = whereabouts_of(tensor);
    return its.model == model || model < its.oldest;
  }

  void note_read(node_id tensor) {
    while (tensor && !std::exchange(notes(tensor).is_read, true)) tensor = notes(tensor).viewed;
  }

  void note_link(link made) {
    for (node_id& source : made.sources) source = graph_.original(source);
    said_.links.push_back(std::move(made));
  }

  /// `seen` is the operand in the open region, or the part of it that is used.
  given use_of(const tensor_program::operand& operand, node_id seen) {
    const bool needs_contents = operand.reads && !notes(seen).is_undefined;
    if (needs_contents) note_read(seen);
    const bool is_required = operand.writes && operand.must_be_in_place;
    return {seen, said_.uses.add({{}, operand.tensor, operand.tag, needs_contents, operand.writes, is_required})};
  }

  argument list(std::span<const given> items) {
    const std::span<argument> values = scratch_.allocate<argument>(items.size());
    std::transform(items.begin(), items.end(), values.begin(), [](const given& each) { return each.value; });
    return argument::list(values);
  }

  /// The `after` list of the next operation. What an outer region makes is waited for by the call of this one, so that
  /// asking for a tensor's size captures nothing.
  argument waits(const site& at) {
    scope& own = scopes_.back();
    std::vector<node_id> awaited = std::exchange(own.for_next_call, {});
    for (const node_id each : at.after) {
      const std::size_t depth = graph_.depth(each);
      if (depth >= scopes_.size()) fail(at.name, " waits for an operation of a region that has ended");
      (depth + 1 == scopes_.size() ? awaited : scopes_[depth].from_open_region).push_back(each);
    }
    if (own.last_fixed) awaited.push_back(own.last_fixed);
    if (at.is_fixed) awaited.insert(awaited.end(), own.since_fixed.begin(), own.since_fixed.end());
    const std::span<argument> tokens = scratch_.allocate<argument>(awaited.size());
    std::transform(awaited.begin(), awaited.end(), tokens.begin(), [&](node_id each) { return token_of(each); });
    return argument::list(tokens);
  }

  /// `uses` are the first values among the arguments, in order.
  node_id add(const site& at, opcode code, std::initializer_list<argument> arguments, value_type result,
              std::span<const given> uses = {}) {
    const node_id made = graph_.call(id_of(code), arguments, std::move(result), at.name);
    notes(made).operation = made;
    note_uses(made, uses);
    scope& own = scopes_.back();
    own.since_fixed.push_back(made);
    if (at.is_fixed) {
      own.last_fixed = made;
      own.since_fixed.clear();
    }
    return made;
  }

  void note_uses(node_id call, std::span<const given> uses) {
    std::uint32_t position = 0;
    for (const given& each : uses) {
      if (each.stands_for) {
        said_.uses[each.stands_for].operation = call;
        said_.use_at.emplace_hint(said_.use_at.end(), std::pair(call, position), each.stands_for);
        if (said_.uses[each.stands_for].is_required) said_.required.push_back({call, position});
      }
      position += each.value.is_value() ? 1U : 0U;
    }
  }

  /// A node of which the host knows nothing.
  node_id add_helper(opcode code, std::initializer_list<argument> arguments, const tensor_type& result,
                     std::string_view name = {}) {
    return graph_.call(id_of(code), arguments, result, name);
  }

  node_id add_result(node_id of, std::size_t position, value_type result) {
    const node_id made = graph_.result(of, position, std::move(result), graph_.name(of));
    const node_id operation = notes(of).operation;
    notes(made).operation = operation;
    return made;
  }

  void open_region() {
    graph_.open_region();
    scopes_.emplace_back();
  }

  argument close_region(std::span<const node_id> yielded) {
    for (const node_id each : yielded) note_read(each);
    const argument closed = graph_.close_region(std::vector<argument>(yielded.begin(), yielded.end()));
    scopes_.pop_back();
    return closed;
  }

  /// Call it once a call's regions are closed, just before its `waits`.
  void wait_for_regions() { scopes_.back().for_next_call = std::exchange(scopes_.back().from_open_region, {}); }

  bool is_in_top_region() const { return scopes_.size() == 1; }
  std::string new_name() { return concat("constant#", symbols_++); }
  static value_type token_type() { return value_type::none(); }

  description said_;
  region_graph& graph_ = said_.graph;

 private:
  struct scope {
    node_id last_fixed{};
    std::vector<node_id> since_fixed{};
    std::vector<node_id> from_open_region{};  ///< what the regions of the call under way wait for
    std::vector<node_id> for_next_call{};
  };

  /// A tuple that is used whole counts as read through every item, so one more item stands for it.
  node_id token_of(node_id operation) {
    if (!graph_.type(operation).is_unknown()) return operation;
    if (notes(operation).token) return notes(operation).token;
    const node_id token = graph_.result(operation, node_id::none, token_type());
    return notes(operation).token = token;
  }

  std::vector<scope> scopes_;
  arena scratch_;
  std::size_t symbols_ = 0;
};

}  // namespace hoplite::detail::bufferizing
