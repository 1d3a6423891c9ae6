// The rewriting passes on both graph types, compiled once for all tests.
#pragma once

#include <hoplite/passes/functionalize/types.hpp>
#include <hoplite/passes/reinplace/types.hpp>
#include <hoplite/text/module.hpp>
#include <vector>

namespace hoplite_test {

/// With `adjacency_list`, the pass runs on a copy in that IR, which then replaces the module's graph. Node ids in the
/// result are that copy's.
enum class graph_type { flat, adjacency_list };

hoplite::functionalize_result functionalize(hoplite::module& m, hoplite::functionalize_params params = {},
                                            graph_type on = graph_type::flat);
hoplite::reinplace_result reinplace(hoplite::module& m, hoplite::reinplace_params params = {},
                                    graph_type on = graph_type::flat);
std::vector<hoplite::reinplace_decision> decide_reinplace(const hoplite::module& m,
                                                          hoplite::reinplace_params params = {});
void update_meta(hoplite::module& m);

}  // namespace hoplite_test
