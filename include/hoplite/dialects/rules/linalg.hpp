// Shape rules for factorizations and solvers. As LAPACK has them, matrices are column-major and pivots are int32.
#pragma once

#include <hoplite/dialects/rules/detail/broadcast.hpp>

namespace hoplite::detail::inferring {

/// A batch of matrices, read from one argument.
struct matrices {
  const tensor_type& type;
  dims batch{};
  sym rows = 1;
  sym columns = 1;

  matrices(reader& in, std::size_t position) : type(in.tensor(position)) {
    if (!in.require_rank(type, 2, any_rank, "a batch of matrices")) return;
    batch = part_of(type.sizes, 0, type.rank() - 2);
    rows = type.sizes[type.rank() - 2];
    columns = type.sizes.back();
  }

  sym diagonal() const { return min(rows, columns); }
  /// One contiguous block with these sizes for each matrix.
  tensor_type each(const dims& sizes, dtype element) const {
    return contiguous(element, joined(batch, sizes), type.device);
  }
  tensor_type each(const dims& sizes) const { return each(sizes, type.dtype); }
  tensor_type pivots() const { return each({diagonal()}, dtype::i32); }
  tensor_type status() const { return each({}, dtype::i32); }
  /// What stands for a result that the call doesn't ask for.
  tensor_type unasked() const { return fresh(type, {0}); }
};

inline tensor_type column_major(tensor_type type) {
  if (type.rank() < 2) return type;
  axis_list order = row_major_order(type.rank());
  std::swap(order[0], order[1]);
  type.strides = strides_in_order(type.sizes, order);
  return type;
}

inline tensor_type factored(const matrices& a) { return column_major(a.each({a.rows, a.columns})); }

inline matrices square(reader& in, std::size_t position) {
  matrices a(in, position);
  in.require_same(a.rows, a.columns, "the numbers of rows and columns");
  return a;
}

/// The X of `A X = B`, still row-major. The batches broadcast.
inline tensor_type solution(reader& in, const matrices& a, matrices b) {
  broadcast(in, b.batch, a.batch);
  return b.each({b.rows, b.columns});
}

/// Whether B holds one vector for each matrix, and not matrices.
inline bool holds_vectors(reader& in, const matrices& a, const tensor_type& b) {
  if (b.rank() == 1 || b.rank() + 1 != a.type.rank()) return b.rank() == 1;
  bool certain = true;
  for (std::size_t i = 0; i < b.rank(); ++i) {
    if (provably_different(b.sizes[i], a.type.sizes[i])) return false;
    certain = certain && provably_equal(b.sizes[i], a.type.sizes[i]);
  }
  if (!certain) in.give_up();
  return true;
}

inline bool flag_or_true(reader& in, std::string_view name) { return in.find(name) == reader::absent || in.flag(name); }

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

/// Returns the inverse or the Cholesky factor, and a status.
inline value_type inverse(shape_call& call) {
  impl::reader in(call);
  const impl::matrices a = is_empty(in.tensor(0)) ? impl::matrices(in, 0) : impl::square(in, 0);
  return impl::leading(in, call, {impl::factored(a), a.status()});
}

/// Returns the factors in one matrix, the pivots and a status.
inline value_type lu_factor(shape_call& call) {
  impl::reader in(call);
  const impl::matrices a(in, 0);
  return impl::leading(in, call, {impl::factored(a), a.pivots(), a.status()});
}

/// Returns P, L and U, which are row-major.
inline value_type lu(shape_call& call) {
  impl::reader in(call);
  const impl::matrices a(in, 0);
  const bool permutes = impl::flag_or_true(in, "pivot") && impl::flag_or_true(in, "unpack_pivots");
  const bool unpacks = impl::flag_or_true(in, "unpack_data");
  return impl::leading(
      in, call,
      {permutes ? a.each({a.rows, a.rows}) : a.unasked(), unpacks ? a.each({a.rows, a.diagonal()}) : a.unasked(),
       unpacks ? a.each({a.diagonal(), a.columns}) : a.unasked()});
}

inline value_type determinant(shape_call& call) {
  impl::reader in(call);
  const impl::matrices a = impl::square(in, 0);
  return impl::leading(in, call, {a.each({}), impl::factored(a), a.pivots()});
}

inline value_type log_determinant(shape_call& call) {
  impl::reader in(call);
  const impl::matrices a = impl::square(in, 0);
  return impl::leading(in, call, {a.each({}), a.each({}, to_real(a.type.dtype)), impl::factored(a), a.pivots()});
}

inline value_type eig(shape_call& call) {
  impl::reader in(call);
  const impl::matrices a = impl::square(in, 0);
  const dtype element = to_complex(a.type.dtype);
  return impl::leading(in, call, {a.each({a.rows}, element), impl::with_dtype(impl::factored(a), element)});
}

inline value_type eigh(shape_call& call) {
  impl::reader in(call);
  const impl::matrices a = impl::square(in, 0);
  return impl::leading(
      in, call,
      {a.each({a.rows}, to_real(a.type.dtype)), impl::flag_or_true(in, "compute_v") ? impl::factored(a) : a.unasked()});
}

/// Returns U, S and Vh, or S alone. The layout of Vh depends on the solver that an accelerator uses.
inline value_type svd(shape_call& call) {
  impl::reader in(call);
  const impl::matrices a(in, 0);
  const tensor_type values = a.each({a.diagonal()}, to_real(a.type.dtype));
  if (call.op.results.size() == 1) return in ? values : value_type();
  if (!impl::flag_or_true(in, "compute_uv")) return impl::leading(in, call, {a.unasked(), values, a.unasked()});
  const bool full = in.flag("full_matrices");
  const tensor_type left = impl::column_major(a.each({a.rows, full ? a.rows : a.diagonal()}));
  const tensor_type right = impl::column_major(a.each({full ? a.columns : a.diagonal(), a.columns}));
  return impl::leading(in, call, {left, values, a.type.device.kind == device_kind::cpu ? right : value_type()});
}

inline value_type qr(shape_call& call) {
  impl::reader in(call);
  const impl::matrices a(in, 0);
  const sym inner = in.text("mode") == "complete" || !impl::flag_or_true(in, "some") ? a.rows : a.diagonal();
  return impl::leading(in, call,
                       {in.text("mode") == "r" ? a.unasked() : impl::column_major(a.each({a.rows, inner})),
                        impl::column_major(a.each({inner, a.columns}))});
}

/// Returns a column-major matrix like the argument at `Position`, and the factors of its reflectors.
template <std::size_t Position>
value_type householder(shape_call& call) {
  impl::reader in(call);
  const impl::matrices a(in, Position);
  return impl::leading(in, call, {impl::factored(a), a.each({a.diagonal()})});
}

/// Tolerances that are tensors broadcast with the batch.
inline value_type pseudoinverse(shape_call& call) {
  impl::reader in(call);
  impl::matrices a(in, 0);
  for (const std::string_view name : {"atol", "rtol", "rcond"}) {
    const std::size_t position = in.find(name);
    if (!is_empty(a.type) && in.is_tensor(in[position])) impl::broadcast(in, a.batch, in.tensor(position).sizes);
  }
  return in ? a.each({a.columns, a.rows}) : value_type();
}

/// (A, B). Returns X, then the factors and pivots if it has four results, and a status.
inline value_type solve(shape_call& call) {
  impl::reader in(call);
  const impl::matrices a = impl::square(in, 0);
  tensor_type x = impl::holds_vectors(in, a, in.tensor(1)) ? a.each({a.rows}) : impl::solution(in, a, {in, 1});
  if (in.flag("left")) x = impl::column_major(x);
  if (call.op.results.size() < 4) return impl::leading(in, call, {x, a.status()});
  return impl::leading(in, call, {x, impl::factored(a), a.pivots(), a.status()});
}

/// Solves with the factors at `A` for the matrices at `B`. A second result is the factors, broadcast.
template <std::size_t A, std::size_t B>
value_type solve_factored(shape_call& call) {
  impl::reader in(call);
  impl::matrices a = impl::square(in, A);
  const tensor_type x = impl::solution(in, a, {in, B});
  if (!in) return {};
  a.batch = impl::part_of(x.sizes, 0, x.rank() - 2);
  return impl::leading(in, call, {impl::flag_or_true(in, "left") ? impl::column_major(x) : x, impl::factored(a)});
}

/// (A, B). A lazy conjugate A is solved by transposing everything, which may leave X row-major.
inline value_type solve_triangular(shape_call& call) {
  impl::reader in(call);
  const impl::matrices a = impl::square(in, 0);
  const tensor_type x = impl::solution(in, a, {in, 1});
  if (!in || (is_complex(a.type.dtype) && (!call.is_lazy || call.is_lazy(in[0].node()) != truth::no))) return {};
  return impl::column_major(x);
}

/// (A, B). Returns X, within a buffer that also held B; the residuals; the rank; and the singular values.
inline value_type least_squares(shape_call& call) {
  impl::reader in(call);
  impl::matrices a(in, 0);
  const tensor_type& b = in.tensor(1);
  const bool vectors = impl::holds_vectors(in, a, b);
  if (!in.require_rank(b, 1, impl::any_rank, "the right side") || b.rank() + (vectors ? 1 : 0) != a.type.rank())
    return {};
  const std::string_view driver = in.given(in.find("driver"))              ? in.text("driver")
                                  : a.type.device.kind == device_kind::cpu ? "gelsy"
                                                                           : "gels";
  const tensor_type none = impl::with_dtype(a.unasked(), to_real(a.type.dtype));
  const tensor_type rank = driver == "gels" ? impl::with_dtype(none, dtype::i64) : a.each({}, dtype::i64);
  const tensor_type values = driver == "gelsd" || driver == "gelss" ? a.each({a.diagonal()}, none.dtype) : none;
  impl::broadcast(in, a.batch, impl::part_of(b.sizes, 0, a.batch.size()));
  const sym count = vectors ? 1 : b.sizes.back();
  tensor_type x = impl::column_major(a.each({max(a.rows, a.columns), count}));
  x.sizes[a.batch.size()] = a.columns;
  if (vectors) impl::erase_axis(x, x.rank() - 1);
  // The drivers that find the rank give residuals only if it is full, which depends on data.
  value_type residuals;
  if (driver == "gelsy" || provably_less_equal(a.rows, a.columns))
    residuals = none;
  else if (driver == "gels" && provably_less(a.columns, a.rows))
    residuals = a.each({count}, none.dtype);
  return impl::leading(in, call, {x, residuals, rank, values});
}

}  // namespace hoplite::rules
