// Small programs in an abridged graph text, and passes whose results and reports are checked.
#pragma once

#include <algorithm>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "passes/audit.hpp"
#include "support/catch.hpp"
#include "support/passes.hpp"
#include "support/text.hpp"
#include "support/verify.hpp"

namespace hoplite_test {

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

inline constexpr std::string_view scenario_ops = R"(
# op: t::sin(Tensor x, Tensor(a!) result) -> ()
# traits: t::sin overwrites = 'result', elementwise = True
# op: t::sin_cos(Tensor x, Tensor(a!) a, Tensor(b!) b) -> ()
# op: t::bump(Tensor(a!) x) -> ()
# op: t::bump_all(Tensor(a!)[] y) -> ()
# op: t::bump_some(Tensor(a!)?[] y) -> ()
# op: t::maybe(Tensor x, Tensor(a!)? y=None, Tensor(b!)[]? z=None, float eps=0.5) -> ()
# op: t::reverse(Tensor x, Tensor(a!) o) -> ()
# op: t::foo(Tensor(a!) x, Tensor(b!) y) -> ()
# op: t::count(Tensor(a!) x) -> (Tensor, Tensor)
# op: t::twice_(Tensor(a!) x) -> Tensor(a!)
# op: t::sine(Tensor x, *, Tensor(a!) o) -> Tensor(a!)
# traits: t::sine elementwise = True, out_tagged = True
# op: t::log(Tensor x) -> ()
)";

/// `def NAME(inputs)` opens the top graph, and then each subgraph; `def. NAME` nests one level deeper. Lines may omit
/// `torch.ops.` and annotations. `v1(` and `v2(` stand for the wrappers.
class scenario {
 public:
  explicit scenario(std::string_view abridged, graph_type on = graph_type::flat) : m(read(expand(abridged))), on_(on) {
    update_meta(m);
    original_ = m.graph;
  }

  hoplite::functionalize_result functionalize(hoplite::wrapper_form form = hoplite::wrapper_form::v2) {
    hoplite::functionalize_result result = checked(hoplite_test::functionalize(m, {form}, on_));
    INFO(print(m));
    CHECK(writing_calls(m.graph, m.ops).size() <= result.kept_writes.size());
    return result;
  }
  hoplite::reinplace_result reinplace(const hoplite::reinplace_params& params = {}) {
    hoplite::reinplace_result result = checked(hoplite_test::reinplace(m, params, on_));
    INFO(print(m));
    CHECK(copying_calls(m.graph, m.ops).size() <= result.kept_copies.size());
    return result;
  }
  hoplite::reinplace_result round_trip(hoplite::wrapper_form form = hoplite::wrapper_form::v2,
                                       const hoplite::reinplace_params& params = {}) {
    functionalize(form);
    return reinplace(params);
  }

  /// The graph, abridged as it was given.
  std::string text() const {
    std::string result;
    std::istringstream lines(print(m));
    for (std::string line; std::getline(lines, line);) {
      if (line.empty() || line[0] == '#') continue;
      line = line.substr(0, line.find(";  "));
      if (const std::size_t type = line.find(": \"");
          type != std::string::npos && line.find("def ") == std::string::npos) {
        line.erase(type, line.find("\" =") + 1 - type);
      }
      result += line.substr(line.find_first_not_of(' ')) + '\n';
    }
    result = replaced(replaced(result, "torch.ops.", ""), ".default", "");
    return replaced(replaced(result, "higher_order.auto_functionalized_v2", "v2"), "higher_order.auto_functionalized",
                    "v1");
  }

  int count(std::string_view part) const {
    const std::string all = text();
    int found = 0;
    for (std::size_t at = all.find(part); at != std::string::npos; at = all.find(part, at + 1)) ++found;
    return found;
  }

  /// Clones, and scatters that are still out of place.
  int copies() const {
    return count("aten.clone(") + count("_scatter(") + count("aten.index_put(") + count("aten.copy(");
  }

  hoplite::module m;
  std::int64_t extra_bytes = 0;  ///< written beyond the original program, by the last pass's result

 private:
  template <class Result>
  Result checked(Result result) {
    name_nodes(m);
    const verified verdict = verify(original_, m.graph, m.ops, {.inputs = m.inputs});
    INFO(print(m) << verdict.message);
    REQUIRE(static_cast<bool>(verdict));
    REQUIRE(print(read(print(m))) == print(m));
    extra_bytes = verdict.extra_bytes;
    return result;
  }

  static std::string expand(std::string_view abridged) {
    std::string header(scenario_ops);
    std::string code;
    std::string indent;
    std::istringstream lines{std::string(abridged)};
    for (std::string line; std::getline(lines, line);) {
      line.erase(0, line.find_first_not_of(' '));
      if (line.starts_with("#")) {
        header += line + '\n';
      } else if (line.starts_with("def")) {
        const std::size_t name = line.find(' ') + 1;
        const std::size_t open = line.find('(');
        indent = std::string(code.empty() ? 0 : 4 * (name - 3), ' ');
        code += indent + "class " + line.substr(name, open - name) + "(torch.nn.Module):\n";
        code += indent + "    def forward(self, " + line.substr(open + 1) + ":\n";
      } else if (!line.empty()) {
        code.append(indent).append("        ").append(line) += '\n';
      }
    }
    code = replaced(replaced(code, " v2(", " hop.auto_functionalized_v2("), " v1(", " hop.auto_functionalized(");
    code = replaced(replaced(code, "hop.", "torch.ops.higher_order."), "aten.", "torch.ops.aten.");
    return header + replaced(replaced(code, "= t.", "= torch.ops.t."), "(t.", "(torch.ops.t.");
  }

  graph_type on_;
  hoplite::graph original_;
};

}  // namespace hoplite_test

#define BOTH_GRAPH_TYPES GENERATE(hoplite_test::graph_type::flat, hoplite_test::graph_type::adjacency_list)
