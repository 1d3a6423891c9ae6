// The fingerprints that a computing call gives to what it writes and returns.
#pragma once

#include <hoplite/passes/verify/detail/call.hpp>

namespace hoplite::detail::verifying {

/// A tensor among a call's arguments or results.
struct access {
  static constexpr std::size_t every_item = ~std::size_t{0};

  const tensor* where = nullptr;
  fingerprint argument = 0;       ///< tells arguments apart, and the items of one; 0 for a fresh result
  std::size_t item = every_item;  ///< of the lists that a foreach operator takes side by side
  fingerprint result = 0;         ///< of a target: which of the pure operator's results it receives
  dtype computed = dtype::f32;    ///< of a target: that result's dtype
  bool is_in_step = false;        ///< of a source: each element is read just before the same one is written
};

/// Takes in all that a call reads, and then fills its targets at once.
class derivation {
 public:
  derivation(machine& run, const operand_pool& operands, fingerprint function, bool elementwise)
      : run_(run), operands_(operands), digest_(function), elementwise_(elementwise) {}

  /// With `side_by_side`, each item of the list reaches only the same item of the targets.
  void take(const argument& given, fingerprint name, bool contents_matter, bool side_by_side) {
    if (!side_by_side || !given.is_list()) {
      digest_ = mix(digest_, take_item(given, name, access::every_item, contents_matter));
      return;
    }
    if (item_digests_.size() < given.items().size()) item_digests_.resize(given.items().size());
    for (std::size_t i = 0; i < given.items().size(); ++i) {
      item_digests_[i] = mix(item_digests_[i], take_item(given.items()[i], mix(name, i), i, contents_matter));
    }
  }

  void take(fingerprint more) { digest_ = mix(digest_, more); }

  /// Marks the sources that `take()` adds as read in step, though the call is not element-wise as a whole.
  template <class Take>
  void in_step(Take take) {
    const std::size_t first = sources_.size();
    take();
    for (std::size_t i = first; i < sources_.size(); ++i) sources_[i].is_in_step = true;
  }

  /// Logs the call with all that it reads. Its results then depend on its turn.
  void record_effect() {
    fingerprint all = digest_;
    for (const fingerprint item : item_digests_) all = mix(all, item);
    for (const access& source : sources_) all = elementwise_ ? mix(all, source.where->digest()) : all;
    run_.effects.push_back({all, run_.node});
    digest_ = mix(digest_, run_.effects.size());
    by_index_ = true;
  }

  /// Of all that was taken, except the contents that an element-wise call reads.
  fingerprint digest() const { return digest_; }
  void add_target(const access& target) { targets_.push_back(target); }

  void finish() {
    if (!run_.running()) return;
    for (const access& source : sources_) run_.note_read(*source.where);
    const fingerprint hazard = hazards();
    std::vector<storage_ptr> staged;
    staged.reserve(targets_.size());
    for (const access& target : targets_) staged.push_back(compute(target, hazard));
    for (std::size_t i = 0; i < targets_.size(); ++i) run_.store(*targets_[i].where, *staged[i]);
  }

 private:
  fingerprint take_item(const argument& given, fingerprint name, std::size_t item, bool contents_matter) {
    if (given.has_items()) {
      fingerprint digest = given.items().size();
      for (std::size_t i = 0; i < given.items().size(); ++i) {
        digest = mix(digest, take_item(given.items()[i], mix(name, i), item, contents_matter));
      }
      return digest;
    }
    const tensor* operand = operands_.tensor_at(given);
    if (operand == nullptr) return operands_[given].digest();
    if (contents_matter) sources_.push_back({operand, name, item});
    if (elementwise_) return mix(0, operand->dtype);
    return contents_matter ? operand->digest() : operand->shape_digest();
  }

  static bool reaches(const access& source, const access& target) {
    return source.item == access::every_item || source.item == target.item;
  }

  /// Nonzero if the outcome depends on the order in which a kernel visits elements.
  fingerprint hazards() const {
    fingerprint all = 0;
    const auto note = [&](fingerprint pattern, const access& a, const access& b) {
      if (pattern != 0) all += mix(mix(pattern, a.argument), b.argument);
    };
    for (const access& target : targets_) {
      if (target.argument == 0) continue;
      run_.limits.spend(static_cast<std::int64_t>(targets_.size() + sources_.size()));
      note(repeated_elements(*target.where), target, target);
      for (const access& other : targets_) {
        if (&other != &target) note(shared_elements(*target.where, *other.where, false), target, other);
      }
      for (const access& source : sources_) {
        if (source.argument == target.argument || source.where->memory != target.where->memory) continue;
        tensor read = *source.where;
        const bool in_step = source.item == target.item || item_digests_.size() < 2;
        const bool aligned = (elementwise_ || source.is_in_step) && in_step && read.broadcast(target.where->sizes);
        note(shared_elements(*target.where, read, aligned), target, source);
      }
    }
    return all;
  }

  storage_ptr compute(const access& target, fingerprint hazard) {
    const tensor& where = *target.where;
    auto staged = std::make_shared<storage>(run_.limits, where.count(), where.width());
    const std::span<fingerprint> cells(staged->cells(), static_cast<std::size_t>(staged->size()));
    const fingerprint of_item = target.item < item_digests_.size() ? item_digests_[target.item] : 0;
    const fingerprint seed = mix(mix(mix(mix(digest_, hazard), of_item), target.result), target.computed);
    if (!elementwise_ || by_index_) {
      staged->fill(seed);
    } else {
      std::fill(cells.begin(), cells.end(), seed);
    }
    fingerprint summary = seed;
    if (elementwise_) {
      for (const access& source : sources_) {
        if (reaches(source, target)) blend(*source.where, where.sizes, cells);
      }
      for (const fingerprint cell : cells) summary = summary * 3 + cell;
    }
    run_.computations.push_back({summary, run_.node});
    if (target.computed != where.dtype) {
      for (fingerprint& cell : cells) cell = machine::cast(cell, where.dtype);
    }
    return staged;
  }

  /// An operand that doesn't broadcast, such as a tensor of per-item scalars, reaches every element as a whole.
  static void blend(tensor source, const integers& sizes, std::span<fingerprint> cells) {
    if (source.broadcast(sizes)) {
      fingerprint* to = cells.data();
      source.read([to](std::int64_t index, fingerprint element) { to[index] = mix(to[index], element); });
      return;
    }
    const fingerprint whole = source.digest();
    for (fingerprint& cell : cells) cell = mix(cell, whole);
  }

  machine& run_;
  const operand_pool& operands_;
  fingerprint digest_;
  bool elementwise_;
  bool by_index_ = false;
  std::vector<fingerprint> item_digests_;
  std::vector<access> sources_;
  std::vector<access> targets_;
};

}  // namespace hoplite::detail::verifying
