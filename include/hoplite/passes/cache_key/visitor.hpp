// The Boost.Graph visitor that hashes a graph, as `cache_key` does.
#pragma once

#include <memory>
#include <string_view>

#include <hoplite/ir/dataflow_graph.hpp>
#include <hoplite/passes/cache_key/types.hpp>
#include <hoplite/support/function_ref.hpp>
#include <hoplite/support/linkage.hpp>

namespace hoplite {

namespace detail::keying {

class key_search;
HOPLITE_DECL std::shared_ptr<key_search> start_search(const ir_index& ir, const cache_key_params& params,
                                                      function_ref<void(std::string_view)> update);
HOPLITE_DECL void hash_through(key_search& search, node_id node, const dataflow_graph& g);
HOPLITE_DECL const cache_key_result& finish_search(key_search& search);

}  // namespace detail::keying

/// Search the top graph, from any vertex: subgraphs are hashed on the way, and the key is that of `cache_key`.
/// Boost.Graph copies a visitor, so all copies of this one feed one hash. The index must outlive the visitor.
template <hasher Hasher = xxh3_hasher>
class key_visitor : public dataflow_visitor {
 public:
  explicit key_visitor(const ir_index& ir, const cache_key_params& params = {})
      : sink_(std::make_shared<sink>()), search_(detail::keying::start_search(ir, params, *sink_)) {}

  void finish_vertex(node_id node, const dataflow_graph& g) const { detail::keying::hash_through(*search_, node, g); }

  /// Fails unless the search has finished the top graph: the key of a part would be a false hit.
  cache_key_result result() const {
    cache_key_result found = detail::keying::finish_search(*search_);
    if (!found.bypassed && !sink_->key) sink_->key = sink_->state.finish();
    found.key = sink_->key;
    return found;
  }

 private:
  struct sink {
    Hasher state;
    std::optional<digest> key;
    void operator()(std::string_view bytes) { state.update(bytes); }
  };

  std::shared_ptr<sink> sink_;
  std::shared_ptr<detail::keying::key_search> search_;
};

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/passes/cache_key/detail/cache_key_impl.hpp>
#endif
