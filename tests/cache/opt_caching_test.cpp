// hoplite-opt's cache flags, through the program itself.
#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "cache/renaming.hpp"
#include "cache/scratch.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

using namespace hoplite;
using namespace hoplite::testing;

namespace {

const std::string key_cases = HOPLITE_TEST_DATA "/keys/";

struct tool {
  scratch_directory scratch;
  std::string cache = " --cache '" + scratch / "cache" + "' ";

  /// Returns the standard output, or `exit N: ` and the errors.
  std::string run(const std::string& arguments) const {
    const int status = std::system(("XDG_CACHE_HOME='" + scratch / "xdg" + "' '" HOPLITE_OPT "' " + arguments + " >'" +
                                    scratch / "stdout" + "' 2>'" + scratch / "stderr" + "'")
                                       .c_str());
    if (status == 0) return contents_of(scratch / "stdout");
    return "exit " + std::to_string(WEXITSTATUS(status)) + ": " + contents_of(scratch / "stderr");
  }

  struct optimized {
    std::string outcome;
    std::string graph;
    std::string report;
  };

  optimized optimize(const std::string& text, const std::string& flags) const {
    overwrite(scratch / "in.fx", text);
    const std::string printed =
        run("'" + scratch / "in.fx" + "' --report=json -o '" + scratch / "out.fx" + "' " + flags);
    REQUIRE_THAT(printed, !mentions("exit 1: "));
    nlohmann::json report = nlohmann::json::parse(printed);
    const std::string outcome = report.value("cache", "");
    report.erase("cache");
    report.erase("seconds");
    return {outcome, contents_of(scratch / "out.fx"), report.dump(1)};
  }
};

}  // namespace

TEST_CASE("For every corpus graph, a hit on a renamed copy's entry equals a cold run") {
  std::mt19937 random(1);
  std::size_t hits = 0;
  auto files = corpus_files(GENERATE("graphs", "inplace"));
  // Each graph starts the program three times, which is slow under a sanitizer.
  if (std::getenv("HOPLITE_FEW_GRAPHS") != nullptr) {
    std::size_t position = 0;
    std::erase_if(files, [&](const auto&) { return position++ % 8 != 0; });
  }
  for (const auto& file : files) {
    INFO(file);
    const tool opt;
    module m = hoplite_test::read_file(file);
    add_digests(m);
    const std::string text = hoplite_test::print(m);
    rename_everything(m, random);
    const std::string passes =
        file.string().ends_with(".mut.fx") ? "--functionalize --reinplace" : "--update-meta --reinplace";
    const std::string stored = opt.optimize(hoplite_test::print(m), passes + opt.cache).outcome;
    const tool::optimized cold = opt.optimize(text, passes);
    const tool::optimized warm = opt.optimize(text, passes + opt.cache);
    CHECK(warm.graph == cold.graph);
    if (stored == "bypass") {
      CHECK_THAT(contents_of(opt.scratch / "stderr"), mentions("is not cacheable"));
    } else {
      CHECK(stored + ", " + warm.outcome == "miss, hit");
      CHECK(warm.report == cold.report);
      ++hits;
    }
  }
  CHECK(hits > files.size() * 9 / 10);
}

TEST_CASE("hoplite-opt's cache tells passes and options apart, survives damage, and can be cleared") {
  const tool opt;
  const std::string text = hoplite_test::file_text(HOPLITE_TEST_DATA "/graphs/llama_serve_2.mut.fx");
  const auto outcome = [&](const std::string& flags) { return opt.optimize(text, flags + opt.cache).outcome; };
  CHECK(outcome("--functionalize") == "miss");
  CHECK(outcome("--functionalize --set cache.max_bytes=100000000") == "hit");
  CHECK(outcome("--functionalize=v1") == "miss");
  CHECK(outcome("--functionalize --reinplace") == "miss");
  CHECK(outcome("--functionalize --reinplace --set reinplace.reorder=false") == "miss");
  CHECK_THAT(opt.run("--cache-stats" + opt.cache), mentions("entries: 5\n"));
  for (const auto& entry : std::filesystem::directory_iterator(opt.scratch / "cache"))
    std::filesystem::resize_file(entry, 20);
  CHECK(outcome("--functionalize") == "miss");
  CHECK(outcome("--functionalize") == "hit");
  opt.run("--cache-clear" + opt.cache);
  CHECK(opt.run("--cache-stats" + opt.cache) == "entries: 0\nbytes: 0\n");
}

TEST_CASE("hoplite-opt prints and explains keys") {
  const tool opt;
  const auto key = [&](const std::string& name, const std::string& flags = "") {
    return opt.run("'" + key_cases + name + "' --key " + flags);
  };
  const std::string plain = key("renamed_values.a.fx");
  CHECK(parse_digest(plain.substr(0, plain.size() - 1)));
  CHECK(key("renamed_values.b.fx") == plain);
  CHECK(key("renamed_values.a.fx", "--mode reduce-overhead") != plain);
  CHECK(key("renamed_values.a.fx", "--mode reduce-overhead") ==
        key("renamed_values.a.fx", "--set triton.cudagraphs=true"));
  CHECK_THAT(key("renamed_values.a.fx", "--set nope=1"), mentions("exit 1: ") && mentions("max_fusion_size"));
  CHECK(key("tensor_constant.a.fx").starts_with("bypass: the constant '_tensor_constant0' has no digest"));
  CHECK_THAT(opt.run("'" + key_cases + "stride_only.a.fx' --explain '" + key_cases + "stride_only.b.fx'"),
             mentions("input 0: stride"));
  CHECK_THAT(opt.run("'" + key_cases + "tensor_constant.a.fx' --reinplace --set cache.strict=true" + opt.cache),
             mentions("exit 1: ") && mentions("strict"));
}
