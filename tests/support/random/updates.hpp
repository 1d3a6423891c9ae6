// The statements of a random program that compute, write or make a new version of a buffer.
#pragma once

#include "support/random/values.hpp"

namespace hoplite_test::generating {

class update_writer : public value_pool {
 public:
  using value_pool::value_pool;

 protected:
  /// A builtin whose first operand is the one that its in-place twin writes.
  struct builtin {
    std::string name;
    std::string overload;
    operands given;

    std::string pure() const { return "aten::" + name + overload; }
    std::string in_place() const { return "aten::" + name + "_" + overload; }
  };

  /// Often a row of the very tensor that is written.
  known like_row(const known& self) {
    const known row = view(self, "aten::select.int", {0, 0});
    return dice_.one_in(3) ? row : like(row);
  }

  builtin some_builtin(const known& self) {
    switch (dice_.below(rank(self) == 0 || size(self, 0) < 2 ? 10 : 14)) {
      case 0: return {"neg", "", {self}};
      case 1: return {"mul", ".Tensor", {self, dice_.between(2, 3)}};
      case 2: return {"fill", ".Scalar", {self, dice_.between(0, 3)}};
      case 3:
      case 4: return {"copy", "", {self, like(self)}};
      case 5: return {dice_.one_in(3) ? "lt" : "mul", ".Tensor", {self, like(self)}};
      case 6: return {"add", ".Tensor", {self, rank(self) > 0 ? like_row(self) : self}};
      case 7:
      case 8: return {"add", ".Tensor", {self, like(self)}};
      case 9: return {"copy", "", {self, rank(self) > 0 ? like_row(self) : like(self)}};
      case 10: return {"cumsum", "", {self, some_dim(self)}};
      default: return {"index_put", "", {self, list(indices()), like_row(self), dice_.one_in(3)}};
    }
  }

  /// A pure operator with an `out` twin, and operands that give a result of the model's sizes.
  builtin some_producer(const known& model) {
    if (rank(model) == 2 && dice_.one_in(3)) {
      const known rows = like(model);
      return {"mm", "", {rows, fresh("aten::mm", {view(rows, "aten::t", {}), like(model)})}};
    }
    if (rank(model) > 0 && dice_.one_in(3)) return {"cumsum", "", {like(model), 0}};
    if (dice_.one_in(3)) return {"neg", "", {like(model)}};
    return {"add", ".Tensor", {like(model), like(model)}};
  }

  void compute() {
    const known x = any();
    switch (dice_.below(10)) {
      case 0:
      case 1: version(x, call("aten::clone", {x})); break;
      case 2: version(x, call("aten::clone", {x, keyword("memory_format", named("torch.contiguous_format"))})); break;
      case 3: fresh(dice_.one_in(2) ? "aten::zeros_like" : "aten::empty_like", {x}); break;
      case 4: fresh("aten::ones", {list(dice_.between(2, 4), 4)}); break;
      case 5: fresh("aten::flip", {x, list(some_dim(x))}); break;
      case 6: fresh("aten::sum.dim_IntList", {x, list(some_dim(x))}); break;
      case 7: fresh("aten::_to_copy", {x, keyword("dtype", dice_.one_in(2) ? dtype::f16 : dtype::f32)}); break;
      default: {
        const builtin op = some_producer(x);
        fresh(op.pure(), op.given);
      }
    }
  }

  void effect(bool with_token) {
    const known x = any();
    if (dice_.one_in(4)) {
      fresh("aten::rand_like", {x});
    } else if (dice_.one_in(4)) {
      const known reduced = version(x, call("_c10d_functional::all_reduce", {x, "sum", "0"}));
      add(call("_c10d_functional::wait_tensor", {reduced}), reduced.root, x.original);
    } else if (with_token && dice_.one_in(4)) {
      const op_id reduce = program_ops().at("_c10d_functional::all_reduce");
      if (!token_) token_ = call("prims::_make_token", {});
      const node_id both = call("higher_order::with_effects", {token_, reduce, list(x, "sum", "0")});
      token_ = b_.item(both, 0);
      version(x, b_.item(both, 1));
    } else if (with_token) {
      const op_id record = program_ops().at("serve::record_metric");
      if (!token_) token_ = call("prims::_make_token", {});
      token_ = b_.item(call("higher_order::with_effects", {token_, record, b_.arguments_for(record, x.node, "x")}), 0);
    } else {
      call("serve::record_metric", {x, "x"});
    }
  }

  void write_in_place() {
    const known self = target();
    const std::size_t kind = dice_.below(22);
    if (kind < 10) {
      const builtin op = some_builtin(self);
      add(call(op.in_place(), op.given), self.root, self.original);
    } else if (kind < 12) {
      builtin op = some_producer(self);
      op.given.push_back(keyword("out", self));
      add(call("aten::" + op.name + ".out", op.given), self.root, self.original);
    } else if (kind == 12) {
      const known other = target();
      call(dice_.one_in(2) ? "aten::_foreach_add_.List" : "aten::_foreach_copy_",
           {list(self, other), operands{like(self), like(other)}});
    } else if (kind == 13) {
      restride_or_randomize(self);
    } else if (kind == 14) {
      dice_.one_in(2) ? launch_kernel(self, true) : normalize(self, true);
    } else if (kind == 15) {
      write_rarely(self);
    } else {
      const auto pass = [](const known& written) { return operand(written); };
      const custom op = some_custom(self, pass);
      const node_id result = b_.apply(op.id, op.given);
      if (b_.type(result).is_tensor()) add(result);
    }
  }

  /// The old name of a restrided tensor keeps its old type, so nothing may use it again.
  void restride_or_randomize(const known& self) {
    if (dice_.one_in(2)) {
      call("aten::uniform_", {self});
      return;
    }
    const node_id alias = call(dice_.one_in(2) ? "aten::alias" : "aten::neg", {self});
    const node_id turned = dice_.one_in(2) ? call("aten::t_", {alias}) : call("aten::unsqueeze_", {alias, 0});
    floating_.push_back(add(turned).root);
  }

  void write_rarely(const known& self) {
    switch (dice_.below(5)) {
      case 0: call("demo::unknown", {self}); break;
      case 1: call("demo::noisy_", {self}); break;
      case 2: add(call("_c10d_functional::all_reduce_", {self, "sum", "0"}), self.root, self.original); break;
      default: add(call("demo::fill_out", {like(self), keyword("out", self)}), self.root, self.original);
    }
  }

  void launch_kernel(const known& out, bool in_place) {
    const known other = like(out);
    // A kernel's number settles what it writes. Of the last, that isn't known.
    const std::size_t kernel = dice_.below(4);
    const operand written = kernel == 0 ? list("other", "out") : list("out");
    operands given{keyword("kernel_idx", kernel), keyword("constant_args_idx", 0), keyword("grid", list(list(1, 1, 1))),
                   keyword("tma_descriptor_metadata", dict()),
                   keyword("kwargs", dict("other", other, "out", out, "n", 4))};
    if (kernel < 3) given.push_back(keyword("writes", written));
    if (in_place) {
      call("higher_order::triton_kernel_wrapper_mutation", given);
    } else {
      given.push_back(keyword("tensors_to_clone", written));
      version(out, b_.item(call("higher_order::triton_kernel_wrapper_functional", given), "out"));
    }
  }

  /// Batch normalization returns fresh results and writes two statistics as well.
  void normalize(const known& some, bool in_place) {
    known mean = some;
    while (rank(mean) > 1) mean = view(mean, "aten::select.int", {0, 0});
    const known variance = like(mean);
    const known batch = like(view(mean, "aten::expand", {list(2, -1)}));
    const char* op = !in_place         ? "aten::_native_batch_norm_legit_functional"
                     : dice_.one_in(2) ? "aten::_native_batch_norm_legit"
                                       : "aten::native_batch_norm";
    const node_id all = call(op, {batch, nullptr, nullptr, mean, variance, !in_place || !dice_.one_in(4), 0.1, 1e-5});
    add(b_.item(all, 0));
    if (in_place) return;
    version(mean, b_.item(all, 3));
    if (!dice_.one_in(4)) version(variance, b_.item(all, 4));
  }

  struct custom {
    op_id id;
    operands given;
  };

  /// `pass` spells each written tensor.
  template <class Pass>
  custom some_custom(const known& self, Pass&& pass) {
    const auto op = [](std::string_view name) { return program_ops().at(name); };
    const auto maybe = [&] { return dice_.one_in(3) ? operand() : pass(target()); };
    switch (dice_.below(8)) {
      case 0: return {op("demo::add_one_"), {pass(self)}};
      case 1: return {op("demo::sin_out"), {like(self), pass(self)}};
      case 2:
      case 3: return {op("demo::reverse_out"), {like(self), pass(self)}};
      case 4: return {op("demo::swap_scale_"), {pass(self), pass(like(self))}};
      case 5: return {op("demo::bump_all_"), {operands{pass(self), pass(target())}}};
      case 6: return {op("demo::bump_some_"), {maybe(), operands{pass(self), maybe()}, any()}};
      default: return {op("demo::accumulate_"), {pass(self), like(self)}};
    }
  }

  /// What functionalization makes of a write through views: compute, then scatter back level by level.
  known updated(const known& base) {
    if (dice_.one_in(2)) {
      const builtin op = some_builtin(base);
      const known result = version(base, call(op.pure(), op.given));
      return dice_.one_in(4) ? version(base, call("aten::copy", {base, result})) : result;
    }
    if (rank(base) == 2 && dice_.one_in(6)) {
      const known turned = updated(view(base, "aten::t", {}));
      return add(call("aten::t", {turned}), turned.root, base.original);
    }
    window place = some_window(base);
    const known part = through(base, place);
    place.place.insert(place.place.begin(), {base, dice_.one_in(3) ? like(part) : updated(part)});
    return version(base, call(place.scatter, place.place));
  }

  void make_version() {
    const known old = target();
    const known base = dice_.one_in(3) ? old : latest(dice_.one_in(2) ? old : any());
    const std::size_t kind = dice_.below(13);
    if (kind < 7) {
      updated(base);
    } else if (kind == 7) {
      const known other = target();
      const node_id sums = call("aten::_foreach_add.List", {list(base, other), operands{like(base), like(other)}});
      version(base, b_.item(sums, 0));
      if (!dice_.one_in(4)) version(other, b_.item(sums, 1));
    } else if (kind == 8) {
      wrap_v1(base);
    } else if (kind == 9) {
      dice_.one_in(2) ? launch_kernel(base, false) : normalize(base, false);
    } else {
      wrap_v2(base);
    }
  }

  /// The view as a part of a base: of its root where its place is known, or else of itself.
  operand encoded(const known& written, std::vector<known>& bases) {
    const tensor_type& part = type(written);
    const std::vector<known> roots = all_that([&](const known& each) { return each.node == written.root; });
    const bool placed = !roots.empty() && is_static(part) && is_static(type(roots[0])) && !is_empty(part) &&
                        type(roots[0]).dtype == part.dtype && !dice_.one_in(5) &&
                        std::count(floating_.begin(), floating_.end(), written.root) == 0;
    const known base = placed ? roots[0] : written;
    const auto at = std::find_if(bases.begin(), bases.end(), [&](const known& each) { return each.node == base.node; });
    const auto position = static_cast<std::size_t>(at - bases.begin());
    if (at == bases.end()) bases.push_back(base);
    if (base.node == written.node) return whole_base(position);
    numbers sizes;
    numbers strides;
    for (std::size_t d = 0; d < part.rank(); ++d) {
      sizes.push_back(part.sizes[d].constant());
      strides.push_back(part.strides[d].constant());
    }
    return strided_in_base(position, sizes, strides, part.offset.constant());
  }

  void wrap_v2(const known& self) {
    std::vector<known> bases;
    custom op = some_custom(self, [&](const known& written) { return encoded(written, bases); });
    if (op.id == program_ops().at("demo::reverse_out") && dice_.one_in(4)) {
      op.given[0] = encoded(self, bases);
    } else if (op.id == program_ops().at("demo::add_one_") && rank(bases[0]) > 0 && dice_.one_in(2)) {
      op.given[0] = slice_of_base(0, 0, dice_.between(0, size(bases[0], 0) - 1), size(bases[0], 0));
    }
    const node_id all = call("higher_order::auto_functionalized_v2", {op.id, op.given, bases});
    if (!program_ops()[op.id].results.empty()) add(b_.item(all, 0));
    for (std::size_t i = 0; i < bases.size(); ++i) {
      if (!dice_.one_in(8)) version(bases[i], b_.item(all, i + 1));
    }
  }

  void wrap_v1(const known& self) {
    std::vector<known> written;
    const custom op = some_custom(self, [&](const known& each) { return operand(written.emplace_back(each)); });
    const node_id all = call("higher_order::auto_functionalized", {op.id, op.given});
    std::size_t next = 0;
    const auto take = [&](node_id item) {
      if (b_.type(item).is_tensor() && next < written.size()) version(written[next++], item);
    };
    if (!program_ops()[op.id].results.empty()) add(b_.item(all, 0));
    for (std::size_t i = 1; i < b_.type(all).elements().size(); ++i) {
      const node_id item = b_.item(all, i);
      take(item);
      for (std::size_t k = 0; k < b_.type(item).elements().size(); ++k) take(b_.item(item, k));
    }
  }

  node_id token_;
};

}  // namespace hoplite_test::generating
