// Graphs in logs, pastes and files from other systems.
#include <hoplite/text/detail/letters.hpp>

#include "graph_texts.hpp"

namespace text_test {

TEST_CASE("files as people have them give the same graph") {
  const std::string clean = "# op: demo::f(Tensor x) -> ()\n" + file_text(data / "graphs/hop_nested.fun.fx");
  const std::string log = "V1225 12:12:10.219000 21061 torch/_inductor/compile_fx.py:1382] [0/0] [__post_grad_graphs] ";
  const std::string titled =
      "TRACED GRAPH\n ===== AFTER POST GRAD =====\n" + replaced(clean, "class <", " /a b/c.py class <");
  const auto utf16 = [&](std::string bytes, bool little) {
    for (const char letter : replaced(clean, "\n", "\r\n"))
      bytes += little ? std::string{letter, 0} : std::string{0, letter};
    return bytes;
  };
  const std::string other_rank = "[rank1]:" + replaced(log, "21061", "21062") + "    unrelated = 1\n";
  const std::vector<std::pair<const char*, std::string>> variants{
      {"CRLF", replaced(clean, "\n", "\r\n")},
      {"CR", replaced(clean, "\n", "\r")},
      {"byte-order mark", "\xEF\xBB\xBF" + clean},
      {"UTF-16", utf16("\xFF\xFE", true)},
      {"big-endian UTF-16", utf16("\xFE\xFF", false)},
      {"UTF-16 with no mark", utf16("", true)},
      {"a tab for four spaces", replaced(clean, "    ", "\t")},
      {"a tab for eight spaces", replaced(clean, "        ", "\t")},
      {"no-break spaces", replaced(clean, "  ", "\xC2\xA0 ")},
      {"trailing spaces", replaced(clean, "\n", " \t\n")},
      {"no last newline", clean.substr(0, clean.find_last_not_of('\n') + 1)},
      {"indented", indented(clean, "      ")},
      {"Markdown", "# Bug\nIt's this class:\n\n```python\n" + clean + "```\n    Any idea?\n"},
      {"a fence and nothing else", "```\n" + clean + "```"},
      {"colours", replaced(replaced(clean, "f32", "\x1B[31mf32\x1B[0m"), "# ", "\x1B[2m# ")},
      {"a log", "starting\n" + indented(titled, log) + log + "done\nbye\n"},
      {"two ranks", replaced(indented(titled, "[rank0]:" + log), "\n", '\n' + other_rank)},
      {"wrapped calls", replaced(replaced(clean, ", arg", ",  # next\n  arg"), "default(", "default(\n")},
      {"wrapped last uses", replaced(replaced(clean, " = None", " =\n  None"), ";  ", "\n        ")},
      {"backslashes", replaced(clean, " = torch", " = \\\n torch")},
      {"backslashes in a fence", "```\n" + replaced(clean, "return ", "return \\ \n ") + "```"},
      {"outdented comments", "```\n" + replaced(clean, ", arg", ",\n# next\narg") + "```"},
      {"a comment that wraps before return", replaced(clean, "cpu\"):\n", "cpu\"):\n# code:\nreturn arg0_1\n")},
      {"a wrapped return", replaced(clean, "return ", "return\n")},
      {"tabs in a header line", replaced(clean, "(Tensor x) ", "(Tensor\tx)\t")},
      {"terminfo's colours", replaced(clean, "f32", "\x1B[38:5:1mf32\x1B(B\x1B[m")},
  };
  const std::string expected = print(parse(clean));
  for (const auto& [name, text] : variants) {
    INFO(name);
    CHECK(text != clean);
    CHECK(print(parse(text)) == expected);
  }
}

TEST_CASE("a line that is wrapped at any space is whole again") {
  const std::string clean =
      "# op: demo::f(Tensor(a!) x, int[] n) -> ()\n# traits: demo::f overwrites = 'x', version = 2\n" +
      graph_of("a: \"f32[s0, 6][6, 1]cpu\", b: $R, n: \"Sym(s0)\"",
               "# File: model.py:3 in forward, code: c = a + b\n"
               "half: \"Sym(s0//2 + 1)\" = n // 2;  n = None\n"
               "c: \"f32[s0, 6][6, 1]cpu\" = $aten.add.Tensor(a, b, alpha = 2);  a = b = None\n"
               "f = torch.ops.demo.f.default(c, [half, 1]);  half = f = None\n"
               "return (c,)");
  const std::string expected = print(parse(clean));
  const std::size_t comment = clean.find("# File");
  for (std::size_t at = 0; (at = clean.find(' ', at + 1)) != std::string::npos;) {
    const std::string_view before = std::string_view(clean).substr(0, at).substr(clean.rfind('\n', at) + 1);
    const std::string_view start = detail::text::trim(before);
    if (start.empty() || start == "#" || start == "class" || start == "def") continue;
    // Only its indentation tells the rest of a comment from a statement.
    const bool in_comment = at > comment && at < clean.find('\n', comment);
    for (const char* wrap : {"\n", in_comment ? " \r\n" : " \r\n        "}) {
      const std::string wrapped = std::string(clean).replace(at, 1, wrap);
      INFO(wrapped);
      REQUIRE(refusal(wrapped) == "accepted");
      CHECK(print(parse(wrapped)) == expected);
      CHECK(print(parse("See:\n```\n" + wrapped + "```\nThanks")) == expected);
    }
  }
}

TEST_CASE("flattened inputs are read as a formatter leaves them") {
  const std::string expected = print(parse(graph_of("a: $M, b: $R", "return (a, b)")));
  for (const char* lines : {"a: $M; b: $R;\n\na, b, = fx_pytree.tree_flatten_spec([args], self._in_spec)",
                            "a: $M\nb: $R\n(\n  a,\n  b,\n) = fx_pytree.tree_flatten_spec([args], self._in_spec)",
                            "a: $M\nb: $R\na, b = (\n  fx_pytree.tree_flatten_spec([args], self._in_spec)\n)"}) {
    INFO(lines);
    CHECK(print(parse(graph_of("args", lines + std::string("\nreturn (a, b)")))) == expected);
  }
}

TEST_CASE("PyTorch's own logs, colours and exported modules are read") {
  const std::string log = file_text(data / "text/torch_logs.txt");
  CHECK(holds(refusal(log), "holds 2 graphs"));
  CHECK(holds(refusal(log), "1: Forward graph 0 (line 3)\n  2: AFTER POST GRAD"));
  for (const std::size_t number : {1U, 2U}) {
    const module m = hoplite_test::read_from_log(log, number);
    CHECK(m.graph.body_limit() == 3);
    CHECK(holds(print(m), "= math.floor(truediv)"));
    require_stable(m);
  }
  CHECK_THROWS_AS(hoplite_test::read_from_log(log, 3), text_error);
  require_stable(read_file(data / "text/colored.txt"));
  CHECK(read_file(data / "text/exported_module.txt").graph.inputs(graph::entry()).size() == 3);
}

TEST_CASE("a runner's prefixes are dropped") {
  const std::string clean = graph_of("x: $M", "a: $M = $aten.sin.default(x)\nreturn (a,)");
  const std::string prefix = GENERATE("2026-01-31T13:00:00.1234567Z ", "(EngineCore_DP0 pid=12) ",
                                      "(Worker pid=7) V0131 13:00:00.123000 7 torch/x.py:12] [0/0] [__aot_graphs] ");
  CHECK(print(parse(indented(clean, prefix))) == print(parse(clean)));
}

TEST_CASE("lines that a terminal broke at its width are whole again") {
  const std::string clean = graph_of("first_operand: $M, second_operand: $M",
                                     "sum_of_both: $M = $aten.add.Tensor(first_operand, second_operand);  "
                                     "first_operand = second_operand = None\nreturn (sum_of_both,)");
  const std::string expected = print(parse(clean));
  for (std::size_t width = 36; width < 140; width += 3) {
    std::string wrapped;
    std::size_t column = 0;
    for (const char letter : clean) {
      column = letter == '\n' ? 0 : column + 1;
      if (column > 1 && column % width == 1) wrapped += '\n';
      wrapped += letter;
    }
    INFO(wrapped);
    CHECK(print(parse(wrapped)) == expected);
  }
}

TEST_CASE("a statement that was typed in by hand may have any indentation, and the class any base") {
  const std::string clean = graph_of("x: $M", "a: $M = $aten.sin.default(x)\nb = $aten.cos.default(a)\nreturn (b,)");
  for (const std::string& text : {replaced(clean, "        b =", "b ="), replaced(clean, "        return", " return"),
                                  replaced(clean, "        ", "    ")}) {
    INFO(text);
    CHECK(print(parse(text)) == print(parse(clean)));
    CHECK(print(parse(replaced(text, "(torch.nn.Module)", ""))) == print(parse(clean)));
  }
}

TEST_CASE("a comment at the margin between two classes ends neither") {
  const std::string top = graph_of("x: $M", "f = self.f\ny = $hop.wrap(\nf, x)\nreturn ()");
  const std::string inner = nested("f", "a: $M", "return ()");
  CHECK(print(parse(top + "# the body\n" + inner)) == print(parse(top + inner)));
}

TEST_CASE("UTF-16 keeps characters that take two units") {
  const std::string clean = graph_of("x: $M", "w: $M = getattr(self, '@')\nreturn (w,)");
  std::string utf16 = "\xFF\xFE";
  for (const char letter : clean)
    utf16 += letter == '@' ? std::string("\xAC\x20\x3D\xD8\x01\xDE") : std::string{letter, 0};
  CHECK(print(parse(utf16)) == print(parse(replaced(clean, "@", "\xE2\x82\xAC\xF0\x9F\x98\x81"))));
}

}  // namespace text_test
