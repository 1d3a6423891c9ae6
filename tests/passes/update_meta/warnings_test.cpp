// Warnings about annotations and header lines.
#include "passes/update_meta/programs.hpp"

namespace update_meta_tests {

TEST_CASE("an annotation that contradicts its operator gets a warning") {
  const auto warnings = [](const std::string& type) {
    const std::string line = "y: \"" + type + "\" = torch.ops.aten.neg.default(x)";
    return check_annotations(hoplite_test::read(program("x: \"f32[2, 3][3, 1]cpu\"", {line})));
  };
  CHECK(warnings("f32[2, 3][3, 1]cpu").empty());
  for (const std::string type :
       {"i64[2, 3][3, 1]cpu", "f32[2, 4][4, 1]cpu", "f32[2, 3][1, 2]cpu", "f32[6][1]cpu", "f32[2, 3][3, 1]cuda:0"}) {
    CHECK(warnings(type) == std::vector{"y is annotated " + type + ", but aten::neg gives f32[2, 3][3, 1]cpu"});
  }
}

TEST_CASE("PyTorch's own annotations get no warning") {
  for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(HOPLITE_TEST_DATA) / "graphs")) {
    if (file.path().extension() != ".fx" || file.file_size() > 40'000) continue;
    CAPTURE(file.path().filename());
    const module m = hoplite_test::read_file(file.path());
    const std::vector<std::string> contradictions = check_annotations(m);
    CAPTURE(m.warnings, contradictions);
    CHECK((m.warnings.empty() && contradictions.empty()));
  }
}

TEST_CASE("a constant's line that matches no attribute gets a warning") {
  const std::string text = program("x: \"f32[3][1]cpu\"", {"y: \"f32[3][1]cpu\" = self.weight"});
  CHECK(hoplite_test::read("# constant: weight 9f86\n" + text).warnings.empty());
  CHECK(hoplite_test::read("# constant: wieght 9f86\n" + text).warnings ==
        std::vector<std::string>{"`# constant: wieght` matches no attribute of the graph"});
}

}  // namespace update_meta_tests
