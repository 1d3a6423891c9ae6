// The library's entry points as hoplite-opt calls them. Each has a file of its own, so that they compile in parallel.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include <hoplite/passes/verify/types.hpp>
#include <hoplite/text/module.hpp>
#include <hoplite/text/report.hpp>

#include "caching.hpp"

namespace opt {

hoplite::module read_text(std::string_view text, hoplite::op_table ops, std::string_view file, std::size_t graph,
                          bool check_views);
std::vector<std::string> contradictions(const hoplite::module& source);
std::string print_text(const hoplite::module& source);
void name_new_nodes(hoplite::module& source);

pass_notes run_functionalize(hoplite::module& source, hoplite::wrapper_form form);
pass_notes run_reinplace(hoplite::module& source, hoplite::reinplace_params params);
std::string reinplace_analysis(const hoplite::module& source, hoplite::reinplace_params params);
pass_notes run_update_meta(hoplite::module& source);
hoplite::verify_result run_verify(const hoplite::graph& before, const hoplite::module& after);

hoplite::graph_cost measure(const hoplite::module& source);
std::string json_report(const hoplite::report& found);
std::string picture(const hoplite::module& source, std::span<const hoplite::copy_note> copies);

}  // namespace opt
