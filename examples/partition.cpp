// Splits a joint graph into its forward and backward halves, and says what is saved between them.
//
//   partition [--partition N JOINT.fx FORWARD.fx BACKWARD.fx]
//
// The first N outputs are the forward graph's. As in PyTorch, the names of the backward graph's inputs start with
// `tangents`. With no arguments it prints the halves of a small graph.
#include <charconv>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include <hoplite/dialects/shipped.hpp>
#include <hoplite/passes/partition.hpp>
#include <hoplite/text/printer.hpp>
#include <hoplite/text/reader.hpp>

using namespace hoplite;

namespace {

constexpr std::string_view sample = R"(
class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[1024][1]cpu", tangents_1: "f32[1024][1]cpu"):
        inner: "f32[1024][1]cpu" = torch.ops.aten.sin.default(x)
        outer: "f32[1024][1]cpu" = torch.ops.aten.sin.default(inner)
        outer_slope: "f32[1024][1]cpu" = torch.ops.aten.cos.default(inner)
        inner_slope: "f32[1024][1]cpu" = torch.ops.aten.cos.default(x)
        halfway: "f32[1024][1]cpu" = torch.ops.aten.mul.Tensor(tangents_1, outer_slope)
        gradient: "f32[1024][1]cpu" = torch.ops.aten.mul.Tensor(halfway, inner_slope)
        return (outer, gradient)
)";

struct texts {
  std::string forward;
  std::string backward;
};

texts split(const module& joint, std::size_t forward_outputs) {
  if (!joint.inputs.shared.empty() || !joint.inputs.donated.empty())
    fail("this program takes no shared or donated inputs");
  partition_params params{.forward_outputs = forward_outputs};
  const auto inputs = joint.graph.inputs(graph::entry());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (joint.graph.name(inputs[i]).starts_with("tangents")) params.tangents.push_back(i);
  }
  const partition_result halves = partition(joint.graph, joint.ops, params);
  std::cout << "saved " << to_string(halves.saved_bytes) << " bytes in " << halves.saved_values << " values; "
            << halves.rerun.size() << " calls run again\n";
  const auto text_of = [&](const graph& half) {
    return print_graph({.ops = joint.ops, .graph = half, .declarations = joint.declarations});
  };
  return {text_of(halves.forward), text_of(halves.backward)};
}

std::string contents(const std::string& path) {
  std::ostringstream text;
  if (!(text << std::ifstream(path, std::ios::binary).rdbuf())) fail("cannot read ", path);
  return text.str();
}

void write(const std::string& path, const std::string& text) {
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush)) fail("cannot write ", path);
}

std::size_t count_in(const std::string& text) {
  std::size_t count = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (problem != std::errc{} || end != text.data() + text.size()) fail("'", text, "' is not a number of outputs");
  return count;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.empty()) {
    const texts halves = split(read_graph(sample, shipped_ops()), 1);
    std::cout << halves.forward << '\n' << halves.backward;
    return 0;
  }
  if (words.size() != 5 || words[0] != "--partition")
    fail("usage: partition [--partition N JOINT.fx FORWARD.fx BACKWARD.fx]");
  const texts halves = split(read_graph(contents(words[2]), shipped_ops(), words[2]), count_in(words[1]));
  write(words[3], halves.forward);
  write(words[4], halves.backward);
} catch (const error& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}
