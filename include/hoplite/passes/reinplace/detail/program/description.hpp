// A tensor program as re-inplacing sees it, with the ways back to the host's names.
#pragma once

#include <map>
#include <vector>

#include <hoplite/ir/region_graph.hpp>
#include <hoplite/passes/reinplace/detail/program/operators.hpp>
#include <hoplite/passes/reinplace/types.hpp>
#include <hoplite/support/id_vector.hpp>

namespace hoplite::detail::bufferizing {

using use_id = id<struct use_tag>;

/// One of the host's operands.
struct use {
  node_id operation;  ///< none for what is returned
  node_id tensor;     ///< as the host names it
  std::uint32_t tag = 0;
  bool needs_contents = true;
  bool is_written = false;
  bool is_required = false;
  bool is_carry = false;
  bool is_there_or_apart =
      false;  ///< an insertion's source lies in the very part that it replaces, or not in the whole
};

/// What holds of a tensor's memory under every plan.
struct whereabouts {
  node_id model{};     ///< it lies exactly where that tensor does, or else in memory that is allocated after that one
  node_id oldest{0U};  ///< its memory is not allocated before this node
};

/// `tensor` may lie in the memory of each source, unless the use that it comes `through` gets a copy.
struct link {
  node_id tensor;
  small_vector<node_id, 2> sources;
  bool is_whole = false;  ///< it is all of one of them
  use_id through{};
  std::pair<node_id, node_id> if_same{};  ///< `is_whole` holds only if these are one buffer
  node_id inserted{};                     ///< the source of the insertion that makes `tensor`
  node_id place{};                        ///< is typed as the part that it replaces
};

struct node_notes {
  node_id operation{};  ///< the host's operation, if this node is one or is a result of one
  /// The tensor in whose coordinates this one's type is: an input or a new tensor of its own region.
  node_id frame{};
  node_id viewed{};
  node_id unshaped{};  ///< it has the elements of that tensor of its frame, and had its sizes before any reshape
  node_id token{};     ///< of an operation whose value is a tuple: a scalar to wait for
  use_id slices{};     ///< of a slice: its base
  whereabouts lies{};
  std::uint32_t use_count = 0;
  bool is_undefined = false;
  bool is_read = false;
  bool is_constant = false;
  bool is_made_up = false;   ///< the host has no such value to copy, or no place for a copy before this call
  bool is_writable = false;  ///< a new tensor, or an argument that is given away
  bool may_be_copy = false;  ///< the host may make this view by copying
};

struct description {
  region_graph graph{program_ops()};
  id_vector<node_id, node_notes> notes;
  id_vector<use_id, use> uses;
  std::map<std::pair<node_id, std::uint32_t>, use_id> use_at;  ///< by call and `call_operand::operand`
  std::vector<link> links;                                     ///< in program order, but a loop's after its region's
  std::vector<node_id> arguments;
  std::vector<std::size_t> writable_arguments;
  std::vector<call_operand> required;
  std::vector<use_id> returned;
};

}  // namespace hoplite::detail::bufferizing
