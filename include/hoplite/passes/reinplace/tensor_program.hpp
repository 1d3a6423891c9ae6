// Bufferization: re-inplacing for a host whose operations name their destinations, and whose tensors have no layout.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hoplite/passes/reinplace/types.hpp>
#include <hoplite/shape/type.hpp>
#include <hoplite/support/linkage.hpp>

namespace hoplite {

namespace detail::bufferizing {
class program_builder;
}

/// What to copy, and in which order to run, so that every other operand can stay in its buffer.
struct buffer_plan {
  struct copy {
    node_id tensor;
    node_id before;                   ///< the operation that it goes just before
    std::vector<std::uint32_t> uses;  ///< the tags of the operands that get it
    bool is_written = false;          ///< by the last of its uses. Else it is only read.
    bool needs_contents = true;       ///< else a new buffer of that size will do
    std::string reason{};
    std::vector<node_id> regions{};  ///< every use in the regions of these operations gets it too
    node_id reader{};                ///< the operation that needs the old contents, if one does
  };

  /// What a caller must know of one of the top region's arguments or results.
  struct boundary {
    std::uint32_t group = 0;  ///< those that may share memory have the same
    bool is_read = false;
    bool is_written = false;
    bool may_be_constant = false;  ///< it may lie in a tensor that was allocated `constant`
  };

  std::vector<node_id> order;      ///< the operations, region by region
  std::vector<copy> copies;        ///< to be made in this order
  std::vector<node_id> redundant;  ///< insertions of what is already there: the result is the destination
  std::vector<boundary> arguments;
  std::vector<boundary> results;
  /// For each result: the argument whose buffer it surely is, whole, with that one's sizes or constant ones.
  std::vector<std::optional<std::uint32_t>> returned_arguments;
  /// By tensor: one name for all that surely are one whole buffer.
  std::vector<node_id> buffers;
};

/// The host describes one function in program order, and needs no operator table. Tensors and operations are both
/// `node_id`s. A region may use any tensor that is defined around it. A size that the host doesn't know is
/// `sym::unknown()`.
class tensor_program {
 public:
  using tensors = std::vector<node_id>;
  /// Describes a region that has these arguments, and returns what it yields.
  using region = function_ref<tensors(std::span<const node_id> arguments)>;

  /// Where an operation stands.
  struct site {
    std::string_view name{};
    std::span<const node_id> after{};  ///< the operations that make its scalars; those of its tensors are known
    bool is_fixed = false;             ///< nothing may move past it, as it has an effect
  };

  /// A part of a tensor, with an entry for each dimension.
  struct box {
    dims offsets;
    dims sizes;
    dims strides;
    small_vector<std::size_t, 2> dropped{};  ///< dimensions of size 1 that the part lacks
  };

  struct operand {
    node_id tensor;
    std::uint32_t tag = 0;  ///< the host's name for this use
    bool reads = true;
    bool writes = false;
    bool is_elementwise = false;    ///< each element is read only for the same element of all that is written
    bool must_be_in_place = false;  ///< or else `plan` fails with an `in_place_error`
    std::optional<box> part{};      ///< it reads no more than this; or it replaces all of this, and keeps the rest
  };

  struct carry {
    node_id tensor;
    std::uint32_t tag = 0;
    dims sizes{};       ///< those that hold on every trip
    bool reads = true;  ///< false if the loop surely runs: then only its region may need the contents
  };

  struct results {
    node_id operation;
    tensors values{};
  };

  enum class contents : std::uint8_t { defined, undefined, constant };

  HOPLITE_DECL tensor_program();
  HOPLITE_DECL ~tensor_program();
  tensor_program(const tensor_program&) = delete;
  tensor_program& operator=(const tensor_program&) = delete;

  HOPLITE_DECL node_id argument(const dims& sizes, bool is_writable, std::string_view name);
  HOPLITE_DECL const dims& sizes(node_id tensor) const;

  // Each of these is an operation, and its one result.
  HOPLITE_DECL node_id allocate(const site& at, const dims& sizes, contents holding);
  /// A view of `of.part`.
  HOPLITE_DECL node_id slice(const site& at, const operand& of);
  /// The same elements in the same order. The host may make a view or a copy.
  HOPLITE_DECL node_id reshape(const site& at, node_id tensor, const dims& sizes);
  /// A tensor that may lie anywhere in any of these, or in a new buffer.
  HOPLITE_DECL node_id any_of(const site& at, std::span<const node_id> sources, const dims& sizes);
  /// Stores `source` in `into.part`.
  HOPLITE_DECL node_id insert(const site& at, const operand& source, const operand& into);

  /// Any operation without regions. It has a result for each operand: the new tensor if it writes that, else the old.
  HOPLITE_DECL results operation(const site& at, std::span<const operand> operands);

  /// Exactly one of the regions runs. They have no arguments.
  HOPLITE_DECL results branch(const site& at, std::size_t count, function_ref<tensors(std::size_t)> describe);
  /// The region runs any number of times, and yields the next carries.
  HOPLITE_DECL results loop(const site& at, std::span<const carry> carries, region body);
  /// Likewise, but the runs may overlap. Each ends in insertions into the carries, which must be in place.
  HOPLITE_DECL results parallel_loop(const site& at, std::span<const carry> carries, region body);
  /// What `before` yields is either the loop's results, or the arguments of `after`, which yields the next carries.
  HOPLITE_DECL results while_loop(const site& at, std::span<const carry> carries, region before, region after);

  /// Ends the function. What it returns may share memory.
  HOPLITE_DECL buffer_plan plan(std::span<const operand> returned);

 private:
  std::unique_ptr<detail::bufferizing::program_builder> builder_;
};

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/passes/reinplace/detail/tensor_program_impl.hpp>
#endif
