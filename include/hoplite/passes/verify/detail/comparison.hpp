// Holds what two finished runs left behind against each other.
#pragma once

#include <unordered_set>

#include <hoplite/ir/input_facts.hpp>
#include <hoplite/passes/verify/detail/interpreter.hpp>

namespace hoplite::detail::verifying {

struct outcome {
  machine run;
  std::vector<value> inputs{};
  std::vector<tensor> initial{};  ///< each input as it was handed over; no memory for one that is no tensor
  std::vector<value> outputs{};
  std::array<untrue_type, 2> untrue_types{};
};

struct difference {
  std::string what;
  node_id node{};   ///< in the second graph
  node_id rival{};  ///< another, whose name ends the message
};

class comparison {
 public:
  comparison(const outcome& before, const outcome& after, const input_facts& facts)
      : before_(before), after_(after), donated_(before.inputs.size()) {
    for (const std::size_t input : facts.donated) donated_[input] = true;
  }

  std::optional<difference> first_difference() const {
    if (before_.outputs.size() != after_.outputs.size()) {
      return difference{concat("it has ", after_.outputs.size(), " outputs, not ", before_.outputs.size())};
    }
    for (const auto check :
         {&comparison::effects, &comparison::outputs, &comparison::inputs, &comparison::attributes}) {
      if (std::optional<difference> found = (this->*check)()) return traced(std::move(*found));
    }
    for (const breach& each : after_.run.breaches) {
      if (!before_.run.has_breach(each.kind)) return difference{each.message, each.node, each.rival};
    }
    if (std::optional<difference> found = placement()) return found;
    // Types describe a loop's results after a trip, and not the copies that it may return without one.
    if (before_.run.idle_loops_copy) return std::nullopt;
    // Real graphs carry some untrue types, from which others follow: blame only a graph that brings in the first.
    for (std::size_t i = 0; i < after_.untrue_types.size() && !before_.untrue_types[i].node; ++i) {
      if (after_.untrue_types[i].node) return difference{after_.untrue_types[i].message, after_.untrue_types[i].node};
    }
    return std::nullopt;
  }

 private:
  /// Blames the first call that computed something which the first graph never did, if there is one.
  difference traced(difference found) const {
    std::unordered_set<fingerprint> known;
    for (const event& each : before_.run.computations) known.insert(each.digest);
    for (const event& each : after_.run.computations) {
      if (!known.contains(each.digest))
        return {"it computes what the original never does, and " + found.what, each.node};
    }
    return found;
  }

  /// Whether `after` holds whatever `before` defines, leaving out the cells that `ignored` marks.
  static bool refines(const storage& before, const storage& after, const storage* ignored = nullptr) {
    if (before.bytes() != after.bytes()) return false;
    if (before.grain() == after.grain() && std::equal(before.cells(), before.cells() + before.size(), after.cells())) {
      return true;
    }
    const std::int64_t grain = std::min(before.grain(), after.grain());
    for (std::int64_t byte = 0; byte < before.bytes(); byte += grain) {
      if (before.at_byte(byte) == undefined || before.at_byte(byte) == after.at_byte(byte)) continue;
      if (ignored == nullptr || byte >= ignored->bytes() || ignored->at_byte(byte) == undefined) return false;
    }
    return true;
  }

  static node_id writer_of(const value& held) { return held.tensor ? held.tensor->memory->last_writer : node_id{}; }

  std::optional<difference> effects() const {
    const std::vector<event>& old = before_.run.effects;
    const std::vector<event>& now = after_.run.effects;
    for (std::size_t i = 0; i < now.size(); ++i) {
      if (i == old.size()) return difference{"it has an effect that the original lacks", now[i].node};
      if (old[i].digest != now[i].digest)
        return difference{concat("effect ", i, " is another, or reads other values"), now[i].node};
    }
    if (now.size() < old.size()) return difference{concat("effect ", now.size(), " is missing")};
    return std::nullopt;
  }

  std::optional<difference> outputs() const {
    for (std::size_t i = 0; i < before_.outputs.size(); ++i) {
      const value& old = before_.outputs[i];
      const value& now = after_.outputs[i];
      if (old.tensor && now.tensor && old.tensor->shape_digest() != now.tensor->shape_digest()) {
        return difference{concat("output ", i, " is ", type_of(now), ", not ", type_of(old)), writer_of(now)};
      }
      const bool same = old.tensor && now.tensor ? refines(*old.tensor->gather(), *now.tensor->gather())
                                                 : old.digest() == now.digest();
      if (!same) return difference{concat("output ", i, " holds other values"), writer_of(now)};
    }
    return std::nullopt;
  }

  /// Whole storages are compared: what lies between an input's elements is the caller's too.
  std::optional<difference> inputs() const {
    std::unordered_set<const storage*> seen;
    for (std::size_t i = 0; i < before_.inputs.size(); ++i) {
      const storage* memory = before_.initial[i].memory.get();
      if (memory == nullptr) continue;
      if (!donated_[i] && !before_.inputs[i].tensor->same_place(*after_.inputs[i].tensor)) {
        return difference{concat("input ", i, " ends with another layout")};
      }
      if (!seen.insert(memory).second) continue;
      const storage& now = *after_.initial[i].memory;
      if (refines(*memory, now) || refines(*memory, now, given_up(*memory).get())) continue;
      return difference{concat("the memory of input ", i, " ends with other values"), now.last_writer};
    }
    return std::nullopt;
  }

  /// Marks the cells that only donated inputs cover.
  storage_ptr given_up(const storage& memory) const {
    auto marks = std::make_shared<storage>(memory.limits(), memory.size(), memory.grain());
    for (const bool donated : {true, false}) {
      for (std::size_t i = 0; i < donated_.size(); ++i) {
        const tensor& input = before_.initial[i];
        if (input.memory.get() != &memory || donated_[i] != donated) continue;
        const std::int64_t parts = input.width() / memory.grain();
        walk(input, memory.limits(), [&](std::int64_t, std::int64_t at) {
          std::fill_n(marks->cells() + at * parts, parts, donated ? 1 : undefined);
        });
      }
    }
    return marks;
  }

  /// An attribute that one graph never asks for keeps its first contents there.
  std::optional<difference> attributes() const {
    for (const outcome* asking : {&before_, &after_}) {
      for (const auto& entry : asking->run.attributes) {
        const auto in = [&](const outcome& side) {
          const auto found = side.run.attributes.find(entry.first);
          if (found != side.run.attributes.end()) return found->second.tensor->memory;
          storage_ptr untouched = allocate(*entry.second.tensor, side.run.limits).memory;
          untouched->fill(mix_text(0, entry.first));
          return untouched;
        };
        const storage_ptr now = in(after_);
        if (refines(*in(before_), *now)) continue;
        return difference{concat("the attribute ", entry.first, " ends with other values"), now->last_writer};
      }
    }
    return std::nullopt;
  }

  /// For each output, the first input, attribute or output whose memory it shares, and how far from that one it lies.
  std::vector<std::string> owners(const outcome& side) const {
    std::unordered_map<const storage*, std::pair<std::string, std::int64_t>> first;
    const auto claim = [&](const tensor& by, const std::string& name) {
      return first.try_emplace(by.memory.get(), name, by.offset * by.width());
    };
    for (std::size_t i = 0; i < side.initial.size(); ++i) {
      if (side.initial[i].memory && !donated_[i]) claim(side.initial[i], concat("input ", i));
    }
    for (const auto& entry : side.run.attributes) claim(*entry.second.tensor, "the attribute " + entry.first);
    std::vector<std::string> found(side.outputs.size(), "memory of its own");
    for (std::size_t i = 0; i < found.size(); ++i) {
      const tensor* output = side.outputs[i].tensor.get();
      if (output == nullptr || output->count() == 0) continue;
      const auto [owner, is_first] = claim(*output, concat("output ", i));
      const std::int64_t distance = output->offset * output->width() - owner->second.second;
      if (!is_first) found[i] = concat("the memory of ", owner->second.first, " at byte ", distance);
    }
    return found;
  }

  std::optional<difference> placement() const {
    const std::vector<std::string> old_owners = owners(before_);
    const std::vector<std::string> new_owners = owners(after_);
    for (std::size_t i = 0; i < before_.outputs.size(); ++i) {
      const value& old = before_.outputs[i];
      const value& now = after_.outputs[i];
      if (old.tensor && !old.tensor->same_strides(*now.tensor)) {
        return difference{concat("output ", i, " is ", type_of(now), ", not ", type_of(old)), writer_of(now)};
      }
      if (old.tensor && is_complex(old.tensor->dtype) && old.tensor->twist != now.tensor->twist) {
        return difference{concat("output ", i, " differs in being a lazy conjugate or negation"), writer_of(now)};
      }
      // A loop that makes no trip may give its initial values or copies of them.
      if (old_owners[i] != new_owners[i] && !before_.run.skipped_loop) {
        return difference{concat("output ", i, " has ", new_owners[i], ", not ", old_owners[i]), writer_of(now)};
      }
    }
    return std::nullopt;
  }

  const outcome& before_;
  const outcome& after_;
  std::vector<bool> donated_;
};

}  // namespace hoplite::detail::verifying
