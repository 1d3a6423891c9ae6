// `--plan-memory`, and its picture.
#pragma once

#include <string>

#include <hoplite/text/module.hpp>
#include <hoplite/text/report.hpp>

#include "options.hpp"

namespace opt {

/// Leaves the graph's nodes named, and in the plan's order.
hoplite::arena_report plan_arena(hoplite::module& m, const options& chosen);

/// An SVG with a panel for each device: steps run to the right, and addresses upwards.
std::string draw_arena(const hoplite::arena_report& arena);

}  // namespace opt
