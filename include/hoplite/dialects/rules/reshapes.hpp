// Shape rules that regroup a tensor's elements, and say whether a view can do that.
#pragma once

#include <hoplite/dialects/rules/detail/strides.hpp>

namespace hoplite::detail::inferring {

/// Fills in the size given as -1, and checks the number of elements.
inline bool complete_sizes(reader& in, dims& sizes, const sym& count) {
  sym* open = nullptr;
  sym known = 1;
  bool fits = true;
  for (sym& size : sizes) {
    if (size == -1 && !open) {
      open = &size;
    } else {
      fits = fits && !provably_less(size, 0);
      known *= size;
    }
  }
  fits = fits && (open ? known != 0 && !provably_different(mod(count, known), 0) : !provably_different(count, known));
  if (in.require(fits, "the sizes ", sizes, " don't fit ", count, " elements") && open) *open = floor_div(count, known);
  return static_cast<bool>(in);
}

/// Finds strides for `sizes` over the elements of `self`, in order.
/// Each run of dimensions that lie end to end in memory must be matched by a run of the new ones.
class regrouping {
 public:
  /// With `must_be_view`, the program's author vouches for a view, which may leave only one way to match the runs.
  regrouping(const tensor_type& self, const dims& sizes, bool must_be_view)
      : self_(self), sizes_(sizes), must_be_view_(must_be_view), unplaced_(sizes.size()) {}

  truth find(dims& strides) {
    strides.assign(sizes_.size(), 1);
    const sym* step = nullptr;
    sym count = 1;
    for (std::size_t i = self_.rank(); i-- > 0;) {
      if (self_.sizes[i] == 1) continue;
      certain_ = certain_ && provably_less(1, self_.sizes[i]);
      if (step && !same_step(self_.strides[i], count * *step, self_.sizes)) {
        certain_ = certain_ && provably_different(self_.strides[i], count * *step);
        const std::optional<std::size_t> first = start_of_run(count);
        if (!first) return certain_ && has_elements() ? truth::no : truth::maybe;
        place(*first, *step, strides);
        step = nullptr;
        count = 1;
      }
      if (!step) step = &self_.strides[i];
      count *= self_.sizes[i];
    }
    place(0, step ? *step : 1, strides);
    // A last dimension of size 1 is a run of its own, which hands its stride to those that end the view.
    if (self_.rank() > 0 && self_.sizes.back() == 1) {
      for (std::size_t i = sizes_.size(); i > 0 && sizes_[i - 1] == 1; --i) strides[i - 1] = self_.strides.back();
    }
    return truth::yes;
  }

 private:
  bool has_elements() const { return provably_less(0, element_count(self_)); }

  /// The first of the unplaced dimensions that together hold `count` elements.
  std::optional<std::size_t> start_of_run(const sym& count) {
    std::size_t candidates = 0;
    std::size_t candidate = 0;
    sym product = 1;
    for (std::size_t i = unplaced_; i-- > 0;) {
      if (sizes_[i] == 1) continue;
      product *= sizes_[i];
      if (provably_equal(product, count)) {
        while (i > 0 && sizes_[i - 1] == 1) --i;
        return i;
      }
      if (provably_different(product, count)) continue;
      ++candidates;
      candidate = i;
    }
    if (candidates == 1 && must_be_view_ && certain_) return candidate;
    certain_ = certain_ && candidates == 0;
    return std::nullopt;
  }

  void place(std::size_t first, sym step, dims& strides) {
    for (; unplaced_ > first; --unplaced_) {
      strides[unplaced_ - 1] = step;
      if (unplaced_ > first + 1) step *= sizes_[unplaced_ - 1];
    }
  }

  const tensor_type& self_;
  const dims& sizes_;
  bool must_be_view_;
  std::size_t unplaced_;
  bool certain_ = true;  ///< Every break between runs so far is there for all values of the symbols.
};

inline value_type reshaped(reader& in, shape_call& call, const tensor_type& self, dims sizes, bool must_be_view) {
  if (!in || !complete_sizes(in, sizes, element_count(self))) return {};
  tensor_type result{self.dtype, self.device, std::move(sizes), {}, self.offset};
  call.is_view = truth::yes;
  // For the same sizes too the kernel works out the strides anew, which shows in those of dimensions of size 1.
  if (same_sizes(self, result) && (!is_static(self) || is_empty(self))) return self;
  if (is_empty(self)) {
    result.strides = contiguous_strides(result.sizes);
    return result;
  }
  const truth viewable = regrouping(self, result.sizes, must_be_view).find(result.strides);
  if (viewable == truth::yes) return result;
  if (!must_be_view) {
    call.is_view = viewable;
    if (viewable == truth::maybe) in.assume("that it is a copy, though some sizes may make it a view");
    return fresh(self, std::move(result.sizes));
  }
  if (viewable == truth::no) return in.refuse("no view of ", self, " has the sizes ", result.sizes, "; use reshape");
  result.strides.assign(result.rank(), sym::unknown());
  return result;
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

inline value_type view(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  return impl::reshaped(in, call, self, in.sizes(1), true);
}

inline value_type view_as(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  return impl::reshaped(in, call, self, in.tensor(1).sizes, true);
}

/// Where symbols leave it open whether the result is a view, the type is the copy's and `is_view` is maybe.
inline value_type reshape(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  return impl::reshaped(in, call, self, in.sizes(1), false);
}

inline value_type reshape_as(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  return impl::reshaped(in, call, self, in.tensor(1).sizes, false);
}

/// (self, size, stride)
inline value_type reshape_alias(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  tensor_type result{self.dtype, self.device, in.extents(1), in.sizes(2), self.offset};
  if (!in.require(result.rank() == result.strides.size(), "sizes and strides differ in length")) return {};
  call.is_view = truth::yes;
  return result;
}

/// (self, start_dim, end_dim), or (self) for `ravel`, which copies whatever is not contiguous.
inline value_type flatten(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  if (in && in.count() == 1 && !is_contiguous(self)) {
    call.is_view = is_static(self) ? truth::no : truth::maybe;
    return impl::fresh(self, {element_count(self)});
  }
  const std::size_t first = in.given(1) ? in.axis(1, self.rank()) : 0;
  const std::size_t last = in.wrap(in.given(2) ? in.integer(2) : -1, self.rank());
  if (!in.require(first <= last, "dimension ", first, " comes after ", last)) return {};
  if (first == last && self.rank() > 0) {
    call.is_view = truth::yes;
    return self;
  }
  const std::size_t end = std::min(last + 1, self.rank());
  dims sizes = impl::part_of(self.sizes, 0, first);
  sizes.push_back(element_count(impl::part_of(self.sizes, first, end)));
  impl::append(sizes, impl::part_of(self.sizes, end, self.rank()));
  return impl::reshaped(in, call, self, std::move(sizes), false);
}

/// (self, dim, sizes)
inline value_type unflatten(shape_call& call) {
  impl::reader in(call);
  tensor_type result = in.tensor(0);
  const std::size_t axis = in.real_axis(1, result.rank());
  dims sizes = in.sizes(2);
  if (!in.require(!sizes.empty(), "the sizes are empty") || !impl::complete_sizes(in, sizes, result.sizes[axis]))
    return {};
  sym step = result.strides[axis];
  impl::erase_axis(result, axis);
  for (std::size_t i = sizes.size(); i-- > 0; step *= sizes[i]) impl::insert_axis(result, axis, sizes[i], step);
  call.is_view = truth::yes;
  return result;
}

}  // namespace hoplite::rules
