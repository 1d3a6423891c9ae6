// What a host can ask about memory: bases, overlap and lifetimes.
#include <hoplite/analysis/lifetimes.hpp>

#include "support/catch.hpp"
#include "support/text.hpp"

namespace questions_test {

using namespace hoplite;

struct analysed {
  explicit analysed(std::string_view text) : m(hoplite_test::read(text)) {}

  node_id at(const char* name) const { return hoplite_test::node_named(m, name); }
  truth overlap(const char* a, const char* b) const {
    CHECK(aliases.overlap(at(a), at(b)) == aliases.overlap(at(b), at(a)));
    return aliases.overlap(at(a), at(b));
  }
  std::string base(const char* value) const { return ir.name(aliases.base(at(value))); }
  std::string last_access(const char* value) const {
    const node_id last = lives.last_access(at(value));
    return last ? ir.name(last) : "";
  }
  bool outlives(const char* value) const { return lives.outlives_body(at(value)); }

  hoplite::module m;
  ir_traits<graph> traits{m.graph, m.ops};
  ir_index ir{traits, m.ops};
  aliasing aliases{ir, m.inputs};
  lifetimes lives{aliases};
};

TEST_CASE("views of one buffer overlap where their elements do, and keep it alive") {
  const analysed g(R"fx(
class f(torch.nn.Module):
    def forward(self, x: "f32[4, 4][4, 1]cpu", unused: "f32[4][1]cpu"):
        y: "f32[4, 4][4, 1]cpu" = torch.ops.aten.neg.default(x)
        left: "f32[4, 2][4, 1]cpu" = torch.ops.aten.slice.Tensor(y, 1, 0, 2)
        right: "f32[4, 2][4, 1]cpu" = torch.ops.aten.slice.Tensor(y, 1, 2, 4)
        bumped: "f32[4, 2][4, 1]cpu" = torch.ops.aten.add_.Tensor(left, 1)
        total: "f32[][]cpu" = torch.ops.aten.sum.default(right)
        turned: "f32[4, 4][1, 4]cpu" = torch.ops.aten.t.default(y)
        rows: "Sym(4)" = torch.ops.aten.sym_size.int(turned, 0)
        return (total, rows)
)fx");
  CHECK(g.base("bumped") == "y");
  CHECK(g.base("total") == "total");
  CHECK(g.overlap("left", "right") == truth::no);
  CHECK(g.overlap("bumped", "turned") == truth::yes);
  CHECK(g.overlap("x", "y") == truth::no);
  CHECK(g.overlap("rows", "y") == truth::no);
  CHECK(g.last_access("left") == "total");
  CHECK(g.last_access("x") == "y");
  CHECK(g.last_access("unused").empty());
  CHECK_FALSE(g.outlives("y"));
  CHECK(g.outlives("x"));
  CHECK(g.outlives("total"));
  CHECK_THROWS_WITH(g.aliases.base(node_id{1000U}), mentions("has no value 1000"));
}

TEST_CASE("inputs that share a storage overlap though nothing writes them") {
  const analysed g(R"fx(
# shared: a b c
# offset: b 2
# offset: c 4
class f(torch.nn.Module):
    def forward(self, a: "f32[4][1]cpu", b: "f32[4][1]cpu", c: "f32[4][1]cpu", d: "f32[4][1]cpu"):
        first: "f32[4][1]cpu" = torch.ops.aten.add.Tensor(a, d)
        second: "f32[4][1]cpu" = torch.ops.aten.neg.default(b)
        return (first, second)
)fx");
  CHECK(g.overlap("a", "b") == truth::yes);
  CHECK(g.overlap("a", "c") == truth::no);
  CHECK(g.overlap("a", "d") == truth::no);
  CHECK(g.last_access("a") == "second");
  CHECK(g.last_access("d") == "first");
}

TEST_CASE("a branch that returns its operand makes the result a possible alias") {
  const analysed g(R"fx(
class f(torch.nn.Module):
    def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
        y: "f32[4][1]cpu" = torch.ops.aten.neg.default(x)
        z: "f32[4][1]cpu" = torch.ops.aten.neg.default(x)
        keep = self.keep
        make = self.make
        cond = torch.ops.higher_order.cond(p, keep, make, (y, z))
        r: "f32[4][1]cpu" = cond[0]
        total: "f32[][]cpu" = torch.ops.aten.sum.default(r)
        return (total,)

    class keep(torch.nn.Module):
        def forward(self, a: "f32[4][1]cpu", b: "f32[4][1]cpu"):
            return (a,)

    class make(torch.nn.Module):
        def forward(self, c: "f32[4][1]cpu", d: "f32[4][1]cpu"):
            e: "f32[4][1]cpu" = torch.ops.aten.add.Tensor(c, d)
            return (e,)
)fx");
  CHECK(g.base("r") == "r");
  CHECK(g.overlap("r", "y") == truth::maybe);
  CHECK(g.overlap("r", "z") == truth::no);
  CHECK(g.last_access("y") == "total");
  CHECK(g.last_access("z") == "cond");
  CHECK(g.overlap("c", "d") == truth::maybe);
  CHECK(g.overlap("c", "e") == truth::no);
  CHECK_THROWS_WITH(g.aliases.overlap(g.at("x"), g.at("e")), mentions("different bodies"));
}

TEST_CASE("views by storage address are not told apart on strides that no kernel promises") {
  const analysed g(R"fx(
class f(torch.nn.Module):
    def forward(self, x: "f32[1, 2, 2, 2][8, 4, 2, 1]cpu", w: "f32[2, 2, 1, 1][2, 1, 1, 1]cpu"):
        y: "f32[1, 2, 2, 2][8, 4, 2, 1]cpu" = torch.ops.aten.convolution.default(x, w, None, [1, 1], [0, 0], [1, 1], False, [0, 0], 1)
        front_of_y: "f32[4][1]cpu" = torch.ops.aten.as_strided.default(y, [4], [1], 0)
        plane_of_y: "f32[1, 2, 2][8, 2, 1]cpu" = torch.ops.aten.select.int(y, 1, 1)
        front_of_x: "f32[4][1]cpu" = torch.ops.aten.as_strided.default(x, [4], [1], 0)
        plane_of_x: "f32[1, 2, 2][8, 2, 1]cpu" = torch.ops.aten.select.int(x, 1, 1)
        return (front_of_y, plane_of_y, front_of_x, plane_of_x)
)fx");
  CHECK(g.overlap("front_of_y", "plane_of_y") == truth::maybe);
  CHECK(g.overlap("front_of_x", "plane_of_x") == truth::no);
}

TEST_CASE("a collective uses its buffers until it is waited for") {
  const analysed g(R"fx(
class f(torch.nn.Module):
    def forward(self, x: "f32[4][1]cpu"):
        sent: "f32[4][1]cpu" = torch.ops.aten.neg.default(x)
        started: "f32[4][1]cpu" = torch.ops._c10d_functional.all_reduce.default(sent, 'sum', '0')
        lost: "f32[4][1]cpu" = torch.ops.aten.neg.default(x)
        done: "f32[4][1]cpu" = torch.ops._c10d_functional.wait_tensor.default(started)
        forgotten: "f32[4][1]cpu" = torch.ops._c10d_functional.all_reduce.default(lost, 'sum', '0')
        return (done,)
)fx");
  CHECK(g.last_access("sent") == "done");
  CHECK_FALSE(g.outlives("sent"));
  CHECK(g.outlives("lost"));
}

TEST_CASE("an opaque call may keep what it is given, and return it later") {
  const analysed g(R"fx(
# op: demo::stash(Tensor x) -> ()
# op: demo::fetch() -> Tensor
# traits: demo::stash opaque = True
# traits: demo::fetch opaque = True
class f(torch.nn.Module):
    def forward(self, x: "f32[4][1]cpu"):
        given: "f32[4][1]cpu" = torch.ops.aten.neg.default(x)
        apart: "f32[4][1]cpu" = torch.ops.aten.neg.default(x)
        stash = torch.ops.demo.stash.default(given)
        back: "f32[4][1]cpu" = torch.ops.demo.fetch.default()
        total: "f32[4][1]cpu" = torch.ops.aten.add.Tensor(back, apart)
        return (total,)
)fx");
  CHECK(g.overlap("given", "back") == truth::maybe);
  CHECK(g.overlap("apart", "back") == truth::no);
  CHECK(g.last_access("given") == "total");
  CHECK(g.outlives("given"));
  CHECK_FALSE(g.outlives("apart"));
}

}  // namespace questions_test
