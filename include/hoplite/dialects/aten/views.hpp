// Every ATen view, and the operators that change a tensor's layout in place.
// Written by tests/torch/generate_aten_table.py from PyTorch 2.13. Edit aten_traits.py, not this file.
#pragma once

#include <array>
#include <span>

#include <hoplite/dialects/rules/copies.hpp>
#include <hoplite/dialects/rules/factories.hpp>
#include <hoplite/dialects/rules/forms.hpp>
#include <hoplite/dialects/rules/reshapes.hpp>
#include <hoplite/dialects/rules/splits.hpp>
#include <hoplite/dialects/rules/views.hpp>
#include <hoplite/ops/group.hpp>

// clang-format off
namespace hoplite::detail::aten_views {

struct op_private_autocast_to_full_precision { static constexpr op_def def{
    .schema = "aten::_autocast_to_full_precision(Tensor(a) self, bool cuda_enabled, bool cpu_enabled) -> Tensor(a)",
    .may_alias = "self"}; };
struct op_private_autocast_to_reduced_precision { static constexpr op_def def{
    .schema = "aten::_autocast_to_reduced_precision(Tensor(a) self, bool cuda_enabled, bool cpu_enabled, ScalarType"
              " cuda_dtype, ScalarType cpu_dtype) -> Tensor(a)",
    .may_alias = "self"}; };
struct op_private_conj { static constexpr op_def def{
    .schema = "aten::_conj(Tensor(a) self) -> Tensor(a)",
    .transforms = true, .rule = rules::same_as_self}; };
struct op_private_fw_primal { static constexpr op_def def{
    .schema = "aten::_fw_primal(Tensor(a) self, int level) -> Tensor(a)"}; };
struct op_private_indices { static constexpr op_def def{
    .schema = "aten::_indices(Tensor(a) self) -> Tensor(a)",
    .transforms = true}; };
struct op_private_make_dual { static constexpr op_def def{
    .schema = "aten::_make_dual(Tensor(a) primal, Tensor tangent, int level) -> Tensor(a)",
    .opaque = true}; };
struct op_private_neg_view { static constexpr op_def def{
    .schema = "aten::_neg_view(Tensor(a) self) -> Tensor(a)",
    .transforms = true, .rule = rules::same_as_self}; };
struct op_private_nested_get_values { static constexpr op_def def{
    .schema = "aten::_nested_get_values(Tensor(a) self) -> Tensor(a)",
    .opaque = true}; };
struct op_private_nested_view_from_buffer { static constexpr op_def def{
    .schema = "aten::_nested_view_from_buffer(Tensor(a) self, Tensor nested_size, Tensor nested_strides, Tensor "
              "offsets) -> Tensor(a)",
    .opaque = true}; };
struct op_private_nested_view_from_jagged { static constexpr op_def def{
    .schema = "aten::_nested_view_from_jagged(Tensor(a) self, Tensor offsets, Tensor dummy, Tensor? lengths=None, "
              "int ragged_idx=1, Tensor? min_seqlen=None, Tensor? max_seqlen=None) -> Tensor(a)",
    .opaque = true}; };
struct op_private_reshape_alias { static constexpr op_def def{
    .schema = "aten::_reshape_alias(Tensor(a) self, SymInt[] size, SymInt[] stride) -> Tensor(a)",
    .addresses_storage = true, .rule = rules::reshape_alias}; };
struct op_private_sparse_broadcast_to { static constexpr op_def def{
    .schema = "aten::_sparse_broadcast_to(Tensor(a) self, int[] size) -> Tensor(a)",
    .transforms = true}; };
struct op_private_test_autograd_multiple_dispatch_view { static constexpr op_def def{
    .schema = "aten::_test_autograd_multiple_dispatch_view(Tensor(a) self) -> Tensor(a)",
    .opaque = true}; };
struct op_private_unpack_dual { static constexpr op_def def{
    .schema = "aten::_unpack_dual(Tensor(a) dual, int level) -> (Tensor(a) primal, Tensor tangent)",
    .opaque = true}; };
struct op_private_unsafe_view { static constexpr op_def def{
    .schema = "aten::_unsafe_view(Tensor self, SymInt[] size) -> Tensor",
    .aliases = "self", .rule = rules::view}; };
struct op_private_values { static constexpr op_def def{
    .schema = "aten::_values(Tensor(a) self) -> Tensor(a)",
    .transforms = true}; };
struct op_adjoint { static constexpr op_def def{
    .schema = "aten::adjoint(Tensor(a) self) -> Tensor(a)",
    .transforms = true, .rule = rules::matrix_transpose}; };
struct op_alias { static constexpr op_def def{
    .schema = "aten::alias(Tensor(a) self) -> Tensor(a)",
    .role = role::alias, .rule = rules::same_as_self}; };
struct op_as_strided { static constexpr op_def def{
    .schema = "aten::as_strided(Tensor(a) self, SymInt[] size, SymInt[] stride, SymInt? storage_offset=None) -> "
              "Tensor(a)",
    .addresses_storage = true, .role = role::as_strided, .rule = rules::as_strided}; };
struct op_as_strided_in_place { static constexpr op_def def{
    .schema = "aten::as_strided_(Tensor(a!) self, SymInt[] size, SymInt[] stride, SymInt? storage_offset=None) -> "
              "Tensor(a!)",
    .addresses_storage = true, .restrides = "aten::as_strided", .rule = rules::restride<rules::as_strided>}; };
struct op_broadcast_to { static constexpr op_def def{
    .schema = "aten::broadcast_to(Tensor(a) self, SymInt[] size) -> Tensor(a)",
    .rule = rules::expand}; };
struct op_ccol_indices { static constexpr op_def def{
    .schema = "aten::ccol_indices(Tensor(a) self) -> Tensor(a)",
    .transforms = true}; };
struct op_chunk { static constexpr op_def def{
    .schema = "aten::chunk(Tensor(a -> *) self, int chunks, int dim=0) -> Tensor(a)[]",
    .rule = rules::chunk}; };
struct op_coalesce { static constexpr op_def def{
    .schema = "aten::coalesce(Tensor(a) self) -> Tensor(a)",
    .may_alias = "self"}; };
struct op_col_indices { static constexpr op_def def{
    .schema = "aten::col_indices(Tensor(a) self) -> Tensor(a)",
    .transforms = true}; };
inline constexpr auto group_0 = group<op_private_autocast_to_full_precision,
    op_private_autocast_to_reduced_precision, op_private_conj, op_private_fw_primal, op_private_indices,
    op_private_make_dual, op_private_neg_view, op_private_nested_get_values, op_private_nested_view_from_buffer,
    op_private_nested_view_from_jagged, op_private_reshape_alias, op_private_sparse_broadcast_to,
    op_private_test_autograd_multiple_dispatch_view, op_private_unpack_dual, op_private_unsafe_view,
    op_private_values, op_adjoint, op_alias, op_as_strided, op_as_strided_in_place, op_broadcast_to,
    op_ccol_indices, op_chunk, op_coalesce, op_col_indices>;

struct op_conj { static constexpr op_def def{
    .schema = "aten::conj(Tensor(a) self) -> Tensor(a)",
    .transforms = true, .rule = rules::same_as_self}; };
struct op_contiguous { static constexpr op_def def{
    .schema = "aten::contiguous(Tensor(a) self, *, MemoryFormat memory_format=0) -> Tensor(a)",
    .may_alias = "self", .rule = rules::contiguous}; };
struct op_crow_indices { static constexpr op_def def{
    .schema = "aten::crow_indices(Tensor(a) self) -> Tensor(a)",
    .transforms = true}; };
struct op_detach { static constexpr op_def def{
    .schema = "aten::detach(Tensor(a) self) -> Tensor(a)",
    .rule = rules::same_as_self}; };
struct op_detach_in_place { static constexpr op_def def{
    .schema = "aten::detach_(Tensor(a!) self) -> Tensor(a!)",
    .restrides = "aten::detach", .rule = rules::restride<rules::same_as_self>}; };
struct op_diagonal { static constexpr op_def def{
    .schema = "aten::diagonal(Tensor(a) self, int offset=0, int dim1=0, int dim2=1) -> Tensor(a)",
    .rule = rules::diagonal}; };
struct op_dsplit_array { static constexpr op_def def{
    .schema = "aten::dsplit.array(Tensor(a -> *) self, int[] indices) -> Tensor(a)[]"}; };
struct op_dsplit_int { static constexpr op_def def{
    .schema = "aten::dsplit.int(Tensor(a -> *) self, int sections) -> Tensor(a)[]"}; };
struct op_expand { static constexpr op_def def{
    .schema = "aten::expand(Tensor(a) self, SymInt[] size, *, bool implicit=False) -> Tensor(a)",
    .rule = rules::expand}; };
struct op_expand_as { static constexpr op_def def{
    .schema = "aten::expand_as(Tensor(a) self, Tensor other) -> Tensor(a)",
    .shape_only = "other", .rule = rules::expand_as}; };
struct op_flatten_using_ints { static constexpr op_def def{
    .schema = "aten::flatten.using_ints(Tensor(a) self, int start_dim=0, int end_dim=-1) -> Tensor(a)",
    .may_alias = "self", .rule = rules::flatten}; };
struct op_hsplit_array { static constexpr op_def def{
    .schema = "aten::hsplit.array(Tensor(a -> *) self, int[] indices) -> Tensor(a)[]"}; };
struct op_hsplit_int { static constexpr op_def def{
    .schema = "aten::hsplit.int(Tensor(a -> *) self, int sections) -> Tensor(a)[]"}; };
struct op_imag { static constexpr op_def def{
    .schema = "aten::imag(Tensor(a) self) -> Tensor(a)",
    .rule = rules::imag}; };
struct op_indices { static constexpr op_def def{
    .schema = "aten::indices(Tensor(a) self) -> Tensor(a)",
    .transforms = true}; };
struct op_lift { static constexpr op_def def{
    .schema = "aten::lift(Tensor self) -> Tensor",
    .aliases = "self", .rule = rules::same_as_self}; };
struct op_lift_fresh { static constexpr op_def def{
    .schema = "aten::lift_fresh(Tensor(a) self) -> Tensor(a)",
    .rule = rules::same_as_self}; };
struct op_linalg_diagonal { static constexpr op_def def{
    .schema = "aten::linalg_diagonal(Tensor(a) A, *, int offset=0, int dim1=-2, int dim2=-1) -> Tensor(a)",
    .rule = rules::diagonal}; };
struct op_mh { static constexpr op_def def{
    .schema = "aten::mH(Tensor(a) self) -> Tensor(a)",
    .transforms = true, .rule = rules::matrix_transpose}; };
struct op_mt { static constexpr op_def def{
    .schema = "aten::mT(Tensor(a) self) -> Tensor(a)",
    .rule = rules::matrix_transpose}; };
struct op_matrix_h { static constexpr op_def def{
    .schema = "aten::matrix_H(Tensor(a) self) -> Tensor(a)",
    .transforms = true, .rule = rules::matrix_transpose}; };
struct op_moveaxis_int { static constexpr op_def def{
    .schema = "aten::moveaxis.int(Tensor(a) self, int source, int destination) -> Tensor(a)",
    .rule = rules::movedim}; };
struct op_moveaxis_intlist { static constexpr op_def def{
    .schema = "aten::moveaxis.intlist(Tensor(a) self, int[] source, int[] destination) -> Tensor(a)",
    .rule = rules::movedim}; };
struct op_movedim_int { static constexpr op_def def{
    .schema = "aten::movedim.int(Tensor(a) self, int source, int destination) -> Tensor(a)",
    .rule = rules::movedim}; };
struct op_movedim_intlist { static constexpr op_def def{
    .schema = "aten::movedim.intlist(Tensor(a) self, int[] source, int[] destination) -> Tensor(a)",
    .rule = rules::movedim}; };
inline constexpr auto group_1 = group<op_conj, op_contiguous, op_crow_indices, op_detach, op_detach_in_place,
    op_diagonal, op_dsplit_array, op_dsplit_int, op_expand, op_expand_as, op_flatten_using_ints, op_hsplit_array,
    op_hsplit_int, op_imag, op_indices, op_lift, op_lift_fresh, op_linalg_diagonal, op_mh, op_mt, op_matrix_h,
    op_moveaxis_int, op_moveaxis_intlist, op_movedim_int, op_movedim_intlist>;

struct op_narrow { static constexpr op_def def{
    .schema = "aten::narrow(Tensor(a) self, int dim, SymInt start, SymInt length) -> Tensor(a)",
    .rule = rules::narrow}; };
struct op_narrow_tensor { static constexpr op_def def{
    .schema = "aten::narrow.Tensor(Tensor(a) self, int dim, Tensor start, SymInt length) -> Tensor(a)"}; };
struct op_numpy_t { static constexpr op_def def{
    .schema = "aten::numpy_T(Tensor(a) self) -> Tensor(a)",
    .rule = rules::numpy_t}; };
struct op_permute { static constexpr op_def def{
    .schema = "aten::permute(Tensor(a) self, int[] dims) -> Tensor(a)",
    .role = role::permute, .rule = rules::permute}; };
struct op_pin_memory { static constexpr op_def def{
    .schema = "aten::pin_memory(Tensor(a) self, Device? device=None) -> Tensor(a)",
    .may_alias = "self"}; };
struct op_positive { static constexpr op_def def{
    .schema = "aten::positive(Tensor(a) self) -> Tensor(a)",
    .rule = rules::same_as_self}; };
struct op_ravel { static constexpr op_def def{
    .schema = "aten::ravel(Tensor(a) self) -> Tensor(a)",
    .may_alias = "self", .rule = rules::flatten}; };
struct op_real { static constexpr op_def def{
    .schema = "aten::real(Tensor(a) self) -> Tensor(a)",
    .rule = rules::real}; };
struct op_reshape { static constexpr op_def def{
    .schema = "aten::reshape(Tensor(a) self, SymInt[] shape) -> Tensor(a)",
    .may_alias = "self", .rule = rules::reshape}; };
struct op_reshape_as { static constexpr op_def def{
    .schema = "aten::reshape_as(Tensor(a) self, Tensor other) -> Tensor(a)",
    .shape_only = "other", .may_alias = "self", .rule = rules::reshape_as}; };
struct op_resize_in_place { static constexpr op_def def{
    .schema = "aten::resize_(Tensor(a!) self, SymInt[] size, *, MemoryFormat? memory_format=None) -> Tensor(a!)",
    .opaque = true, .rule = rules::resize}; };
struct op_resize_as_in_place { static constexpr op_def def{
    .schema = "aten::resize_as_(Tensor(a!) self, Tensor the_template, *, MemoryFormat? memory_format=None) -> "
              "Tensor(a!)",
    .opaque = true, .rule = rules::resize}; };
struct op_resolve_conj { static constexpr op_def def{
    .schema = "aten::resolve_conj(Tensor(a) self) -> Tensor(a)",
    .may_alias = "self"}; };
struct op_resolve_neg { static constexpr op_def def{
    .schema = "aten::resolve_neg(Tensor(a) self) -> Tensor(a)",
    .may_alias = "self"}; };
struct op_row_indices { static constexpr op_def def{
    .schema = "aten::row_indices(Tensor(a) self) -> Tensor(a)",
    .transforms = true}; };
struct op_select_int { static constexpr op_def def{
    .schema = "aten::select.int(Tensor(a) self, int dim, SymInt index) -> Tensor(a)",
    .rule = rules::select}; };
struct op_set_in_place { static constexpr op_def def{
    .schema = "aten::set_(Tensor(a!) self) -> Tensor(a!)",
    .opaque = true}; };
struct op_set_in_place_source_storage { static constexpr op_def def{
    .schema = "aten::set_.source_Storage(Tensor(a!) self, Storage source) -> Tensor(a!)",
    .opaque = true}; };
struct op_set_in_place_source_storage_storage_offset { static constexpr op_def def{
    .schema = "aten::set_.source_Storage_storage_offset(Tensor(a!) self, Storage source, SymInt storage_offset, "
              "SymInt[] size, SymInt[] stride=[]) -> Tensor(a!)",
    .opaque = true}; };
struct op_set_in_place_source_tensor { static constexpr op_def def{
    .schema = "aten::set_.source_Tensor(Tensor(a!) self, Tensor source) -> Tensor(a!)",
    .opaque = true}; };
struct op_set_in_place_source_tensor_storage_offset { static constexpr op_def def{
    .schema = "aten::set_.source_Tensor_storage_offset(Tensor(a!) self, Tensor source, SymInt storage_offset, "
              "SymInt[] size, SymInt[] stride=[]) -> Tensor(a!)",
    .opaque = true}; };
struct op_slice_tensor { static constexpr op_def def{
    .schema = "aten::slice.Tensor(Tensor(a) self, int dim=0, SymInt? start=None, SymInt? end=None, SymInt step=1) "
              "-> Tensor(a)",
    .role = role::slice, .rule = rules::slice}; };
struct op_slice_inverse { static constexpr op_def def{
    .schema = "aten::slice_inverse(Tensor(a) self, Tensor src, int dim=0, SymInt? start=None, SymInt? end=None, "
              "SymInt step=1) -> Tensor(a)",
    .addresses_storage = true}; };
struct op_split_tensor { static constexpr op_def def{
    .schema = "aten::split.Tensor(Tensor(a -> *) self, SymInt split_size, int dim=0) -> Tensor(a)[]",
    .rule = rules::split}; };
struct op_split_sizes { static constexpr op_def def{
    .schema = "aten::split.sizes(Tensor(a -> *) self, SymInt[] split_size, int dim=0) -> Tensor(a)[]",
    .rule = rules::split}; };
inline constexpr auto group_2 = group<op_narrow, op_narrow_tensor, op_numpy_t, op_permute, op_pin_memory,
    op_positive, op_ravel, op_real, op_reshape, op_reshape_as, op_resize_in_place, op_resize_as_in_place,
    op_resolve_conj, op_resolve_neg, op_row_indices, op_select_int, op_set_in_place,
    op_set_in_place_source_storage, op_set_in_place_source_storage_storage_offset, op_set_in_place_source_tensor,
    op_set_in_place_source_tensor_storage_offset, op_slice_tensor, op_slice_inverse, op_split_tensor,
    op_split_sizes>;

struct op_split_with_sizes { static constexpr op_def def{
    .schema = "aten::split_with_sizes(Tensor(a -> *) self, SymInt[] split_sizes, int dim=0) -> Tensor(a)[]",
    .rule = rules::split}; };
struct op_squeeze { static constexpr op_def def{
    .schema = "aten::squeeze(Tensor(a) self) -> Tensor(a)",
    .rule = rules::squeeze}; };
struct op_squeeze_dim { static constexpr op_def def{
    .schema = "aten::squeeze.dim(Tensor(a) self, int dim) -> Tensor(a)",
    .rule = rules::squeeze}; };
struct op_squeeze_dims { static constexpr op_def def{
    .schema = "aten::squeeze.dims(Tensor(a) self, int[] dim) -> Tensor(a)",
    .rule = rules::squeeze}; };
struct op_squeeze_in_place { static constexpr op_def def{
    .schema = "aten::squeeze_(Tensor(a!) self) -> Tensor(a!)",
    .restrides = "aten::squeeze", .rule = rules::restride<rules::squeeze>}; };
struct op_squeeze_in_place_dim { static constexpr op_def def{
    .schema = "aten::squeeze_.dim(Tensor(a!) self, int dim) -> Tensor(a!)",
    .restrides = "aten::squeeze.dim", .rule = rules::restride<rules::squeeze>}; };
struct op_squeeze_in_place_dims { static constexpr op_def def{
    .schema = "aten::squeeze_.dims(Tensor(a!) self, int[] dim) -> Tensor(a!)",
    .restrides = "aten::squeeze.dims", .rule = rules::restride<rules::squeeze>}; };
struct op_swapaxes { static constexpr op_def def{
    .schema = "aten::swapaxes(Tensor(a) self, int axis0, int axis1) -> Tensor(a)",
    .rule = rules::transpose}; };
struct op_swapaxes_in_place { static constexpr op_def def{
    .schema = "aten::swapaxes_(Tensor(a!) self, int axis0, int axis1) -> Tensor(a!)",
    .restrides = "aten::swapaxes", .rule = rules::restride<rules::transpose>}; };
struct op_swapdims { static constexpr op_def def{
    .schema = "aten::swapdims(Tensor(a) self, int dim0, int dim1) -> Tensor(a)",
    .rule = rules::transpose}; };
struct op_swapdims_in_place { static constexpr op_def def{
    .schema = "aten::swapdims_(Tensor(a!) self, int dim0, int dim1) -> Tensor(a!)",
    .restrides = "aten::swapdims", .rule = rules::restride<rules::transpose>}; };
struct op_t { static constexpr op_def def{
    .schema = "aten::t(Tensor(a) self) -> Tensor(a)",
    .rule = rules::t}; };
struct op_t_in_place { static constexpr op_def def{
    .schema = "aten::t_(Tensor(a!) self) -> Tensor(a!)",
    .restrides = "aten::t", .rule = rules::restride<rules::t>}; };
struct op_tensor_split_indices { static constexpr op_def def{
    .schema = "aten::tensor_split.indices(Tensor(a -> *) self, SymInt[] indices, int dim=0) -> Tensor(a)[]",
    .rule = rules::tensor_split}; };
struct op_tensor_split_sections { static constexpr op_def def{
    .schema = "aten::tensor_split.sections(Tensor(a -> *) self, SymInt sections, int dim=0) -> Tensor(a)[]",
    .rule = rules::tensor_split}; };
struct op_tensor_split_tensor_indices_or_sections { static constexpr op_def def{
    .schema = "aten::tensor_split.tensor_indices_or_sections(Tensor(a -> *) self, Tensor "
              "tensor_indices_or_sections, int dim=0) -> Tensor(a)[]"}; };
struct op_to_device { static constexpr op_def def{
    .schema = "aten::to.device(Tensor(a) self, Device device, ScalarType dtype, bool non_blocking=False, bool "
              "copy=False, MemoryFormat? memory_format=None) -> Tensor(a)",
    .may_alias = "self", .rule = rules::to}; };
struct op_to_dtype { static constexpr op_def def{
    .schema = "aten::to.dtype(Tensor(a) self, ScalarType dtype, bool non_blocking=False, bool copy=False, "
              "MemoryFormat? memory_format=None) -> Tensor(a)",
    .may_alias = "self", .rule = rules::to}; };
struct op_to_dtype_layout { static constexpr op_def def{
    .schema = "aten::to.dtype_layout(Tensor(a) self, *, ScalarType? dtype=None, Layout? layout=None, Device? "
              "device=None, bool? pin_memory=None, bool non_blocking=False, bool copy=False, MemoryFormat? "
              "memory_format=None) -> Tensor(a)",
    .may_alias = "self", .rule = rules::to}; };
struct op_to_other { static constexpr op_def def{
    .schema = "aten::to.other(Tensor(a) self, Tensor other, bool non_blocking=False, bool copy=False, MemoryFormat?"
              " memory_format=None) -> Tensor(a)",
    .shape_only = "other", .may_alias = "self", .rule = rules::to}; };
struct op_transpose_int { static constexpr op_def def{
    .schema = "aten::transpose.int(Tensor(a) self, int dim0, int dim1) -> Tensor(a)",
    .rule = rules::transpose}; };
struct op_transpose_in_place { static constexpr op_def def{
    .schema = "aten::transpose_(Tensor(a!) self, int dim0, int dim1) -> Tensor(a!)",
    .restrides = "aten::transpose.int", .rule = rules::restride<rules::transpose>}; };
struct op_type_as { static constexpr op_def def{
    .schema = "aten::type_as(Tensor self, Tensor other) -> Tensor",
    .shape_only = "other", .may_alias = "self", .rule = rules::to}; };
struct op_unbind_int { static constexpr op_def def{
    .schema = "aten::unbind.int(Tensor(a -> *) self, int dim=0) -> Tensor(a)[]",
    .rule = rules::unbind}; };
struct op_unflatten_int { static constexpr op_def def{
    .schema = "aten::unflatten.int(Tensor(a) self, int dim, SymInt[] sizes) -> Tensor(a)",
    .rule = rules::unflatten}; };
inline constexpr auto group_3 = group<op_split_with_sizes, op_squeeze, op_squeeze_dim, op_squeeze_dims,
    op_squeeze_in_place, op_squeeze_in_place_dim, op_squeeze_in_place_dims, op_swapaxes, op_swapaxes_in_place,
    op_swapdims, op_swapdims_in_place, op_t, op_t_in_place, op_tensor_split_indices, op_tensor_split_sections,
    op_tensor_split_tensor_indices_or_sections, op_to_device, op_to_dtype, op_to_dtype_layout, op_to_other,
    op_transpose_int, op_transpose_in_place, op_type_as, op_unbind_int, op_unflatten_int>;

struct op_unfold { static constexpr op_def def{
    .schema = "aten::unfold(Tensor(a) self, int dimension, int size, int step) -> Tensor(a)",
    .rule = rules::unfold}; };
struct op_unsafe_chunk { static constexpr op_def def{
    .schema = "aten::unsafe_chunk(Tensor self, int chunks, int dim=0) -> Tensor[]",
    .aliases = "self", .rule = rules::chunk}; };
struct op_unsafe_split_tensor { static constexpr op_def def{
    .schema = "aten::unsafe_split.Tensor(Tensor self, SymInt split_size, int dim=0) -> Tensor[]",
    .aliases = "self", .rule = rules::split}; };
struct op_unsafe_split_with_sizes { static constexpr op_def def{
    .schema = "aten::unsafe_split_with_sizes(Tensor self, SymInt[] split_sizes, int dim=0) -> Tensor[]",
    .aliases = "self", .rule = rules::split}; };
struct op_unsqueeze { static constexpr op_def def{
    .schema = "aten::unsqueeze(Tensor(a) self, int dim) -> Tensor(a)",
    .rule = rules::unsqueeze}; };
struct op_unsqueeze_in_place { static constexpr op_def def{
    .schema = "aten::unsqueeze_(Tensor(a!) self, int dim) -> Tensor(a!)",
    .restrides = "aten::unsqueeze", .rule = rules::restride<rules::unsqueeze>}; };
struct op_values { static constexpr op_def def{
    .schema = "aten::values(Tensor(a) self) -> Tensor(a)",
    .transforms = true}; };
struct op_view { static constexpr op_def def{
    .schema = "aten::view(Tensor(a) self, SymInt[] size) -> Tensor(a)",
    .role = role::view, .rule = rules::view}; };
struct op_view_dtype { static constexpr op_def def{
    .schema = "aten::view.dtype(Tensor(a) self, ScalarType dtype) -> Tensor(a)",
    .role = role::view_dtype, .rule = rules::view_dtype}; };
struct op_view_as { static constexpr op_def def{
    .schema = "aten::view_as(Tensor(a) self, Tensor other) -> Tensor(a)",
    .shape_only = "other", .rule = rules::view_as}; };
struct op_view_as_complex { static constexpr op_def def{
    .schema = "aten::view_as_complex(Tensor(a) self) -> Tensor(a)",
    .role = role::view_as_complex, .rule = rules::view_as_complex}; };
struct op_view_as_real { static constexpr op_def def{
    .schema = "aten::view_as_real(Tensor(a) self) -> Tensor(a)",
    .role = role::view_as_real, .rule = rules::view_as_real}; };
struct op_vsplit_array { static constexpr op_def def{
    .schema = "aten::vsplit.array(Tensor(a -> *) self, int[] indices) -> Tensor(a)[]"}; };
struct op_vsplit_int { static constexpr op_def def{
    .schema = "aten::vsplit.int(Tensor(a -> *) self, int sections) -> Tensor(a)[]"}; };
inline constexpr auto group_4 = group<op_unfold, op_unsafe_chunk, op_unsafe_split_tensor,
    op_unsafe_split_with_sizes, op_unsqueeze, op_unsqueeze_in_place, op_values, op_view, op_view_dtype, op_view_as,
    op_view_as_complex, op_view_as_real, op_vsplit_array, op_vsplit_int>;

}  // namespace hoplite::detail::aten_views

namespace hoplite::aten {
inline constexpr std::array<std::span<const op_def>, 5> views{
    detail::aten_views::group_0, detail::aten_views::group_1, detail::aten_views::group_2,
    detail::aten_views::group_3, detail::aten_views::group_4};
}  // namespace hoplite::aten
// clang-format on
