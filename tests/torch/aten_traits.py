"""What PyTorch's schemas and tags leave unsaid about its operators.

A name without an overload stands for all overloads; `name.default` is the unnamed one alone. `*` matches any text.
"""

# The operators of `standard_ops()`, by header. Twins follow their operator, and every view is in `views`.
FAMILIES = {
    "views": """t_ transpose_ swapaxes_ swapdims_ squeeze_ unsqueeze_ as_strided_ detach_ _unsafe_view unsafe_split
        unsafe_split_with_sizes unsafe_chunk lift type_as resize_ resize_as_ set_""",
    "copies": """clone copy _to_copy lift_fresh_copy select_copy slice_copy as_strided_copy select_scatter slice_scatter
        diagonal_scatter as_strided_scatter fill zero cat stack repeat roll flip constant_pad_nd triu tril
        prims::convert_element_type""",
    "pointwise": """abs add sub rsub mul div neg reciprocal pow.Tensor_Scalar pow.Tensor_Tensor pow.Scalar remainder
        floor_divide sqrt rsqrt exp log sin cos tanh erf sigmoid relu gelu silu hardtanh clamp clamp_min clamp_max
        minimum maximum addcmul addcdiv lerp where.self masked_fill eq ne lt le gt ge logical_and logical_or logical_not
        bitwise_and bitwise_or bitwise_xor bitwise_not""",
    "indexing": """index.Tensor index_put _unsafe_index_put _unsafe_masked_index_put_accumulate index_add index_copy
        index_fill index_select scatter scatter_add scatter_reduce masked_scatter gather embedding nonzero""",
    "foreach": """_foreach_add _foreach_sub _foreach_mul _foreach_div _foreach_addcmul _foreach_addcdiv _foreach_lerp
        _foreach_pow _foreach_neg _foreach_sqrt _foreach_reciprocal _foreach_copy _foreach_zero _fused_adam
        _fused_adamw""",
    "factories": """empty.memory_format empty_strided empty_like new_empty new_empty_strided zeros zeros_like new_zeros
        ones ones_like new_ones full full_like new_full scalar_tensor arange prims::iota""",
    "reductions": """sum mean amax amin max min argmax argmin any.default any.dim all.default all.dim
        var_mean.correction linalg_vector_norm cumsum topk sort.default _softmax _log_softmax""",
    "networks": """mm bmm mv addmm matmul linear convolution max_pool2d_with_indices native_layer_norm native_batch_norm
        _native_batch_norm_legit_functional _native_batch_norm_legit_no_training nll_loss_forward
        _scaled_dot_product_flash_attention_for_cpu _scaled_dot_product_flash_attention_for_cpu_backward
        prims::_low_memory_max_pool_with_offsets""",
    "scalars": "sym_size.int sym_stride.int sym_numel sym_storage_offset _local_scalar_dense item",
    "effects": """_assert_scalar _assert_async _assert_tensor_metadata sym_constrain_range sym_constrain_range_for_size
        _print rand.default randn.default rand_like.default randn_like.default uniform normal_functional native_dropout
        dropout prims::inductor_seeds prims::inductor_lookup_seed prims::inductor_random prims::_make_token
        prims::_sink_tokens _c10d_functional::all_reduce _c10d_functional::all_reduce_coalesced
        _c10d_functional::wait_tensor""",
}

# Shape queries that symbolic traces call, though only TorchScript's registry has them.
OUTSIDE_DISPATCHER = """size stride sym_size sym_stride numel dim storage_offset is_contiguous
    is_contiguous.memory_format is_strides_like_format is_non_overlapping_and_dense"""

ROLES = {
    "clone.default": "clone",
    "copy.default": "copy",
    "copy_.default": "copy_into",
    "alias.default": "alias",
    "slice.Tensor": "slice",
    "as_strided.default": "as_strided",
    "permute.default": "permute",
    "view.default": "view",
    "view.dtype": "view_dtype",
    "view_as_real.default": "view_as_real",
    "view_as_complex.default": "view_as_complex",
    "empty_like.default": "empty_like",
    "empty_strided.default": "empty_strided",
    "new_empty_strided.default": "new_empty_strided",
    "sym_size.int": "size",
    "sym_stride.int": "stride",
    "sym_storage_offset.default": "storage_offset",
}

# The result is a view of the first argument, though the schema shows a fresh tensor.
HIDDEN_VIEWS = """_unsafe_view unsafe_split unsafe_split_with_sizes unsafe_chunk lift data atleast_1d.default
    atleast_2d.default atleast_3d.default *c10d_functional::wait_tensor _c10d_functional::_wrap_tensor_autograd"""

# The result is the first argument, a view of it, or a copy. The items of a list may share that copy, as `where`'s do.
MAY_ALIAS = """reshape reshape_as flatten ravel contiguous to type_as _cast_* chalf resolve_conj resolve_neg
    conj_physical pin_memory coalesce _autocast_to_* dropout feature_dropout alpha_dropout feature_alpha_dropout
    sum_to_size to_dense to_dense_backward to_sparse* _to_sparse* dequantize.self diff _reshape_from_tensor
    where.default nonzero_numpy cumprod_backward native_dropout *channel_shuffle fake_quantize_*_cachemask_backward
    prims::device_put prims::inductor_force_stride_order prims::inductor_lookup_seed"""
MAY_ALIAS_SECOND = "cummaxmin_backward"

# These change a tensor's size or storage, may alias several arguments, or work on what strides can't describe.
OPAQUE = """resize_ resize_as_ set_ set set_data is_set_to _resize_output_ *sparse_resize* resize_as_sparse_ _coalesced_
    copy_sparse_to_sparse_ _mkldnn_transpose_ _mkldnn_reshape requires_grad_ record_stream _backward _copy_from
    _copy_from_and_resize atleast_*.Sequence broadcast_tensors meshgrid einsum cartesian_prod _to_cpu
    flatten_dense_tensors unflatten_dense_tensors dequantize.tensors _saturate_weight_to_fp16 _cudnn_rnn_flatten_weight
    *sparse_*_tensor* _nested_* _make_dual _unpack_dual _add_batch_dim _remove_batch_dim _test_* _foobar
    _pad_packed_sequence _pack_padded_sequence to_mkldnn_backward _lazy_clone histogramdd _convolution_double_backward
    prims::resize prims::as_strided *c10d_functional::isend *c10d_functional::irecv *c10d_functional::batch_p2p_ops
    c10d::*_ c10d::send symm_mem::* fsdp::all_gather_copy_in inductor::_alloc_from_pool inductor::_reinterpret_tensor
    inductor::accumulate_grad_ inductor::resize_storage_bytes_"""

# The running statistics change though the schema doesn't say so; the value is the flag that turns that on.
WRITES_STATISTICS = {
    "native_batch_norm batch_norm _batch_norm_impl_index cudnn_batch_norm miopen_batch_norm": "training",
    "instance_norm": "use_input_stats",
    "batch_norm_update_stats batch_norm_gather_stats batch_norm_gather_stats_with_counts": "",
}

# It zeroes a lone observation that has weights.
WRITES_SELF = "cov"

# In-place operators whose result doesn't depend on what `self` held.
OVERWRITES_SELF = """copy_ fill_ zero_ _foreach_copy_ _foreach_zero_ uniform_ normal_ bernoulli_ random_ exponential_
    cauchy_ geometric_ log_normal_"""

FACTORIES = """empty empty_strided empty_permuted empty_like zeros zeros_like ones ones_like full full_like new_empty
    new_empty_strided new_zeros new_ones new_full scalar_tensor arange range eye linspace.default logspace.default
    tril_indices triu_indices *_window prims::iota prims::empty* prims::full prims::full_like prims::scalar_tensor"""
UNDEFINED = "empty empty_strided empty_permuted empty_like new_empty new_empty_strided prims::empty*"
# Structured kernels: one function lays out the result for every device.
RETURNS_CONTIGUOUS = "mm.default addmm.default bmm.default baddbmm.default"

SHAPE_ONLY = {
    "self": """empty_like zeros_like ones_like full_like rand_like randn_like randint_like new_* sym_size sym_stride
        sym_numel sym_storage_offset sym_is_contiguous size stride numel dim storage_offset is_contiguous
        is_strides_like_format is_non_overlapping_and_dense _shape_as_tensor""",
    "other": "expand_as view_as reshape_as type_as to.other",
    "self, other": "is_same_size",
    "a": "_assert_tensor_metadata prims::full_like",
}

ADDRESSES_STORAGE = """as_strided as_strided_ as_strided_copy as_strided_scatter _reshape_alias _reshape_alias_copy
    slice_inverse storage_offset sym_storage_offset prims::as_strided prims::as_strided_scatter"""

# Lazy conjugates and negations, and the parts of a sparse tensor.
TRANSFORMS = """_conj conj _neg_view mH adjoint matrix_H prims::conj indices _indices values _values crow_indices
    col_indices ccol_indices row_indices _sparse_broadcast_to"""

# Besides those that PyTorch tags `pointwise`.
ELEMENTWISE = """copy fill zero floor_divide __and__ __or__ absolute arccos* arcsin* arctan* divide multiply subtract
    negative fix greater greater_equal less less_equal not_equal hardswish _add_relu elu_backward hardtanh_backward
    hardswish_backward hardsigmoid_backward leaky_relu_backward softplus_backward mish_backward _foreach_*"""
NOT_ELEMENTWISE = """equal positive rrelu _foreach_norm _foreach_max _foreach_powsum _foreach_mm
    _foreach_addcmul*.Tensor* _foreach_addcdiv*.Tensor*"""

# Besides those that PyTorch tags `nondeterministic_seeded`. Run eagerly, Inductor's primitives draw from the generator.
RANDOM = """prims::inductor_seed prims::inductor_seeds prims::inductor_random prims::inductor_randint prims::normal
    prims::uniform"""
# Tagged for their `dropout_p`, which these kernels refuse unless it is 0.
NOT_RANDOM = "_scaled_dot_product_flash_attention_for_cpu"
COLLECTIVES = "*c10d_functional*::* c10d::* _dtensor::* symm_mem::*"
NOT_COLLECTIVES = "_c10d_functional::_wrap_tensor_autograd c10d::check_for_nan _dtensor::mesh_get_process_group"
# PyTorch marks these with `has_side_effect`.
ORDERED = "profiler::_record_function_enter* fsdp::copy_"
ASSERTIONS = "_assert_* _functional_assert_* *sym_constrain_range* _linalg_check_errors"

# Collectives return at once, and use their tensors until a wait: `wait_tensor`, or that of the `Work` they return.
ASYNCHRONOUS = """*c10d_functional*::all_* *c10d_functional*::reduce_* *c10d_functional::broadcast* *c10d_functional::i*
    *c10d_functional::batch_p2p_ops c10d::*"""
WAITS_FOR = {"tensor": "_c10d_functional::wait_tensor", "self": "c10d_functional::wait_tensor"}

# Pure operators that clone their first argument and then update it, so that their in-place twin saves a copy.
COPIES_BASE = """index_put _unsafe_index_put _index_put_impl index_add index_copy index_fill index_reduce scatter
    scatter_add scatter_reduce masked_scatter put _fused_adam _fused_adamw _fused_adagrad _fused_sgd *_functional
    _c10d_functional::all_reduce* _c10d_functional::broadcast"""

# The view of the result that each of their tensors is.
JOINS = {"aten::slice.Tensor": "cat.default concat.default concatenate.default", "aten::select.int": "stack.default"}

# Their `out` form computes something else, or resizes `out`.
NO_OUT_TWIN = "fft_* binary_cross_entropy"

# In-place twins that the name doesn't give.
IN_PLACE = {"_unsafe_index_put": "index_put_"}
