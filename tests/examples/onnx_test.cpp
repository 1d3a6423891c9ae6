#include <onnx/defs/parser.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <numeric>
#include <set>

#include "analysis.hpp"
#include "shapes.hpp"
#include "support/catch.hpp"
#include "values.hpp"

namespace {

using Catch::Matchers::Contains;
using hoplite::reuse;
using lines = std::vector<std::string>;

onnx::ModelProto parsed(const std::string& graph, int opset = 16) {
  const std::string text = "<ir_version: 8, opset_import: [\"\": " + std::to_string(opset) +
                           R"(, "mine": 1, "ai.onnx.preview.training": 1]> g )" + graph;
  onnx::ModelProto model;
  const auto status = onnx::OnnxParser::Parse(model, text.c_str());
  INFO(status.ErrorMessage());
  REQUIRE(status.IsOK());
  return model;
}

/// "y=x" for each node that reuses a buffer, and "y=copy(x)" for each that must copy one.
lines reuses(const std::string& graph, const lines& donated = {}) {
  onnx::ModelProto model = parsed(graph);
  onnx_host::annotate(model);
  lines found;
  for (const auto& each : onnx_host::analyse(model, donated).verdicts) {
    CHECK(each.reason.empty() == (each.verdict == reuse::in_place));
    if (each.verdict == reuse::in_place) found.push_back(each.node->output(0) + '=' + each.input);
    if (each.verdict == reuse::on_copy) found.push_back(each.node->output(0) + "=copy(" + each.input + ')');
  }
  return found;
}

std::string key_of(const onnx::ModelProto& model) {
  const hoplite::cache_key_result result = onnx_host::analyse(model).key;
  return result.key ? to_string(*result.key) : "none: " + result.bypassed->reason;
}

/// Names every value after its place in the order of first mention, and drops all other labels.
void rename(onnx::GraphProto& graph, std::map<std::string, std::string>& names) {
  const auto change = [&](std::string* name) {
    if (!name->empty()) *name = names.try_emplace(*name, "v" + std::to_string(names.size())).first->second;
  };
  graph.clear_name();
  graph.clear_doc_string();
  for (auto& input : *graph.mutable_input()) change(input.mutable_name());
  for (auto& constant : *graph.mutable_initializer()) change(constant.mutable_name());
  for (auto& node : *graph.mutable_node()) {
    node.clear_name();
    node.clear_doc_string();
    for (auto& name : *node.mutable_input()) change(&name);
    for (auto& name : *node.mutable_output()) change(&name);
    for (auto& attribute : *node.mutable_attribute()) {
      if (attribute.has_g()) rename(*attribute.mutable_g(), names);
      if (attribute.has_t()) attribute.mutable_t()->clear_name();
      if (node.op_type() != "Gradient") continue;
      if (attribute.has_s()) change(attribute.mutable_s());
      for (auto& name : *attribute.mutable_strings()) change(&name);
    }
  }
  for (auto& output : *graph.mutable_output()) change(output.mutable_name());
  for (auto& each : *graph.mutable_value_info()) change(each.mutable_name());
}

/// Plays the top graph with the buffers as decided, and checks that each read finds the value that it names.
void check_reads(const onnx::GraphProto& graph, const onnx_host::model_analysis& analysis, const lines& donated) {
  std::map<std::string, std::string> origin;  // of a view
  std::set<std::string> writable(donated.begin(), donated.end());
  std::set<std::string> lost;
  const auto root = [&](const std::string& name) { return origin.contains(name) ? origin[name] : name; };
  for (const onnx::NodeProto& node : graph.node()) {
    if (node.op_type() != "Shape" && node.op_type() != "Size") {
      for (const std::string& input : node.input()) CHECK_FALSE(lost.contains(root(input)));
    }
    if (std::set<std::string>{"Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze"}.contains(node.op_type())) {
      origin[node.output(0)] = root(node.input(0));
    } else if (node.op_type() != "Constant") {
      writable.insert(node.output().begin(), node.output().end());
    }
    for (const auto& each : analysis.verdicts) {
      if (each.node != &node || each.verdict != reuse::in_place) continue;
      CHECK(writable.contains(root(each.input)));
      lost.insert(root(each.input));
    }
  }
  for (const auto& output : graph.output()) CHECK_FALSE(lost.contains(root(output.name())));
}

}  // namespace

TEST_CASE("an element-wise node takes a dead buffer of its result's type") {
  CHECK(reuses("(float[N,4] x) => (float[N,4] y) { a = Neg(x) b = Relu(a) y = Mul(b, b) }") == lines{"b=a", "y=b"});
  CHECK(reuses("(float[4] x) => (float[4] y) { y = Neg(x) }", {"x"}) == lines{"y=x"});
  CHECK(reuses("(float[4] x) => (float[4] y) { a = Neg(x) b = Relu(a) y = Sub(a, b) }") == lines{"y=b"});
  CHECK(reuses("(float[4] x, float[3,4] z) => (float[3,4] y) { a = Neg(x) y = Add(a, z) }").empty());
  CHECK(reuses("(float[N] x, float[M] z) => (float[?] y) { a = Neg(x) y = Add(a, z) }").empty());
  CHECK(reuses("(float[4] x) => (bool[4] y) { a = Neg(x) y = IsNaN(a) }").empty());
  CHECK(reuses("(float[] x) => (float[] y) { a = Neg(x) y = Relu(a) }").empty());
  CHECK(reuses("() => (float[1] y) { a = Constant<value = float[1] {1.0}>() y = Relu(a) }").empty());
  CHECK(reuses("(float[4] x) => (float[4] y, int64[1] n) { a = Neg(x) y = Relu(a) n = Shape(a) }") == lines{"y=a"});
}

TEST_CASE("whatever may share a buffer keeps it alive") {
  const std::string sharer = GENERATE("v = Identity(a)", "v = Flatten(a)", "v = Dropout(a)", "v = Cast<to = 1>(a)",
                                      "s = SequenceConstruct(x, a) v = SequenceAt(s, i)", "v = mine.Secret(a)");
  CAPTURE(sharer);
  const std::string start = "(float[2,2] x, int64 i) => (float[2,2] y, float[2,2] z) { a = Neg(x) " + sharer;
  CHECK(reuses(start + " y = Relu(a) z = Transpose(v) }").empty());
  if (sharer.find("Secret") == std::string::npos)
    CHECK(reuses(start + " z = Transpose(v) y = Relu(a) }") == lines{"y=a"});
}

TEST_CASE("a view of an input is the caller's, and a real cast is not") {
  CHECK(reuses("(float[2,2] x) => (float[2,2] y) { v = Flatten(x) y = Relu(v) }").empty());
  CHECK(reuses("(int32[2] x) => (float[2] y) { v = Cast<to = 1>(x) y = Relu(v) }") == lines{"y=v"});
}

TEST_CASE("sizes that are computed at run time don't hide the rank") {
  const std::string maker = GENERATE("v = Reshape(a, s)", "v = Expand(a, s)", "v = Slice(a, s, s)");
  CAPTURE(maker);
  CHECK(reuses("(float[N,4] x, int64[2] s) => (float[] y) { a = Neg(x) " + maker + " y = Relu(v) }") == lines{"y=v"});
}

TEST_CASE("a scatter may not read what it writes") {
  const std::string start = "(float[4] x, int64[4] i) => (float[4] y) { a = Neg(x) ";
  CHECK(reuses(start + "y = ScatterElements(a, i, x) }") == lines{"y=a"});
  CHECK(reuses(start + "v = Identity(a) y = ScatterElements(a, i, v) }").empty());
}

TEST_CASE("a value that a nested subgraph captures is read there") {
  const std::string branches = R"(z = If(c) <
      then_branch = t () => (float[4] p) { p = If(c) <then_branch = tt () => (float[4] q) { q = Softmax(a) },
                                                      else_branch = te () => (float[4] r) { r = Softmax(x) }> },
      else_branch = e () => (float[4] s) { s = Softmax(x) }> )";
  const std::string start = "(float[4] x, bool c) => (float[4] y, float[4] z) { a = Neg(x) ";
  CHECK(reuses(start + "y = Relu(a) " + branches + "}").empty());
  CHECK(reuses(start + branches + "y = Relu(a) }") == lines{"y=a"});
}

TEST_CASE("a loop's body may write its state, but not what it captures") {
  const auto loop = [](const std::string& target) {
    return "(float[8] x, int64[1,1] i, float[1] u, int64 n, bool c) => (float[8] y) { a = Neg(x) y = Loop(n, c, x) <"
           "body = b (int64 k, bool go, float[8] s) => (bool on, float[8] t) { on = Identity(go) t = ScatterND(" +
           target + ", i, u) }> }";
  };
  CHECK(reuses(loop("s"), {"x"}) == lines{"t=s", "y=x"});
  CHECK(reuses(loop("s")) == lines{"t=s", "y=copy(x)"});
  CHECK(reuses(loop("a")).empty());
}

TEST_CASE("a scan updates its state in place") {
  CHECK(reuses(R"((float[8] x, int64[5,1,1] is, float[1] u) => (float[8] y) { a = Neg(x)
      y = Scan(a, is) <num_scan_inputs = 1,
                       body = b (float[8] s, int64[1,1] i) => (float[8] t) { t = ScatterND(s, i, u) }> })") ==
        lines{"t=s", "y=a"});
}

TEST_CASE("the key ignores names, and nothing else") {
  const std::string graph = "(float[N,2] x) => (float[N,2] y) { y = HardSigmoid<alpha = 0.5, beta = 0.25>(x) }";
  CHECK(key_of(parsed(graph)) ==
        key_of(parsed("(float[M,2] p) => (float[M,2] q) { q = HardSigmoid<beta = 0.25, alpha = 0.5>(p) }")));
  std::set<std::string> keys{key_of(parsed(graph)), key_of(parsed(graph, 15))};
  for (const std::string other : {
           "(float[N,2] x) => (float[N,2] y) { y = HardSigmoid<alpha = 0.25, beta = 0.5>(x) }",
           "(float[] x) => (float[] y) { y = Neg(x) }",
           "(int32[] x) => (int32[] y) { y = Neg(x) }",
           "(float[1] x) => (float[1] y) <float[1] w = {1.0}> { y = Add(x, w) }",
           "(float[1] x) => (float[1] y) <float[1] w = {2.0}> { y = Add(x, w) }",
           "(float[1] x, float[1] w = {2.0}) => (float[1] y) { y = Add(x, w) }",
           "(float[1] x = {2.0}, float[1] w) => (float[1] y) { y = Add(x, w) }",
           "() => (int64 y) { y = Constant<value_int = 1>() }",
           "() => (int64 y) { y = Constant<value_int = 2>() }",
           "() => (int64[1] y) { y = Constant<value_ints = [1]>() }",
           "() => (int64[1] y) { y = Constant<value_ints = [2]>() }",
       }) {
    CAPTURE(other);
    CHECK_THAT(key_of(parsed(other)), !Contains("none"));
    CHECK(keys.insert(key_of(parsed(other))).second);
  }
}

TEST_CASE("the values that a Gradient names are in the key, and their names are not") {
  const auto key = [](const std::string& before, const std::string& y, const std::string& after = "") {
    return key_of(parsed("(float[1] x) => (float[1] d) { " + before +
                         R"( d = ai.onnx.preview.training.Gradient<xs = ["x"], y = ")" + y + "\">(x) " + after + "}"));
  };
  const std::string of_sin = key("a = Sin(x) b = Cos(x)", "a");
  CHECK_THAT(of_sin, !Contains("none"));
  CHECK(key("b = Sin(x) a = Cos(x)", "a") != of_sin);
  CHECK(key("b = Sin(x) a = Cos(x)", "b") == of_sin);
  CHECK_THAT(key("b = Cos(x)", "a", "a = Sin(x)"), Contains("none"));
}

TEST_CASE("an initializer that is also an input decides no size") {
  const std::string body = "{ e = Expand(z, s) a = Neg(x) y = Add(e, a) w = Softmax(e) }";
  const std::string results = " => (float[] y, float[] w) ";
  CHECK(reuses("(float[1,4] x, float[1] z)" + results + "<int64[2] s = {1, 4}>" + body) == lines{"y=a"});
  const std::string with_default = "(float[1,4] x, float[1] z, int64[2] s = {1, 4})" + results + body;
  CHECK(reuses(with_default).empty());
  onnx::ModelProto model = parsed(with_default);
  onnx_host::annotate(model);
  CHECK(model.graph().initializer(0).name() == "s");
}

TEST_CASE("what cannot be seen has no key") {
  CHECK_THAT(key_of(parsed("(float[1] x) => (float[1] y) { y = mine.Secret(x) }")), Contains("not in the table"));
  onnx::ModelProto model = parsed("(float[1] x) => (float[1] y) <float[1] w = {1.0}> { y = Add(x, w) }");
  onnx::ModelProto trained = model;
  trained.add_training_info();
  CHECK_THAT(key_of(trained), Contains("training_info"));
  model.mutable_graph()->mutable_initializer(0)->set_data_location(onnx::TensorProto::EXTERNAL);
  CHECK_THAT(key_of(model), Contains("'w' has no digest"));
}

TEST_CASE("raw data has the digest that the PyTorch exporter gives it") {
  std::vector<std::int32_t> values(3000);
  std::iota(values.begin(), values.end(), 0);
  onnx::TensorProto constant;
  constant.set_raw_data(values.data(), values.size() * sizeof values[0]);
  hoplite::arena storage;
  CHECK(onnx_host::digest_argument(constant, storage).text().substr(0, 32) == "5470e2cacf67b3e8308986f6ba9ccbca");
}

TEST_CASE("a broken model is an error") {
  CHECK_THROWS_WITH(key_of(parsed("(float[1] x) => (float[1] y) { y = Neg(z) }")), Contains("'z' is used before"));
  CHECK_THROWS_WITH(key_of(parsed("(float[1] x) => (float[1] x) { x = Neg(x) }")), Contains("'x' is defined twice"));
  CHECK_THROWS_WITH(key_of(parsed("(float[1] x) => (float[1] y) { y = Add(x) }")), Contains("input size 1"));
  CHECK_THROWS_WITH(reuses("(float[1] x) => (float[1] x) { }", {"z"}), Contains("no input 'z'"));
  CHECK_THROWS_WITH(onnx_host::read_model("/dev/null"), Contains("not an ONNX model"));
}

TEST_CASE("every model of ONNX's test data", "[models]") {
  const char* folder = std::getenv("HOPLITE_ONNX_MODELS");
  REQUIRE(folder != nullptr);
  std::map<std::string, std::string> graph_with_key;
  std::size_t models = 0;
  std::size_t candidates = 0;
  std::size_t reused = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
    if (file.path().extension() != ".onnx") continue;
    CAPTURE(file.path());
    ++models;
    onnx::ModelProto model = onnx_host::read_model(file.path());
    CHECK(onnx_host::annotate(model));
    const onnx::GraphProto& graph = model.graph();

    lines all;
    for (const auto& input : graph.input()) all.push_back(input.name());
    for (const auto& constant : graph.initializer()) std::erase(all, constant.name());
    check_reads(graph, onnx_host::analyse(model), {});
    const onnx_host::model_analysis generous = onnx_host::analyse(model, all);
    check_reads(graph, generous, all);
    for (const auto& each : generous.verdicts) {
      ++candidates;
      reused += each.verdict == reuse::in_place ? 1 : 0;
      const bool fits = graph.input(0).type().SerializeAsString() == graph.output(0).type().SerializeAsString();
      if (graph.node_size() == 1 && each.node == &graph.node(0) && fits) CHECK(each.verdict == reuse::in_place);
    }

    const std::string key = key_of(model);
    CHECK_THAT(key, !Contains("none"));
    std::map<std::string, std::string> names;
    rename(*model.mutable_graph(), names);
    CHECK(key_of(model) == key);
    const std::string text = model.graph().DebugString();
    CHECK(graph_with_key.try_emplace(key, text).first->second == text);
  }
  WARN(models << " models, " << graph_with_key.size() << " keys, " << reused << " of " << candidates << " reuse");
  CHECK(models > 1000);
  CHECK(reused > 600);
}
