// The public visitors under Boost.Graph's own search, held to the passes' results.
#include <boost/graph/depth_first_search.hpp>
#include <filesystem>
#include <hoplite/analysis/aliasing.hpp>
#include <hoplite/analysis/view_base_visitor.hpp>
#include <hoplite/passes/cache_key.hpp>
#include <hoplite/passes/cache_key/visitor.hpp>
#include <hoplite/passes/reinplace.hpp>
#include <hoplite/passes/reinplace/visitor.hpp>

#include "support/catch.hpp"
#include "support/list_ir.hpp"
#include "support/text.hpp"

namespace visitors_test {

using namespace hoplite;

/// From the last node the search finishes operands first, but not in program order.
enum class start { first_vertex, last_vertex, every_body };

template <class Visitor>
void search(const ir_index& ir, start from, const Visitor& visitor) {
  for (const body_id body : ir.bodies()) {
    if (ir.values(body).empty() || (body != ir.entry() && from != start::every_body)) continue;
    const node_id root = from == start::last_vertex ? ir.values(body).back() : ir.values(body).front();
    boost::depth_first_search(dataflow_graph(ir, body), boost::visitor(visitor).root_vertex(root));
  }
}

std::string spelled(const std::vector<reinplace_decision>& decisions) {
  std::string text;
  for (const reinplace_decision& each : decisions) {
    text += detail::concat(each.candidate.node.index, " on ", each.candidate.base.index, ": ",
                           static_cast<int>(each.verdict), ' ', each.reason, '\n');
  }
  return text;
}

/// Notes each call's verdicts at the moment that the search finishes it.
struct early_verdicts : eligibility_visitor {
  early_verdicts(const ir_index& ir, const reinplace_params& params, std::vector<reinplace_decision>& log)
      : eligibility_visitor(ir, params), seen(&log) {}

  void finish_vertex(node_id node, const dataflow_graph& g) const {
    eligibility_visitor::finish_vertex(node, g);
    for (const reinplace_decision& each : decisions(node)) seen->push_back(each);
  }

  std::vector<reinplace_decision>* seen;
};

template <class G>
void check_against_passes(const G& g, const hoplite::module& m, start from) {
  ir_traits<G> traits{g, m.ops};
  const ir_index ir{traits, m.ops};

  const key_visitor hashing(ir, {.inputs = m.inputs});
  search(ir, from, hashing);
  const cache_key_result key = cache_key(g, m.ops, {.inputs = m.inputs});
  CHECK(hashing.result().key == key.key);
  CHECK(hashing.result().bypassed.value_or(bypass{}).reason == key.bypassed.value_or(bypass{}).reason);
  CHECK(hashing.result().attributes == key.attributes);

  const view_base_visitor bases(ir);
  search(ir, from, bases);
  const aliasing aliases(ir, m.inputs);
  for (const body_id body : ir.bodies()) {
    CHECK(
        std::ranges::all_of(ir.values(body), [&](node_id value) { return bases.base(value) == aliases.base(value); }));
  }

  const eligibility_visitor eligible(ir, {.inputs = m.inputs});
  search(ir, from, eligible);
  const std::string decided = spelled(decide_reinplace(g, m.ops, {.inputs = m.inputs}));
  CHECK(spelled(eligible.decisions()) == decided);

  std::vector<reinplace_decision> early;
  search(ir, start::first_vertex, early_verdicts(ir, {.inputs = m.inputs}, early));
  CHECK(decided.starts_with(spelled(early)));
}

TEST_CASE("visitors under depth_first_search give the passes' results, on either IR and from any vertex") {
  std::size_t graphs = 0;
  for (const char* folder : {"graphs", "inplace", "keys", "collectives"}) {
    for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(HOPLITE_TEST_DATA) / folder)) {
      if (file.path().extension() != ".fx" || file.file_size() > 30'000) continue;
      INFO(file.path());
      const hoplite::module m = hoplite_test::read_file(file.path());
      check_against_passes(m.graph, m, start::first_vertex);
      check_against_passes(m.graph, m, start::every_body);
      check_against_passes(hoplite_test::to_list_ir(m.graph, m.ops), m, start::last_vertex);
      ++graphs;
    }
  }
  CHECK(graphs > 50);
}

constexpr std::string_view row_update = R"(
class f(torch.nn.Module):
    def forward(self, x: "f32[4, 3][3, 1]cpu"):
        y: "f32[4, 3][3, 1]cpu" = torch.ops.aten.neg.default(x)
        row: "f32[3][1]cpu" = torch.ops.aten.select.int(y, 0, 1)
        new: "f32[3][1]cpu" = torch.ops.aten.neg.default(row)
        whole: "f32[4, 3][3, 1]cpu" = torch.ops.aten.select_scatter.default(y, new, 0, 1)
        return (whole,)
)";

TEST_CASE("a visitor answers only for what the search has reached") {
  const hoplite::module m = hoplite_test::read(row_update);
  const auto at = [&](const char* name) { return hoplite_test::node_named(m, name); };
  ir_traits<graph> traits{m.graph, m.ops};
  const ir_index ir{traits, m.ops};
  const dataflow_graph top(ir, ir.entry());
  const view_base_visitor bases(ir);
  const key_visitor hashing(ir);
  const eligibility_visitor eligible(ir);
  bases.finish_vertex(at("row"), top);
  hashing.finish_vertex(at("row"), top);
  eligible.finish_vertex(at("row"), top);

  CHECK(bases.base(at("row")) == at("y"));
  CHECK_FALSE(bases.base(at("new")));
  CHECK_THROWS_WITH(hashing.result(), mentions("has not finished the top graph"));
  CHECK_THROWS_WITH(eligible.decisions(at("whole")), mentions("has not finished whole"));
  CHECK_THROWS_WITH(eligible.decisions(), mentions("has not finished"));
  CHECK_THROWS_WITH(eligible.decisions(node_id{}), mentions("empty node_id"));

  eligible.finish_vertex(at("whole"), top);
  CHECK(eligible.decisions(at("whole")).at(0).verdict == reuse::in_place);

  const ir_index other{traits, m.ops};
  CHECK_THROWS_WITH(search(other, start::first_vertex, hashing), mentions("another graph's index"));
  CHECK_THROWS_WITH(search(other, start::first_vertex, eligible), mentions("another graph's index"));
}

TEST_CASE("a graph without a vertex has its key all the same") {
  const hoplite::module m =
      hoplite_test::read("class f(torch.nn.Module):\n    def forward(self):\n        return ()\n");
  ir_traits<graph> traits{m.graph, m.ops};
  const ir_index ir{traits, m.ops};
  CHECK(key_visitor(ir).result().key.value() == cache_key(m.graph, m.ops).key);
  CHECK(eligibility_visitor(ir).decisions().empty());
}

}  // namespace visitors_test
