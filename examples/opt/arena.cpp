#include "arena.hpp"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <iomanip>
#include <sstream>

#include <hoplite/passes/plan_memory.hpp>
#include <hoplite/text/printer.hpp>

namespace opt {
namespace {

using namespace hoplite;

sym input_symbol(const graph& g, const std::string& wanted) {
  std::optional<sym> found;
  const auto look_in = [&](const sym& number) {
    for_each_symbol(number, [&](std::string_view name, interval range) {
      if (name == wanted) found = sym::symbol(name, range);
    });
  };
  for (const node_id input : g.inputs(graph::entry())) {
    const value_type& type = g.type(input);
    if (type.is_scalar()) look_in(type.scalar());
    if (!type.is_tensor()) continue;
    std::ranges::for_each(type.tensor().sizes, look_in);
    std::ranges::for_each(type.tensor().strides, look_in);
    look_in(type.tensor().offset);
  }
  if (!found) fail("--symbol: no input of the graph has the symbol '", wanted, '\'');
  return *found;
}

/// XML has no way to spell bytes that aren't UTF-8, or control characters.
std::string escaped(const std::string& text) {
  std::string safe;
  for (const char letter : boost::locale::conv::utf_to_utf<char>(text)) {
    const bool is_control = static_cast<unsigned char>(letter) < ' ';
    safe += letter == '&'   ? "&amp;"
            : letter == '<' ? "&lt;"
            : letter == '>' ? "&gt;"
                            : std::string(1, is_control ? '?' : letter);
  }
  return safe;
}

constexpr double margin = 30;
constexpr double panel_width = 1000;
constexpr double panel_height = 400;
constexpr double letter_width = 6;

void draw_panel(std::ostream& out, const arena_report& arena, const arena_size& size, double top) {
  std::int64_t steps = 1;
  for (const arena_report::buffer& each : arena.buffers) steps = std::max(steps, each.planned.end);
  const auto x = [&](std::int64_t step) {
    return margin + panel_width * static_cast<double>(step) / static_cast<double>(steps);
  };
  const auto y = [&](std::int64_t address) {
    return top + panel_height *
                     (1 - static_cast<double>(address) / static_cast<double>(std::max<std::int64_t>(size.bytes, 1)));
  };
  out << "<text x='" << margin << "' y='" << top - 8 << "' font-size='13'>" << to_string(size.device) << ": "
      << size.bytes << " bytes, bound " << size.bound << " (red)";
  for (const auto& [name, value] : arena.symbols) out << ", " << escaped(name) << " = " << value;
  out << ". Addresses rise upwards; " << steps << " steps run to the right.</text>\n<rect x='" << margin << "' y='"
      << top << "' width='" << panel_width << "' height='" << panel_height << "' fill='#f4f4f4'/>\n";
  for (const auto& [subgraph, node, planned, offset, bytes] : arena.buffers) {
    if (planned.placement != buffer_placement::arena || planned.device != size.device) continue;
    const char* const colour = planned.slots > 1 ? "#f6c177" : subgraph.empty() ? "#9ecae1" : "#a1d99b";
    for (std::int64_t slot = 0; slot < planned.slots; ++slot) {
      const std::int64_t low = offset + slot * bytes;
      const double left = x(planned.start), width = x(planned.end) - left, upper = y(low + bytes),
                   height = y(low) - upper;
      out << "<rect x='" << left << "' y='" << upper << "' width='" << width << "' height='" << height << "' fill='"
          << colour << "' stroke='#456' stroke-width='0.4'><title>" << escaped(node) << (subgraph.empty() ? "" : " in ")
          << escaped(subgraph) << ": " << bytes << " bytes at " << low << "</title></rect>\n";
      if (height >= 12 && width >= letter_width * static_cast<double>(node.size() + 1))
        out << "<text x='" << left + 3 << "' y='" << upper + 10 << "'>" << escaped(node) << "</text>\n";
    }
  }
  out << "<path d='M" << margin << ' ' << y(size.bound) << 'h' << panel_width
      << "' stroke='#c00' stroke-dasharray='6 4'/>\n";
}

}  // namespace

arena_report plan_arena(module& m, const options& chosen) {
  name_nodes(m);
  memory_params params{.inputs = m.inputs,
                       .alignment = chosen.alignment,
                       .with_inputs = chosen.arena_inputs,
                       .with_outputs = chosen.arena_outputs,
                       .reorder = chosen.reorder_for_memory};
  if (!chosen.symbols.empty()) params.hints.emplace_back();
  for (const auto& [name, value] : chosen.symbols) params.hints[0].set_hint(input_symbol(m.graph, name), value);
  const memory_plan plan = plan_memory(m.graph, m.ops, params);
  if (params.reorder) {
    for (const node_id node : plan.order) m.graph.move_before(node, {});
  }
  return describe_arena(m.graph, plan, lay_out(plan, plan.hint));
}

std::string draw_arena(const arena_report& arena) {
  const std::vector<arena_size> panels = arena.devices.empty() ? std::vector<arena_size>(1) : arena.devices;
  const double pitch = panel_height + 2 * margin;
  std::ostringstream out;
  out << std::fixed << std::setprecision(2) << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 "
      << panel_width + 2 * margin << ' ' << pitch * static_cast<double>(panels.size())
      << "' font-family='monospace' font-size='10'>\n<rect width='100%' height='100%' fill='white'/>\n";
  for (std::size_t i = 0; i < panels.size(); ++i)
    draw_panel(out, arena, panels[i], margin + pitch * static_cast<double>(i));
  return out.str() + "</svg>\n";
}

}  // namespace opt
