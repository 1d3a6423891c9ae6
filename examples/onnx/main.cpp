// hoplite-onnx: prints a model's cache key, and which of its nodes may reuse an input's buffer.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "analysis.hpp"
#include "shapes.hpp"

namespace {

/// Names come from the file, and must not drive the terminal or forge a line.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
  return text;
}

std::string describe(const onnx_host::node_verdict& each) {
  const std::string node = each.node->op_type() + ' ' + (each.node->output().empty() ? "" : each.node->output(0));
  switch (each.verdict) {
    case hoplite::reuse::in_place: return node + ": reuses " + each.input;
    case hoplite::reuse::on_copy: return node + ": must run on a copy of " + each.input + ": " + each.reason;
    case hoplite::reuse::none: break;
  }
  return node + ": needs a new buffer: " + each.reason;
}

void report(const std::string& path, const std::vector<std::string>& donated) {
  onnx::ModelProto model = onnx_host::read_model(path);
  if (!onnx_host::annotate(model)) {
    std::cerr << "warning: the opset is newer than this build of ONNX, so only the shapes in the file are known\n";
  }
  const auto [key, verdicts] = onnx_host::analyse(model, donated);
  std::cout << (key.key ? "key: " + to_string(*key.key) : "no key: " + printable(key.bypassed->reason)) << '\n';
  for (const onnx_host::node_verdict& each : verdicts) std::cout << printable(describe(each)) << '\n';
  std::cout << std::ranges::count(verdicts, hoplite::reuse::in_place, &onnx_host::node_verdict::verdict) << " of "
            << verdicts.size() << " reuse a buffer\n";
}

}  // namespace

int main(int argc, char** argv) {
  std::string path;
  try {
    std::vector<std::string> donated;
    CLI::App app("Prints an ONNX model's cache key, and which nodes may reuse an input's buffer.", "hoplite-onnx");
    app.add_option("MODEL", path, "A .onnx file")->required();
    app.add_option("--donate", donated, "Let nodes take this input's buffer; may be repeated")->allow_extra_args(false);
    try {
      app.parse(argc, argv);
    } catch (const CLI::ParseError& problem) {
      return app.exit(problem) == 0 ? 0 : 2;
    }
    report(path, donated);
    return std::cout.flush() ? 0 : 1;
  } catch (const std::exception& problem) {
    std::cerr << path << ": " << printable(problem.what()) << '\n';
    return 1;
  }
}
