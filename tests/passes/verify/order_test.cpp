// Effects and races.
#include "passes/verify/sketch.hpp"

namespace verify_tests {

TEST_CASE("verify keeps effects in order, with what they read") {
  const auto record = [](sketch& s, node_id of) { s.call("serve::record_metric", of, "tag"); };
  const drawing both = DRAW(record(s, s.x); record(s, s.y));
  rejects(both, DRAW(record(s, s.y); record(s, s.x)), "effect 0");
  rejects(both, DRAW(record(s, s.x)), "effect 1 is missing");
  rejects(DRAW(record(s, s.x)), both, "an effect that the original lacks");
  rejects(DRAW(record(s, s.x); s.call("aten::neg_", s.x)), DRAW(s.call("aten::neg_", s.x); record(s, s.x)), "effect 0");
  const op_id op = program_ops().at("serve::record_metric");
  accepts(both, DRAW(s.call("higher_order::with_effects", s.call("prims::_make_token"), op, list(s.x, "tag"));
                     record(s, s.y)));
  const auto draws = [](bool swapped) {
    return drawing([=](sketch& s) {
      const node_id first = s.call("aten::rand_like", s.x);
      const node_id second = s.call("aten::rand_like", s.x);
      s.output(swapped ? second : first);
    });
  };
  rejects(draws(false), draws(true), "output 0");
}

TEST_CASE("verify sees a race with a collective, element by element") {
  const auto program = [](bool waits_first, int row) {
    return drawing([=](sketch& s) {
      const node_id sent = s.call("_c10d_functional::all_reduce", s.row(s.x, 0), "sum", "0");
      if (waits_first) s.call("_c10d_functional::wait_tensor", sent);
      s.call("aten::neg_", s.row(s.x, row));
      if (!waits_first) s.call("_c10d_functional::wait_tensor", sent);
      s.output(sent);
    });
  };
  rejects(program(true, 0), program(false, 0), "races with");
  accepts(program(true, 1), program(false, 1));
  accepts(program(false, 0), program(false, 0));
}

TEST_CASE("verify sees a race between streams, which an event or a wait prevents") {
  const auto program = [](bool in_place, const drawing& order) {
    return drawing([=](sketch& s) {
      const node_id shared = s.neg(s.x);
      s.call("streams::wait_stream", 1, 0);
      s.call("streams::fork", 0, 1);
      const node_id total = s.call("aten::sum", shared);
      s.call("streams::record_event", 7, 1);
      s.call("streams::join", 1, 0);
      order(s);
      s.output(total, s.call(in_place ? "aten::neg_" : "aten::neg", shared));
    });
  };
  const drawing unordered = DRAW(s.call("streams::wait_stream", 1, 0));
  rejects(program(false, unordered), program(true, unordered), "races with");
  for (const drawing& order : {DRAW(s.call("streams::wait_event", 7, 0)), DRAW(s.call("streams::wait_stream", 0, 1)),
                               DRAW(s.call("streams::synchronize_stream", 1))}) {
    accepts(program(false, order), program(true, order));
  }
}

}  // namespace verify_tests
