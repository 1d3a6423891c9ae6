"""What PyTorch's schemas and tags leave unsaid about its operators, and which shape rule fits each.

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
    atleast_2d.default atleast_3d.default _c10d_functional::wait_tensor _c10d_functional::_wrap_tensor_autograd"""

# The result is the first argument, a view of it, or a copy.
MAY_ALIAS = """reshape reshape_as flatten ravel contiguous to type_as _cast_* chalf resolve_conj resolve_neg
    conj_physical pin_memory coalesce _autocast_to_* dropout feature_dropout alpha_dropout feature_alpha_dropout
    sum_to_size to_dense to_dense_backward to_sparse* _to_sparse* dequantize.self diff _reshape_from_tensor
    prims::device_put prims::inductor_force_stride_order prims::inductor_lookup_seed"""

# These change a tensor's size or storage, may alias several arguments, or work on what strides can't describe.
OPAQUE = """resize_ resize_as_ set_ set set_data is_set_to _resize_output_ *sparse_resize* resize_as_sparse_ _coalesced_
    copy_sparse_to_sparse_ _mkldnn_transpose_ _mkldnn_reshape requires_grad_ record_stream _backward _copy_from
    _copy_from_and_resize atleast_*.Sequence broadcast_tensors meshgrid einsum cartesian_prod _to_cpu
    flatten_dense_tensors unflatten_dense_tensors dequantize.tensors _saturate_weight_to_fp16 _cudnn_rnn_flatten_weight
    *sparse_*_tensor* _nested_* _make_dual _unpack_dual _add_batch_dim _remove_batch_dim _test_* _foobar
    _pad_packed_sequence _pack_padded_sequence to_mkldnn_backward _lazy_clone histogramdd _convolution_double_backward
    prims::resize prims::as_strided _c10d_functional::isend _c10d_functional::irecv
    _c10d_functional::batch_p2p_ops"""

# The running statistics change though the schema doesn't say so; the value is the flag that turns that on.
WRITES_STATISTICS = {
    "native_batch_norm batch_norm _batch_norm_impl_index cudnn_batch_norm miopen_batch_norm": "training",
    "instance_norm": "use_input_stats",
    "batch_norm_update_stats batch_norm_gather_stats batch_norm_gather_stats_with_counts": "",
}

# In-place operators whose result doesn't depend on what `self` held.
OVERWRITES_SELF = """copy_ fill_ zero_ _foreach_copy_ _foreach_zero_ uniform_ normal_ bernoulli_ random_ exponential_
    cauchy_ geometric_ log_normal_"""

FACTORIES = """empty empty_strided empty_permuted empty_like zeros zeros_like ones ones_like full full_like new_empty
    new_empty_strided new_zeros new_ones new_full scalar_tensor arange range eye linspace.default logspace.default
    tril_indices triu_indices *_window prims::iota prims::empty* prims::full prims::full_like prims::scalar_tensor"""
UNDEFINED = "empty empty_strided empty_permuted empty_like new_empty new_empty_strided prims::empty*"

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
ASSERTIONS = "_assert_* _functional_assert_* *sym_constrain_range* _linalg_check_errors"

# Pure operators that clone their first argument and then update it, so that their in-place twin saves a copy.
COPIES_BASE = """index_put _unsafe_index_put _index_put_impl index_add index_copy index_fill index_reduce scatter
    scatter_add scatter_reduce masked_scatter put _fused_adam _fused_adamw _fused_adagrad _fused_sgd *_functional
    _c10d_functional::all_reduce* _c10d_functional::broadcast"""

# Their `out` form computes something else, or resizes `out`.
NO_OUT_TWIN = "fft_* binary_cross_entropy"

# In-place twins that the name doesn't give.
IN_PLACE = {"_unsafe_index_put": "index_put_"}

# A rule of dialects/rules/ and its operators. Twins, view copies and foreach operators derive theirs from these.
RULES = {
    "same_as_self": """alias detach lift lift_fresh _conj _neg_view conj positive data prims::view_of
        _c10d_functional::wait_tensor""",
    "select": "select",
    "slice": "slice",
    "narrow": "narrow.default",
    "diagonal": "diagonal",
    "unfold": "unfold",
    "as_strided": "as_strided",
    "expand": "expand broadcast_to",
    "expand_as": "expand_as",
    "permute": "permute prims::transpose",
    "transpose": "transpose swapaxes swapdims",
    "t": "t",
    "numpy_t": "numpy_T",
    "matrix_transpose": "mT mH adjoint",
    "movedim": "movedim moveaxis",
    "squeeze": "squeeze",
    "unsqueeze": "unsqueeze",
    "view_dtype": "view.dtype",
    "view_as_real": "view_as_real",
    "view_as_complex": "view_as_complex",
    "real": "real",
    "imag": "imag",
    "split": "split unsafe_split split_with_sizes unsafe_split_with_sizes",
    "chunk": "chunk unsafe_chunk",
    "tensor_split": "tensor_split.sections tensor_split.indices",
    "unbind": "unbind",
    "broadcast_in_dim": "prims::broadcast_in_dim",
    "view": "view.default _unsafe_view",
    "view_as": "view_as",
    "reshape": "reshape",
    "reshape_as": "reshape_as",
    "reshape_alias": "_reshape_alias",
    "flatten": "flatten ravel",
    "unflatten": "unflatten",
    "clone": "clone",
    "copy": "copy",
    "contiguous": "contiguous",
    "to_copy": """_to_copy prims::convert_element_type empty_like zeros_like ones_like full_like rand_like randn_like
        randint_like""",
    "to": "to type_as",
    "fresh_contiguous": "lift_fresh_copy triu tril layer_norm bernoulli.default _c10d_functional::all_reduce",
    "fresh_like": """fill zero bernoulli.Tensor normal_functional uniform flip random exponential
        cauchy geometric log_normal""",
    "pointwise": """add sub subtract mul multiply neg negative relu clamp clamp_min clamp_max clip maximum minimum
        max.other min.other fmax fmin remainder fmod floor_divide bitwise_* __and__ __or__ __xor__ __lshift__ __rshift__
        gcd lcm lerp addcmul floor ceil round trunc fix frac sign sgn gelu silu mish selu relu6 hardswish hardsigmoid
        heaviside nextafter gelu_backward silu_backward sigmoid_backward tanh_backward""",
    "multiply_add": "prims::fma",
    "pointwise_reversed": "rsub threshold_backward hardtanh_backward",
    "pointwise_float": """div.Tensor div.Scalar divide.Tensor divide.Scalar true_divide addcdiv sin cos tan sinh cosh
        tanh asin acos atan asinh acosh atanh arcsin arccos arctan arcsinh arccosh arctanh atan2 arctan2 sinc exp exp2
        expm1 log log2 log10 log1p logaddexp logaddexp2 logit sqrt rsqrt sigmoid reciprocal erf erfc erfinv lgamma
        digamma i0 deg2rad rad2deg copysign xlogy hypot igamma igammac special_*bessel* special_*polynomial*
        special_airy_ai special_entr special_erf* special_i0* special_i1* special_log_ndtr special_ndtr* special_xlog*
        special_zeta""",
    "pointwise_bool": """eq ne lt le gt ge less less_equal greater greater_equal not_equal logical_* isnan isinf
        isfinite isposinf isneginf signbit""",
    "pointwise_real": "abs absolute",
    "pointwise_self": "hardtanh leaky_relu elu celu threshold softplus hardshrink softshrink nan_to_num",
    "power": "pow square",
    "div_mode": "div.*_mode divide.*_mode",
    "where": "where.self where.Scalar*",
    "masked_fill": "masked_fill",
    "native_dropout": "native_dropout",
    "index": "index _unsafe_index",
    "index_put": "index_put _unsafe_index_put _index_put_impl",
    "masked_index": "_unsafe_masked_index",
    "masked_index_put": "_unsafe_masked_index_put_accumulate",
    "index_update": "index_add index_copy index_reduce",
    "index_fill": "index_fill",
    "scatter": "scatter scatter_add scatter_reduce",
    "masked_scatter": "masked_scatter",
    "gather": "gather",
    "index_select": "index_select",
    "embedding": "embedding",
    "embedding_backward": "embedding_dense_backward",
    "nonzero": "nonzero",
    "masked_select": "masked_select",
    "searchsorted": "searchsorted",
    "bucketize": "bucketize",
    "foreach_norm": "_foreach_norm _foreach_max",
    "fused_optimizer": "_fused_adam _fused_adamw _fused_sgd",
    "sized": "empty zeros ones rand randn empty_strided empty_permuted",
    "full": "full",
    "randint": "randint",
    "new_sized": "new_empty new_zeros new_ones new_full new_empty_strided",
    "scalar_tensor": "scalar_tensor",
    "arange": "arange",
    "iota": "prims::iota",
    "eye": "eye",
    "linspace": "linspace.default",
    "randperm": "randperm",
    "token": "prims::_make_token",
    "inductor_seeds": "prims::inductor_seeds",
    "inductor_lookup_seed": "prims::inductor_lookup_seed",
    "inductor_random": "prims::inductor_random",
    "inductor_randint": "prims::inductor_randint",
    "sum": "sum prod nansum",
    "mean": "mean logsumexp",
    "reduce_same": "amax amin max.default min.default median.default",
    "reduce_bool": "any all",
    "arg_reduce": "argmax argmin count_nonzero",
    "reduce_with_indices": "max.dim min.dim median.dim kthvalue mode",
    "aminmax": "aminmax",
    "deviation": "var std linalg_vector_norm norm",
    "var_mean": "var_mean std_mean",
    "cumulative": "cumsum cumprod",
    "cumulative_with_indices": "cummax cummin",
    "softmax": "_softmax _log_softmax softmax log_softmax _safe_softmax",
    "softmax_backward": "_softmax_backward_data _log_softmax_backward_data",
    "topk": "topk",
    "sort": "sort",
    "argsort": "argsort",
    "nll_loss_forward": "nll_loss_forward",
    "nll_loss_backward": "nll_loss_backward",
    "cat": "cat concat concatenate",
    "stack": "stack",
    "repeat": "repeat",
    "constant_pad": "constant_pad_nd",
    "edge_pad": " ".join(f"{kind}_pad{n}d" for kind in ("reflection", "replication") for n in (1, 2, 3)),
    "roll": "roll",
    "select_backward": "select_backward slice_backward diagonal_backward",
    "mm": "mm mv bmm dot vdot",
    "addmm": "addmm.default addmv baddbmm.default",
    "matmul": "matmul",
    "linear": "linear",
    "int_mm": "_int_mm",
    "scaled_mm": "_scaled_mm",
    "outer": "outer",
    "convolution": "convolution _convolution",
    "conv": "conv1d.default conv2d.default conv3d.default",
    "convolution_backward": "convolution_backward",
    **{f"max_pool<{n}>": f"max_pool{n}d max_pool{n}d_with_indices" for n in (1, 2, 3)},
    **{f"avg_pool<{n}>": f"avg_pool{n}d" for n in (1, 2, 3)},
    **{f"adaptive_pool<{n}>": f"adaptive_avg_pool{n}d _adaptive_avg_pool{n}d adaptive_max_pool{n}d" for n in (1, 2, 3)},
    "low_memory_max_pool": "prims::_low_memory_max_pool_with_offsets",
    "pool_backward": "max_pool*d_with_indices_backward avg_pool*d_backward _adaptive_avg_pool*d_backward",
    "upsample": "upsample_*d.default",
    "rms_norm": "rms_norm",
    "layer_norm": "native_layer_norm",
    "layer_norm_backward": "native_layer_norm_backward",
    "group_norm": "native_group_norm",
    "group_norm_backward": "native_group_norm_backward",
    "batch_norm": "native_batch_norm _native_batch_norm_legit*",
    "batch_norm_backward": "native_batch_norm_backward",
    "attention": "scaled_dot_product_attention",
    "flash_attention_cpu": "_scaled_dot_product_flash_attention_for_cpu",
    "flash_attention_cpu_backward": "_scaled_dot_product_flash_attention_for_cpu_backward",
    "flash_attention": "_scaled_dot_product_flash_attention.default",
    "efficient_attention": "_scaled_dot_product_efficient_attention",
    "cudnn_attention": "_scaled_dot_product_cudnn_attention",
    "attention_backward": """_scaled_dot_product_flash_attention_backward _scaled_dot_product_cudnn_attention_backward
        _scaled_dot_product_efficient_attention_backward""",
    "sym_size": "sym_size.int",
    "sym_stride": "sym_stride.int",
    "sym_numel": "sym_numel",
    "sym_storage_offset": "sym_storage_offset",
    "item": "_local_scalar_dense item",
}
