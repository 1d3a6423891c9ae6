// The declaration of an operator: all that any pass knows about it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <hoplite/ops/subgraph_layout.hpp>
#include <hoplite/ops/twin_proof.hpp>
#include <hoplite/support/fixed_list.hpp>

namespace hoplite {

class value_type;
struct shape_call;

/// Infers a call's type: see shape_call.hpp.
using shape_rule = value_type (*)(shape_call&);

/// A call with any effect keeps its order among the others, and is never dropped or repeated.
/// A `stream` effect switches or orders device streams, so the calls around it may run in any order.
enum class effect : std::uint8_t { none, ordered, random, collective, assertion, stream };

/// The operators that passes create or see through. Each has the parameters of the PyTorch operator beside it.
enum class role : std::uint8_t {
  none,
  getitem,            ///< (Any tuple, Any index): a position, or a key of a map
  attribute,          ///< (str name, str? digest): a constant, or an opaque object, that outlives the call
  clone,              ///< aten::clone
  copy,               ///< aten::copy
  copy_into,          ///< aten::copy_
  alias,              ///< aten::alias
  slice,              ///< aten::slice.Tensor
  as_strided,         ///< aten::as_strided
  view_dtype,         ///< aten::view.dtype
  empty_like,         ///< aten::empty_like
  empty_strided,      ///< aten::empty_strided
  new_empty_strided,  ///< aten::new_empty_strided
  size,               ///< aten::sym_size.int
  stride,             ///< aten::sym_stride.int
  storage_offset,     ///< aten::sym_storage_offset
  functional_v1,      ///< (Op op, Any[] arguments): the arguments of `op`, in its schema's order
  functional_v2,      ///< (Op op, Any[] arguments, Tensor[] bases): likewise, some of them a `base_view`
  with_effects,       ///< (Tensor token, Op op, Any[] arguments): likewise; returns a token, then op's results
  kernel_mutation,    ///< has `kwargs` (a dict), and `writes`: the keys that the kernel stores to, or None for all
  kernel_functional,  ///< has the same parameters by name, and `tensors_to_clone`; returns a map with those keys
  view_as_real,       ///< aten::view_as_real
  view_as_complex,    ///< aten::view_as_complex
  switch_stream,      ///< streams::fork
  record_event,       ///< streams::record_event
  wait_event,         ///< streams::wait_event
  wait_stream,        ///< streams::wait_stream
  synchronize,        ///< streams::synchronize_device
  permute,            ///< aten::permute
  view,               ///< aten::view
};

namespace detail {

inline constexpr std::size_t role_count = static_cast<std::size_t>(role::view) + 1;

/// A flag that remembers whether the declaration gave it.
class declared_flag {
 public:
  constexpr declared_flag() = default;
  constexpr declared_flag(bool value) : given_(true), value_(value) {}
  constexpr bool value_or(bool fallback) const { return given_ ? value_ : fallback; }

 private:
  bool given_ = false;
  bool value_ = false;
};

}  // namespace detail

/// Traits name parameters ("a, b") and other operators ("aten::add_.Tensor"), and are given in the order below. Passes
/// trust the defaults: no write, alias or effect that the schema hides, and a twin that is right at every layout.
struct op_def {
  std::string_view schema{};

  /// By default an ordinary operator is cacheable, and one that takes a subgraph or an operator is not.
  detail::declared_flag cacheable{};
  /// Enters the cache key. Raise it when the operator's meaning changes.
  int version = 0;
  /// A call is cacheable only if it gives all these arguments, such as a kernel's source.
  std::string_view cacheable_with{};
  /// Labels and table indices, which don't shape the result and stay out of the key.
  std::string_view unkeyed{};

  /// Written in full and never read. On a pure operator: its in-place twin does that.
  std::string_view overwrites{};
  /// Written, though the schema doesn't say so.
  std::string_view also_writes{};
  /// A boolean parameter. A call that sets it false doesn't make the writes of `also_writes`.
  std::string_view also_writes_if{};
  /// Only their sizes, strides or dtype are read.
  std::string_view shape_only{};
  /// The result is a view of this argument, though the schema doesn't say so.
  std::string_view aliases{};
  /// The result is a view of this argument or a copy. The shape rule may settle which.
  std::string_view may_alias{};

  /// Each element of a result or written argument depends only on the same element of the others.
  bool elementwise = false;
  /// Reads no tensor's contents, so running it again is as good as copying its result.
  bool factory = false;
  /// The result's contents are undefined.
  bool undefined = false;
  /// The result has the first argument's strides and storage offset. View scatters need not say so.
  bool keeps_layout = false;
  /// Depends on where the first argument lies in its storage, as as_strided does.
  bool addresses_storage = false;
  /// A view that shows other values than its storage holds, such as a lazy conjugate.
  bool transforms = false;
  /// PyTorch's `out` tag: the functional wrapper allocates the written arguments, and takes no bases.
  bool out_tagged = false;
  /// May write, resize or alias any tensor that it is given. Passes leave those tensors alone.
  bool opaque = false;
  /// An operator that returns nothing and writes nothing has an ordered effect without saying so.
  effect effects = effect::none;

  /// The call copies its operands and then updates the copies, as index_put does, so `in_place` saves a copy.
  bool copies_base = false;
  /// The twin with the same parameters that writes, in place, what this operator returns last.
  std::string_view in_place{};
  /// The twin that takes these parameters and a tensor to write the result to.
  std::string_view out{};
  /// This is (base, source, ...) -> a copy of base with source stored in the named view(base, ...).
  std::string_view scatter_of{};
  /// This turns its first argument, in place, into the named view of it, as `t_` does.
  std::string_view restrides{};

  hoplite::role role = role::none;

  fixed_list<subgraph_def, 3> subgraphs{};
  /// Graph text in the v2 wrapper names this operator's parameters so, one name each; a name that ends in `#` numbers
  /// a list's items ("pred, true_fn, false_fn, operand#"). By default, positional arguments are arg0, arg1 and so on.
  std::string_view wrapped_names{};
  /// A string parameter that lists which of a subgraph's inputs are written, as "2,3". Passes keep it true.
  std::string_view lists_writes_in{};

  shape_rule rule = nullptr;

  /// Of a twin: the layouts and overlaps at which a pass may put it in its pure operator's place.
  twin_proof proven{};
  /// It returns before its work is done: it reads its operands and writes its results until they are waited for.
  bool asynchronous = false;
  /// It returns once the asynchronous calls that write this argument's storage are done.
  std::string_view waits_for{};
  /// Its one result is new and contiguous, whatever layouts its operands have. Other kernels' strides are a guess.
  bool returns_contiguous = false;
  /// For an operator that is not `elementwise` as a whole: it reads each element of these only to compute the same
  /// element of what it writes, and before it writes that.
  std::string_view elementwise_in{};
  /// It hands a subgraph's carried results on as they are, so one carry's memory may come back as another's.
  bool exchanges_carries = false;
  /// This is (tensors, dim) -> a tensor whose named views along `dim` are those tensors, in order. The view takes
  /// (self, dim, start, end, ...), as `slice` does for `cat`, or (self, dim, index), as `select` does for `stack`.
  std::string_view joins{};
};

}  // namespace hoplite
