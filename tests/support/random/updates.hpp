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
    switch (dice_.below(rank(self) == 0 || size(self, 0) < 2 ? 9 : 13)) {
      case 0: return {"neg", "", {self}};
      case 1: return {"mul", ".Tensor", {self, dice_.between(2, 3)}};
      case 2: return {"fill", ".Scalar", {self, dice_.between(0, 3)}};
      case 3:
      case 4: return {"copy", "", {self, like(self)}};
      case 5: return {dice_.one_in(3) ? "lt" : "mul", ".Tensor", {self, like(self)}};
      case 6: return {"add", ".Tensor", {self, rank(self) > 0 ? like_row(self) : self}};
      case 7:
      case 8: return {"add", ".Tensor", {self, like(self)}};
      case 9: return {"cumsum", "", {self, some_dim(self)}};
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
    const std::size_t kind = dice_.below(20);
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
    const std::size_t kind = dice_.below(12);
    if (kind < 7) {
      updated(base);
    } else if (kind == 7) {
      const known other = target();
      const node_id sums = call("aten::_foreach_add.List", {list(base, other), operands{like(base), like(other)}});
      version(base, b_.item(sums, 0));
      if (!dice_.one_in(4)) version(other, b_.item(sums, 1));
    } else if (kind == 8) {
      wrap_v1(base);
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
