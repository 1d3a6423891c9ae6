// The state of one run of one graph: its choices, what it has done, and why it stopped.
#pragma once

#include <map>
#include <string>

#include <hoplite/ops/op_table.hpp>
#include <hoplite/passes/verify/detail/timeline.hpp>
#include <hoplite/passes/verify/detail/values.hpp>
#include <hoplite/support/function_ref.hpp>

namespace hoplite::detail::verifying {

/// Operators linked as twins compute one function, so they share a name and what any of them declares.
class twin_families {
 public:
  struct family {
    std::uint32_t root = 0;
    bool elementwise = false;
    std::uint64_t unread = 0;  ///< a bit for each parameter whose contents don't matter
    std::uint64_t unkeyed = 0;
    std::uint64_t read_in_step = 0;  ///< likewise, for `elementwise_in`
  };

  explicit twin_families(const op_table& ops) : families_(ops.size()) {
    for (std::uint32_t i = 0; i < ops.size(); ++i) families_[i].root = i;
    for (std::uint32_t i = 0; i < ops.size(); ++i) {
      for (const op_id twin : {ops[op_id{i}].in_place, ops[op_id{i}].out}) {
        if (twin) families_[root_of(twin.index)].root = root_of(i);
      }
    }
    for (std::uint32_t i = 0; i < ops.size(); ++i) {
      const op_info& op = ops[op_id{i}];
      family& all = families_[root_of(i)];
      all.elementwise = all.elementwise || op.def.elementwise;
      all.unread |= op.def.factory ? ~std::uint64_t{0} : op.overwritten.bits() | op.shape_only.bits();
      all.unkeyed |= op.unkeyed.bits();
      all.read_in_step |= op.elementwise_in.bits();
    }
  }

  const family& operator[](const op_info& op) const { return families_[root_of(op.id.index)]; }

 private:
  std::uint32_t root_of(std::uint32_t member) const {
    while (families_[member].root != member) member = families_[member].root;
    return member;
  }

  std::vector<family> families_;
};

struct event {
  fingerprint digest = 0;
  node_id node;
};

/// Something that a graph may not do unless the original does it too.
struct breach {
  static constexpr std::uint64_t of_order = 0;
  static constexpr std::uint64_t of_strides = 1;
  static constexpr std::uint64_t of_lazy_view = 2;
  static std::uint64_t of_twin(const op_info& twin) { return 3 + std::uint64_t{twin.id.index}; }

  std::uint64_t kind = of_order;
  node_id node;
  std::string message;
  node_id rival{};  ///< of a race: the earlier call
};

enum class halt : std::uint8_t { running, cannot_run, cannot_tell };

struct machine {
  const op_table& ops;
  const twin_families& families;
  budget& limits;
  fingerprint seed = 0;
  std::size_t trial = 0;
  /// A loop without a trip returns copies of its carries, as PyTorch's do, and not the carries.
  bool idle_loops_copy = false;
  /// For the count of bytes alone: the operators that write only what an index names.
  function_ref<bool(const op_info&)> writes_sparsely{};

  node_id node{};  ///< the one that is running
  halt state = halt::running;
  std::string problem{};

  std::vector<event> effects{};
  std::vector<event> computations{};
  std::map<std::string, value> attributes{};
  verifying::timeline timeline{};
  std::vector<breach> breaches{};  ///< the first of each kind
  std::int64_t bytes_written = 0;
  bool made_choice = false;
  bool skipped_loop = false;
  node_id missized{};  ///< the first node whose sizes are not those of its type

  bool running() const { return state == halt::running && !limits.exhausted; }

  /// The first cause stands.
  template <class... Parts>
  value stop(halt why, const Parts&... parts) {
    if (running()) {
      state = why;
      problem = concat(parts...);
    }
    return {};
  }

  bool has_breach(std::uint64_t kind) const {
    return std::any_of(breaches.begin(), breaches.end(), [&](const breach& each) { return each.kind == kind; });
  }

  template <class... Parts>
  void note_breach(std::uint64_t kind, const Parts&... parts) {
    if (!has_breach(kind)) breaches.push_back({kind, node, concat(parts...)});
  }

  void note_read(const tensor& source) { note_race(timeline.use(source, false, node)); }
  void note_write(const tensor& target) { note_race(timeline.use(target, true, node)); }
  void note_race(node_id rival) {
    if (rival && !has_breach(breach::of_order)) breaches.push_back({breach::of_order, node, "it races with ", rival});
  }

  /// One of `count` ways, the same in both graphs for one `subject`. Four trials in a row take all of up to four.
  std::size_t choose(fingerprint subject, std::size_t count) {
    made_choice = true;
    return (mix(mix(subject, seed), trial / 4) % count + trial) % count;
  }

  /// Gives numbers to the symbols of a size that depends on data.
  void choose_symbols(symbol_scope& scope, const sym& size, fingerprint subject, bool shadow = false) {
    made_choice = scope.choose(size, mix(mix(subject, seed), trial), shadow) || made_choice;
  }

  tensor fresh(const layout& shape) {
    if (shape.begin() < 0) stop(halt::cannot_run, "its result starts before its storage");
    tensor made = allocate(shape, limits);
    made.memory->last_writer = node;
    return made;
  }

  /// A tensor whose every element is derived from `subject`.
  tensor invent(const layout& shape, fingerprint subject) {
    tensor made = fresh(shape);
    made.memory->fill(subject);
    return made;
  }

  void store(const tensor& target, const storage& staged) {
    if (!running()) return;
    note_write(target);
    target.scatter(staged);
    target.memory->last_writer = node;
  }

  /// What `copy_` does.
  void move(const tensor& target, tensor source) {
    if (!running()) return;
    if (!source.broadcast(target.sizes)) {
      stop(halt::cannot_run, "it stores ", type_of(source), " in ", type_of(target));
      return;
    }
    if (target.memory == source.memory && target.same_place(source) && target.twist == source.twist) return;
    note_read(source);
    const fingerprint repeated = overlaps_alike(target, source) ? 0 : repeated_elements(target);
    const fingerprint hazard = repeated + 3 * shared_elements(target, source, true);
    if (hazard == 0 && target.dtype == source.dtype) {
      store(target, *source.gather());
      return;
    }
    storage staged(limits, target.count(), target.width());
    source.read([&](std::int64_t index, fingerprint element) {
      const fingerprint converted = target.dtype == source.dtype ? element : cast(element, target.dtype);
      staged.cells()[index] = hazard == 0 ? converted : mix(converted, hazard);
    });
    store(target, staged);
  }

  static fingerprint cast(fingerprint element, dtype to) { return element == undefined ? undefined : mix(element, to); }
};

}  // namespace hoplite::detail::verifying
