// Typed access to a call's arguments, for shape rules.
#pragma once

#include <hoplite/ops/shape_call.hpp>
#include <hoplite/shape/layout.hpp>

namespace hoplite::detail::inferring {

using axis_list = small_vector<std::size_t, 8>;

/// After the first argument that is unannotated or unfit, the reader tests false and hands out harmless stand-ins.
/// So a rule reads all that it needs, and then returns an unknown type `if (!in)`.
class reader {
 public:
  static constexpr std::size_t absent = op_info::absent;

  explicit reader(shape_call& call) : call_(call) {}
  explicit operator bool() const { return ok_; }

  /// Only the first refusal is reported, and none after an unannotated argument, whose stand-in may have caused it.
  template <class... Parts>
  [[gnu::cold]] value_type refuse(const Parts&... parts) {
    return std::exchange(ok_, false) ? call_.refuse(parts...) : value_type();
  }
  template <class... Parts>
  bool require(bool holds, const Parts&... parts) {
    if (!holds) refuse(parts...);
    return ok_;
  }
  value_type give_up() {
    ok_ = false;
    return {};
  }

  bool reports_assumptions() const { return static_cast<bool>(call_.on_assumption); }
  void assume(std::string_view what) const {
    if (reports_assumptions()) call_.on_assumption(what);
  }

  dtype default_dtype() const { return call_.defaults.floating(); }
  device default_device() const { return call_.defaults.place(); }
  /// The call's annotation, if it is a tensor's.
  const tensor_type* annotation() const {
    return call_.previous && call_.previous->is_tensor() ? &call_.previous->tensor() : nullptr;
  }

  std::size_t count() const { return call_.arguments.size(); }
  std::size_t find(std::string_view name) const { return call_.op.position_of(name); }
  /// None for a position that the call doesn't have.
  argument operator[](std::size_t i) const { return i < count() ? call_.arguments[i] : argument(); }
  bool given(std::size_t i) const { return !is_none((*this)[i]); }
  bool is_none(const argument& one) const { return one.is_none() || (one.is_value() && type(one).is_none()); }
  const value_type& type(const argument& value) const { return call_.type_of(value.node()); }
  bool is_tensor(const argument& one) const { return one.is_value() && type(one).is_tensor(); }

  const tensor_type& tensor(std::size_t i) { return tensor((*this)[i], i); }
  const tensor_type& tensor(const argument& one, std::size_t position) {
    if (one.is_value()) {
      if (const value_type& found = type(one); found.is_tensor()) return found.tensor();
    }
    return no_tensor(one, position);
  }
  const tensor_type* optional_tensor(std::size_t i) { return given(i) ? &tensor(i) : nullptr; }

  /// A list that is written out, or a value that is one.
  small_vector<const tensor_type*, 8> tensors(std::size_t i) {
    small_vector<const tensor_type*, 8> found;
    const argument list = (*this)[i];
    if (list.is_value() && type(list).is_tuple()) {
      for (const value_type& item : type(list).elements()) found.push_back(item.is_tensor() ? &item.tensor() : nullptr);
      if (std::find(found.begin(), found.end(), nullptr) != found.end()) give_up();
    } else if (!list.is_list()) {
      mismatch(list, i, "a list of tensors");
    }
    for (const argument& item : list.items()) found.push_back(&tensor(item, i));
    return found;
  }

  sym size(std::size_t i) { return size((*this)[i], i); }
  sym size_or(std::size_t i, const sym& fallback) { return given(i) ? size(i) : fallback; }
  sym size(const argument& one, std::size_t position) {
    if (one.is_integer() || one.is(argument_kind::boolean)) return one.as_integer();
    if (one.is_value()) {
      const value_type& found = type(one);
      if (found.is_scalar() && found.scalar_kind() != scalar_kind::floating) return found.scalar();
      if (found.is_tensor() && found.tensor().rank() == 0) return sym::unknown();
    }
    mismatch(one, position, "an integer");
    return 1;
  }

  /// A lone integer counts as a list of one, and None as an empty list.
  dims sizes(std::size_t i) {
    dims found;
    const argument list = (*this)[i];
    if (list.is_value() && type(list).is_tuple()) {
      for (const value_type& item : type(list).elements())
        found.push_back(item.is_scalar() ? item.scalar() : sym::unknown());
    } else if (!list.is_none()) {
      for (const argument& item : elements_of(list)) found.push_back(size(item, i));
    }
    return found;
  }

  /// Sizes for a new tensor.
  dims extents(std::size_t i) {
    dims found = sizes(i);
    for (const sym& one : found) require(!provably_less(one, 0), "the sizes ", found, " include a negative one");
    return found;
  }

  std::int64_t integer(std::size_t i) { return constant(size(i)); }
  std::int64_t constant(const sym& value) {
    if (value.is_constant()) return value.constant();
    give_up();
    return 0;
  }
  bool flag(std::size_t i) { return given(i) && integer(i) != 0; }
  bool flag(std::string_view name) { return flag(find(name)); }
  std::string_view text(std::string_view name) const {
    const argument one = (*this)[find(name)];
    return one.has_text() ? one.text() : std::string_view();
  }

  /// A dimension counted from either end. As in PyTorch, a tensor of rank 0 accepts 0 and -1.
  std::size_t axis(std::size_t i, std::size_t rank) { return wrap(integer(i), rank); }
  std::size_t wrap(std::int64_t dimension, std::size_t rank) {
    const auto limit = static_cast<std::int64_t>(std::max<std::size_t>(rank, 1));
    if (!require(dimension >= -limit && dimension < limit, "dimension ", dimension, " is out of range for rank ",
                 rank)) {
      return 0;
    }
    return static_cast<std::size_t>(dimension < 0 ? dimension + limit : dimension);
  }
  /// A dimension that must exist.
  std::size_t real_axis(std::size_t i, std::size_t rank) {
    require(rank > 0, "a tensor of rank 0 has no dimension to work on");
    return axis(i, rank);
  }
  axis_list distinct_axes(std::size_t i, std::size_t rank) {
    axis_list found;
    for (const sym& one : sizes(i)) {
      const std::size_t next = wrap(constant(one), rank);
      require(std::find(found.begin(), found.end(), next) == found.end(), "dimension ", next, " is given twice");
      found.push_back(next);
    }
    return found;
  }

  dtype dtype_or(std::size_t i, dtype fallback) {
    const argument one = (*this)[i];
    if (one.is(argument_kind::dtype)) return one.as_dtype();
    if (!is_none(one)) mismatch(one, i, "a dtype");
    return fallback;
  }

  device device_or(std::size_t i, device fallback) {
    const argument one = (*this)[i];
    if (is_none(one)) return fallback;
    auto found = one.is(argument_kind::device) ? one.as_device()
                 : one.has_text()              ? parse_device(one.text())
                                               : std::nullopt;
    if (!found) mismatch(one, i, "a device");
    // An accelerator without an index is the current one.
    if (!found || (found->kind == fallback.kind && found->index < 0)) return fallback;
    return as_on_tensors(*found);
  }

  /// Checks what a symbolic size lets one check: only sizes that provably differ are refused.
  bool require_same(const sym& a, const sym& b, std::string_view what) {
    return require(!provably_different(a, b), what, " differ: ", a, " and ", b);
  }
  bool require_sizes(const dims& found, const dims& wanted, std::string_view what) {
    const auto may_match = [](const sym& a, const sym& b) { return !provably_different(a, b); };
    return require(std::equal(found.begin(), found.end(), wanted.begin(), wanted.end(), may_match), what, " has sizes ",
                   found, ", but needs ", wanted);
  }
  bool require_rank(const tensor_type& tensor, std::size_t least, std::size_t most, std::string_view what) {
    if (least == most)
      return require(tensor.rank() == least, what, " has sizes ", tensor.sizes, ", but needs rank ", least);
    require(tensor.rank() >= least, what, " has sizes ", tensor.sizes, ", but needs a rank of at least ", least);
    return require(tensor.rank() <= most, what, " has sizes ", tensor.sizes, ", but needs a rank of at most ", most);
  }

  /// A size or scalar that depends on data. It keeps what the call had `before`, if that was symbolic.
  sym from_data(const sym* before, interval range) const {
    if (before && !before->is_constant() && !before->is_unknown()) return *before;
    return call_.new_symbol ? call_.new_symbol(range) : sym::unknown();
  }
  /// Of several results, it is the one at `item` that has this size.
  sym size_from_data(std::size_t dimension, std::size_t rank, const sym& most, std::size_t item = 0) const {
    if (most == 0) return 0;
    const value_type* old = call_.previous;
    if (old && item < old->elements().size()) old = &old->elements()[item];
    const bool fits = old && old->is_tensor() && old->tensor().rank() == rank;
    return from_data(fits ? &old->tensor().sizes[dimension] : nullptr, {0, bounds(most).high});
  }

 private:
  [[gnu::cold]] void mismatch(const argument& one, std::size_t position, std::string_view wanted) {
    if (one.is_value() && (type(one).is_unknown() || type(one).kind() == value_kind::opaque)) give_up();
    const auto& parameters = call_.op.parameters;
    const std::size_t named =
        position + (position > 0 && parameters.size() > count() ? parameters.size() - count() : 0);
    refuse("'", named < parameters.size() ? parameters[named].name : "?", "' must be ", wanted);
  }

  [[gnu::cold]] const tensor_type& no_tensor(const argument& one, std::size_t position) {
    static const tensor_type stand_in;
    mismatch(one, position, "a tensor");
    return stand_in;
  }

  shape_call& call_;
  bool ok_ = true;
};

inline constexpr std::size_t any_rank = ~std::size_t{0};

inline dims part_of(const dims& all, std::size_t first, std::size_t last) {
  return {all.begin() + static_cast<std::ptrdiff_t>(first), all.begin() + static_cast<std::ptrdiff_t>(last)};
}
inline void append(dims& to, const dims& more) {
  for (const sym& one : more) to.push_back(one);
}
inline void insert_at(dims& all, std::size_t place, sym value) {
  all.insert(all.begin() + static_cast<std::ptrdiff_t>(place), std::move(value));
}
inline void erase_at(dims& all, std::size_t place) { all.erase(all.begin() + static_cast<std::ptrdiff_t>(place)); }
inline void insert_axis(tensor_type& type, std::size_t place, sym size, sym stride) {
  insert_at(type.sizes, place, std::move(size));
  insert_at(type.strides, place, std::move(stride));
}
inline void erase_axis(tensor_type& type, std::size_t place) {
  erase_at(type.sizes, place);
  erase_at(type.strides, place);
}
inline bool has_axis(const axis_list& axes, std::size_t wanted) {
  return std::find(axes.begin(), axes.end(), wanted) != axes.end();
}

inline dims joined(dims first, const dims& rest) {
  append(first, rest);
  return first;
}

/// As many of `all` as the operator returns, so that `linalg_inv` can share the rule of `linalg_inv_ex`.
inline value_type leading(const reader& in, const shape_call& call, std::vector<value_type> all) {
  if (!in) return {};
  all.resize(call.op.results.size());
  return all.size() == 1 ? std::move(all[0]) : value_type::of_tuple(std::move(all));
}

/// Runs `rule` on other arguments, and passes its refusal on.
inline value_type run_on(shape_call& call, shape_rule rule, argument_span arguments) {
  shape_call inner{call.op, arguments, call.type_of};
  inner.defaults = call.defaults;
  inner.on_assumption = call.on_assumption;
  value_type result = rule(inner);
  return inner.problem.empty() ? std::move(result) : call.refuse(inner.problem);
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {
/// What rules are built from. It is not part of the public interface.
namespace impl = detail::inferring;
}  // namespace hoplite::rules
