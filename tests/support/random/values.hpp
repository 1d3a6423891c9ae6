// The values of one body of a random program, and ways to find or make one that fits.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <vector>

#include <hoplite/ir/builder.hpp>
#include <hoplite/shape/layout.hpp>

#include "support/random/dice.hpp"
#include "support/random_programs.hpp"

namespace hoplite_test::generating {

using namespace hoplite;
using numbers = std::vector<std::int64_t>;
/// Calls take their operands in braces, which fixes the order in which the dice are thrown.
using operands = std::vector<operand>;

struct known {
  node_id node;
  /// The input or fresh tensor that it views.
  node_id root;
  /// The value of which it is a later version, or itself.
  node_id original;

  operator operand() const { return node; }
};

/// A view with a scatter: "select" and (0, 1) stand for `select(x, 0, 1)` and `select_scatter(x, y, 0, 1)`.
struct window {
  std::string view;
  std::string scatter;
  operands place;
};

/// Any step may throw `hoplite::error` when the builder refuses it. What was built until then stays as dead code.
class value_pool {
 public:
  value_pool(builder body, dice& thrown) : b_(std::move(body)), dice_(thrown) {}

 protected:
  const tensor_type& type(const known& value) const { return b_.type(value.node).tensor(); }
  std::int64_t rank(const known& value) const { return static_cast<std::int64_t>(type(value).rank()); }
  /// The least that a symbolic size can be.
  std::int64_t size(const known& value, std::int64_t dim) const {
    return std::max<std::int64_t>(bounds(type(value).sizes[static_cast<std::size_t>(dim)]).low, 0);
  }
  std::int64_t some_dim(const known& value) { return dice_.between(0, rank(value) - 1); }

  node_id call(std::string_view op, const operands& given) { return b_.apply(program_ops().at(op), given); }
  known add(node_id node, node_id root = {}, node_id original = {}) {
    return values_.emplace_back(known{node, root ? root : node, original ? original : node});
  }
  known fresh(std::string_view op, const operands& given) { return add(call(op, given)); }
  known version(const known& old, node_id node) { return add(node, {}, old.original); }
  known view(const known& base, std::string_view op, operands given) {
    given.insert(given.begin(), base);
    return add(call(op, given), base.root);
  }

  /// Recent values come up more often.
  known any() {
    const std::size_t reach = dice_.one_in(2) ? std::min<std::size_t>(values_.size(), 3) : values_.size();
    return values_[values_.size() - 1 - dice_.below(reach)];
  }

  known latest(const known& value) const {
    return *std::find_if(values_.rbegin(), values_.rend(),
                         [&](const known& each) { return each.original == value.original; });
  }

  /// PyTorch refuses most writes to a tensor that overlaps itself, so they are rare.
  known target() {
    for (int attempt = 0; attempt < 8; ++attempt) {
      const known value = dice_.one_in(2) ? viewed(any()) : any();
      if (self_overlaps(type(value)) == truth::no || dice_.one_in(40)) return value;
    }
    return fresh("aten::sin", {any()});
  }

  template <class Fits>
  std::vector<known> all_that(Fits fits) const {
    std::vector<known> found;
    std::copy_if(values_.begin(), values_.end(), std::back_inserter(found), fits);
    return found;
  }

  /// A value with the model's sizes: an old one, a slice of a larger one, or a new one.
  known like(const known& model) {
    const tensor_type& wanted = type(model);
    const std::vector<known> equal = all_that([&](const known& each) {
      return same_sizes(type(each), wanted) && (each.node != model.node || dice_.one_in(4)) &&
             (type(each).dtype == wanted.dtype || dice_.one_in(3));
    });
    if (!equal.empty() && !dice_.one_in(3)) return dice_.among(equal);
    const std::vector<known> larger = all_that([&](const known& each) {
      bool holds = is_static(wanted) && is_static(type(each)) && rank(each) >= rank(model) && each.node != model.node;
      for (std::int64_t d = 1; holds && d <= rank(each); ++d) {
        holds = size(each, rank(each) - d) >= (d <= rank(model) ? size(model, rank(model) - d) : 1);
      }
      return holds;
    });
    if (larger.empty() || dice_.one_in(5)) {
      return dice_.one_in(2) ? fresh("aten::neg", {model}) : fresh("aten::full_like", {model, dice_.between(0, 3)});
    }
    known part = dice_.among(larger);
    while (rank(part) > rank(model)) part = view(part, "aten::select.int", {0, dice_.between(0, size(part, 0) - 1)});
    for (std::int64_t d = 0; d < rank(model); ++d) {
      if (size(part, d) == size(model, d)) continue;
      const std::int64_t start = dice_.between(0, size(part, d) - size(model, d));
      part = view(part, "aten::slice.Tensor", {d, start, start + size(model, d)});
    }
    return part;
  }

  /// A value that may stand for the model as a loop's carry or a branch's result.
  known same_layout_as(const known& model) {
    const auto fits = [&](const known& each) {
      return type(each).dtype == type(model).dtype && same_strides(type(each), type(model));
    };
    if (fits(latest(model)) && !dice_.one_in(3)) return latest(model);
    if (dice_.one_in(4) && self_overlaps(type(model)) == truth::no) return fresh("aten::copy", {model, like(model)});
    return dice_.among(all_that(fits));
  }

  /// A rank-1 tensor of valid indices.
  node_id indices() {
    return index_ && dice_.one_in(2) ? index_
                                     : call("aten::full", {list(1), dice_.between(0, 1), keyword("dtype", dtype::i64)});
  }

  window some_window(const known& base) {
    const std::size_t kind = dice_.below(12);
    if (rank(base) == 0 || kind == 0) return strided_window(base);
    if (kind == 1 && rank(base) >= 2) return {"aten::diagonal", "aten::diagonal_scatter", {dice_.between(-1, 1), 0, 1}};
    const std::int64_t dim = some_dim(base);
    const std::int64_t length = size(base, dim);
    if (kind == 2 && length >= 2 && index_) {
      const value_type bounded =
          value_type::of_scalar(sym::symbol(detail::concat("u", 1000 + dice_.below(1000000)), {0, 1}));
      const node_id row =
          b_.call_as(bounded, "aten::_local_scalar_dense", call("aten::neg", {call("aten::neg", {index_})}));
      if (dice_.one_in(2)) return {"aten::select.int", "aten::select_scatter", {dim, row}};
      return {"aten::slice.Tensor", "aten::slice_scatter", {dim, row, call("python::add", {row, 1})}};
    }
    if (kind < 6 && length > 0) {
      return {
          "aten::select.int", "aten::select_scatter", {dim, dice_.between(dice_.one_in(4) ? -length : 0, length - 1)}};
    }
    const std::int64_t start = dice_.between(0, length - 1);
    const std::int64_t end =
        dice_.one_in(3) ? interval::highest : dice_.between(start + (dice_.one_in(30) ? 0 : 1), length);
    return {"aten::slice.Tensor", "aten::slice_scatter", {dim, start, end, dice_.one_in(4) ? 2 : 1}};
  }

  /// Anywhere in the root, not just in `base`. Near the start of `base` if its place in memory is the caller's.
  window strided_window(const known& base) {
    const tensor_type& root = b_.type(base.root).tensor();
    if (!is_static(root) || !is_static(type(base)) || root.dtype != type(base).dtype || is_empty(root) ||
        is_empty(type(base))) {
      fail("no room for as_strided");
    }
    const bool relative = dice_.one_in(3) || std::count(floating_.begin(), floating_.end(), base.root) > 0;
    const tensor_type& room = relative ? type(base) : root;
    const std::int64_t extent = storage_extent(room).constant();
    const std::int64_t start = relative ? 0 : dice_.between(0, extent / 2);
    numbers sizes;
    numbers strides;
    for (std::int64_t left = extent - 1 - start, step = dice_.between(1, 2); sizes.size() < 2 && left >= step;) {
      sizes.insert(sizes.begin(), std::min(dice_.between(2, 3), left / step + 1));
      strides.insert(strides.begin(), step);
      left -= (sizes[0] - 1) * step;
      step = dice_.one_in(3) ? extent : step * sizes[0] + dice_.between(dice_.one_in(10) ? -1 : 0, 1);
    }
    return {"aten::as_strided",
            "aten::as_strided_scatter",
            {sizes, strides, relative ? operand() : operand(root.offset.constant() + start)}};
  }

  known viewed(const known& base) {
    const known result = dice_.one_in(2) ? through(base, some_window(base)) : rearranged(base);
    return dice_.one_in(4) ? viewed(result) : result;
  }

  known through(const known& base, const window& place) { return view(base, place.view, place.place); }

  known rearranged(const known& base) {
    if (rank(base) == 0) return view(base, "aten::unsqueeze", {0});
    const std::int64_t dim = some_dim(base);
    switch (dice_.below(13)) {
      case 0:
        return view(base, dice_.one_in(8) ? "aten::_neg_view" : dice_.one_in(2) ? "aten::alias" : "aten::detach", {});
      case 1: return rank(base) < 3 ? view(base, "aten::unsqueeze", {dim}) : view(base, "aten::squeeze.dim", {dim});
      case 2: return view(base, is_contiguous(type(base)) ? "aten::view" : "aten::reshape", {list(-1)});
      case 3: return view(base, "aten::reshape", {dice_.one_in(2) ? list(2, -1) : list(-1)});
      case 4: return dice_.one_in(3) ? view(base, "aten::to.dtype", {dtype::f32}) : view(base, "aten::contiguous", {});
      case 5: {
        if (rank(base) > 2) return base;
        numbers sizes(type(base).rank() + 1, -1);
        sizes[0] = 2;
        return view(base, "aten::expand", {sizes});
      }
      case 6:
        return view(base, "aten::view.dtype", {dice_.among<dtype>({dtype::i32, dtype::f16, dtype::f32, dtype::f64})});
      case 7:
      case 8: {
        const node_id parts = dice_.one_in(2) ? call("aten::split.Tensor", {base, dice_.between(1, 2), dim})
                                              : call("aten::unbind.int", {base, dim});
        const std::size_t count = b_.type(parts).elements().size();
        if (count == 0) return base;
        add(b_.item(parts, dice_.below(count)), base.root);
        return add(b_.item(parts, dice_.below(count)), base.root);
      }
      case 9: return rank(base) < 3 ? view(base, "aten::unfold", {dim, 2, dice_.between(1, 2)}) : base;
      case 10: return rank(base) == 3 ? view(base, "aten::permute", {list(2, 0, 1)}) : view(base, "aten::t", {});
      default: return view(base, "aten::transpose.int", {dim, some_dim(base)});
    }
  }

  builder b_;
  dice& dice_;
  std::vector<known> values_;
  node_id index_;                  ///< an input `i64[1]` that holds 0 or 1
  std::vector<node_id> floating_;  ///< the roots whose offset may change from run to run
};

}  // namespace hoplite_test::generating
