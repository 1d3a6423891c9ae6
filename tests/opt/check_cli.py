"""Uses hoplite-opt as a person would: check_cli.py PATH_OF_HOPLITE_OPT."""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

OPT = os.path.abspath(sys.argv.pop(1))
DATA = Path(__file__).resolve().parents[1] / "data"
LLAMA = DATA / "graphs/llama_serve_2.mut.fx"
NEEDS_COPY = DATA / "inplace/reader_needs_both.fun.fx"
SCATTER = """class G(torch.nn.Module):
    def forward(self, x: "f32[4, 6][6, 1]cpu", row: "f32[6][1]cpu"):
        y: "f32[4, 6][6, 1]cpu" = torch.ops.aten.select_scatter.default(x, row, 0, 1)
        return (y,)
"""


def run(*words, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    return subprocess.run([OPT, *words], check=False, **options)


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.out = self.folder / "out.fx"

    def output(self, *words, **options):
        done = run(*words, **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def report(self, *words, **options):
        return json.loads(self.output(*words, "--report=json", **options))

    def refused(self, cause, *words, status=1, **options):
        done = run(*words, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(cause, done.stderr)
        self.assertFalse(done.stdout)


class CommandLine(Case):
    def test_help_and_version(self):
        self.assertIn("--reinplace", self.output("--help"))
        self.assertRegex(self.output("--version"), r"^hoplite-opt \d+\.\d+\.\d+\n$")

    def test_what_release_0_2_promised(self):
        subprocess.run([sys.executable, DATA.parent / "release/opt_0_2.py", OPT], check=True)

    def test_bad_flags(self):
        for word in ("--nope", "--functionalize=v3", "--report=xml", "--fail-on-copy", "--graph=0"):
            self.refused(word.partition("=")[0], LLAMA, word, status=2)

    def test_a_flag_before_the_file_does_not_take_it(self):
        self.assertEqual(self.output("--functionalize", LLAMA), self.output(LLAMA, "--functionalize"))

    def test_standard_input(self):
        for words in ([], ["-"]):
            self.assertEqual(self.output(*words, input=LLAMA.read_text()), self.output(LLAMA))

    def test_a_graph_of_a_log(self):
        self.refused("2: AFTER POST GRAD", DATA / "text/torch_logs.txt")
        self.assertIn("higher_order.cond", self.output(DATA / "text/torch_logs.txt", "--graph", "2"))


class Passes(Case):
    def test_they_run_in_the_order_given(self):
        self.assertNotIn("higher_order.auto_f", self.output(LLAMA, "--functionalize", "--reinplace", "--verify"))
        self.assertIn("higher_order.auto_functionalized_v2(", self.output(LLAMA, "--reinplace", "--functionalize"))
        self.assertIn("higher_order.auto_functionalized(", self.output(LLAMA, "--functionalize=v1"))

    def test_one_process_agrees_with_two(self):
        for graph in (LLAMA, DATA / "graphs/decode_loop_in_place.mut.fx"):
            two = self.output("--reinplace", input=self.output(graph, "--functionalize"))
            self.assertEqual(self.output(graph, "--functionalize", "--reinplace"), two)

    def test_a_key_after_a_pass_is_that_of_the_printed_graph(self):
        key = self.output(LLAMA, "--functionalize", "--key", "-o", self.out)
        self.assertRegex(key, r"^[0-9a-f]{32}\n$")
        self.assertEqual(self.output(self.out, "--key"), key)

    def test_a_scatter_into_what_may_be_a_strided_view_is_not_taken_for_dense(self):
        graph = DATA / "traps/reshape_is_view_at_size_one.fx"
        result = self.output(graph, "--update-meta", "--reinplace", "--reuse-buffers", "--verify")
        self.assertIn("all_reduce.default", result)

    def test_update_meta_fills_and_corrects_annotations(self):
        warning = "<stdin>: warning: y is annotated f32[1][1]cpu, but aten::select_scatter gives f32[4, 6][6, 1]cpu\n"
        for annotation, warnings in (("", ""), (': "f32[1][1]cpu"', warning)):
            text = SCATTER.replace('y: "f32[4, 6][6, 1]cpu"', "y" + annotation)
            text = text.replace("return (y,)", "z = torch.ops.aten.select.int(y, 0, 3)\n        return (z,)")
            done = run("--update-meta", input=text)
            self.assertIn('z: "f32[6][1]cpu"', done.stdout)
            self.assertEqual((done.returncode, done.stderr), (0, warnings))

    def test_a_constant_that_matches_nothing_is_a_warning(self):
        done = run(input="# constant: weight 9f86\n" + SCATTER)
        self.assertEqual(done.returncode, 0)
        self.assertIn("warning: `# constant: weight` matches no attribute", done.stderr)

    def test_a_donated_input_is_written_in_place(self):
        self.assertEqual(self.report("--reinplace", input=SCATTER)["after"]["copies"], 1)
        self.assertEqual(self.report("--donate", "x", "--reinplace", "--verify", input=SCATTER)["after"]["copies"], 0)
        self.refused("no tensor input 'z'", "--donate", "z", input=SCATTER)

    def test_a_graph_too_large_to_verify_is_not_written(self):
        huge = SCATTER.replace("f32[4, 6]", "f32[4000000000, 6]")
        self.refused("too large to check", "--reinplace", "--verify", "-o", self.out, input=huge)
        self.assertFalse(self.out.exists())

    def test_reordering_can_be_turned_off(self):
        graph = DATA / "inplace/reader_after_write.fun.fx"
        self.assertEqual(self.report(graph, "--reinplace")["kept_copies"], [])
        self.assertNotEqual(self.report(graph, "--reinplace", "--no-reorder")["kept_copies"], [])

    def test_the_analysis_prints_with_or_without_the_pass(self):
        graph = DATA / "inplace/reader_after_write.fun.fx"
        golden = (DATA / "analysis/inplace/reader_after_write.fun.txt").read_text()
        self.assertEqual(self.output(graph, "--print-analysis"), golden)
        self.assertEqual(self.output(graph, "--reinplace", "--print-analysis", "-o", self.out), golden)
        self.assertIn("index_put_", self.out.read_text())

    def test_fail_on_copy_names_the_read(self):
        read = self.report(NEEDS_COPY, "--reinplace")["kept_copies"][0]["read"]
        self.refused(f"forced by the read in {read}", NEEDS_COPY, "--reinplace", "--fail-on-copy", "-o", self.out)
        self.assertFalse(self.out.exists())
        self.output(DATA / "inplace/clone_between_writes.mut.fx", "--functionalize", "--reinplace", "--fail-on-copy")


class Reports(Case):
    def test_json(self):
        report = self.report(NEEDS_COPY, "--reinplace", "--verify", "-o", self.out)
        self.assertLessEqual({"read", "reinplace", "verify"}, report["seconds"].keys())
        self.assertEqual(report["nodes"], report["before"]["nodes"])
        copy = report["kept_copies"][0]
        self.assertEqual((copy["cause"], copy["read"]), ("later_read", "sub"))
        self.assertIn(f" {copy['node']}: ", self.out.read_text())
        self.assertGreater(copy["bytes"], 0)
        self.assertTrue(copy["reason"])

    def test_the_programs_own_clones_are_listed_apart(self):
        report = self.report(DATA / "inplace/clone_between_writes.mut.fx", "--functionalize", "--reinplace")
        self.assertEqual((len(report["kept_copies"]), len(report["kept_clones"])), (0, 1))

    def test_text_replaces_the_graph(self):
        text = self.output(NEEDS_COPY, "--reinplace", "--report")
        self.assertRegex(text, r"\.fx: note: \w+ copies [\d,]+ bytes: ")
        self.assertNotIn("class ", text)

    def test_a_note_gives_its_own_files_source_line_through_both_passes_and_the_cache(self):
        text = """class G(torch.nn.Module):
    def forward(self, x: "f32[s0, 6][6, 1]cpu"):
        flipped: "f32[s0, 6][6, 1]cpu" = torch.ops.aten.flip.default(x, [0])
        {}
        write: "f32[s0, 6][6, 1]cpu" = torch.ops.aten.copy_.default(x, flipped)
        return (flipped,)
"""
        passes = ("--functionalize", "--reinplace", "--cache", self.folder / "cache")
        for line, outcome in (('C:\\a b\\"é".py:1 in f', "miss"), ("other.py:2 in g", "hit"), (None, "hit")):
            report = self.report(*passes, input=text.format(f"# File: {line}" if line else ""))
            (note,) = report["kept_copies"]
            self.assertEqual((report["cache"], note["source"], note["symbolic_bytes"]), (outcome, line, "24*s0"))

    def test_a_files_name_stays_text(self):
        path = self.folder / 'a"\\\n.fx'
        path.write_text(SCATTER)
        self.assertEqual(self.report(path)["file"], str(path))

    @unittest.skipUnless(shutil.which("dot"), "Graphviz is not installed")
    def test_graphviz_draws_the_picture(self):
        picture = self.output(DATA / "graphs/hop_nested.fun.fx", "--reinplace", "--dot")
        drawn = subprocess.run(["dot", "-Tsvg"], input=picture, capture_output=True, text=True, check=True)
        self.assertEqual((drawn.stdout.count('class="cluster"'), drawn.stderr), (4, ""))


class Files(Case):
    def test_bad_input_leaves_the_output_as_it_was(self):
        self.out.write_text("old")
        self.refused("<stdin>:3:76: 'z' is used", "-o", self.out, input=SCATTER.replace("x, row, 0", "x, z, 0"))
        self.refused("No such file", self.folder / "missing.fx", "-o", self.out)
        self.refused("Is a directory", self.folder, "-o", self.out)
        self.assertEqual(self.out.read_text(), "old")

    def test_a_huge_file_is_refused_unread(self):
        with open(self.out, "wb") as sparse:
            sparse.truncate(1 << 36)
        self.refused("over the limit", self.out)

    def test_a_file_can_replace_itself_and_keeps_its_mode(self):
        shutil.copy(LLAMA, self.out)
        self.out.chmod(0o640)
        self.output(self.out, "--functionalize", "-o", self.out)
        self.assertEqual(self.out.read_text(), self.output(LLAMA, "--functionalize"))
        self.assertEqual(self.out.stat().st_mode & 0o777, 0o640)

    def test_a_link_stays_a_link(self):
        link = self.folder / "link.fx"
        link.symlink_to("out.fx")
        for graph in (LLAMA, NEEDS_COPY):  # first it dangles
            self.output(graph, "-o", link)
            self.assertTrue(link.is_symlink())
            self.assertEqual(self.out.read_text(), self.output(graph))

    def test_standard_output_by_name(self):
        self.assertEqual(self.output(LLAMA, "-o", "/dev/stdout"), self.output(LLAMA))
        self.out.write_text("# earlier\n")
        with open(self.out, "a") as log:
            self.output(LLAMA, "-o", "/dev/stdout", stdout=log)
        self.assertEqual(self.out.read_text(), "# earlier\n" + self.output(LLAMA))

    def test_a_full_disk_loses_nothing(self):
        self.out.write_text("old")

        def allow_only_small_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.refused("cannot write", LLAMA, "-o", self.out, preexec_fn=allow_only_small_files)
        self.assertEqual((list(self.folder.iterdir()), self.out.read_text()), ([self.out], "old"))
        with open("/dev/full", "w") as full:
            self.refused("No space left", LLAMA, stdout=full)
            lost_report = subprocess.run([OPT, LLAMA, "--dot", "--report"], stdout=subprocess.DEVNULL, stderr=full)
        self.assertEqual(lost_report.returncode, 1)

    def test_a_closed_pipe_loses_nothing(self):
        self.out.write_text("old")
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.refused("Broken pipe", LLAMA, "--report", "-o", self.out, stdout=writer)
        self.assertEqual((list(self.folder.iterdir()), self.out.read_text()), ([self.out], "old"))


class Arena(Case):
    def test_the_report_holds_a_plan_at_its_bound(self):
        self.assertNotIn("arena", self.report(LLAMA))
        arena = self.report(LLAMA, "--plan-memory", "--arena-outputs")["arena"]
        self.assertEqual((arena["bytes"], arena["bound"], arena["left_out"]), (16576, 16576, []))
        self.assertEqual(max(each["offset"] + each["size"] for each in arena["buffers"]), 16576)
        self.assertIn("arena: 16,576 bytes on cpu", self.output(LLAMA, "--plan-memory", "--arena-outputs"))

    def test_reordering_changes_the_graph_that_is_written(self):
        pure = DATA / "graphs/llama_serve_2.fun.fx"
        lowered = self.report(pure, "--plan-memory=reorder", "--verify", "-o", self.out)["arena"]["bytes"]
        self.assertLess(lowered, self.report(pure, "--plan-memory")["arena"]["bytes"] / 2)
        self.assertEqual(self.report(self.out, "--plan-memory")["arena"]["bytes"], lowered)

    def test_symbols(self):
        symbolic = DATA / "graphs/llama_serve_2_sym.mut.fx"
        small, large = (self.report(symbolic, "--plan-memory", "--symbol", "s52", n)["arena"] for n in ("512", "8192"))
        self.assertEqual((small["symbols"], 16 * small["bytes"]), ({"s52": 512}, large["bytes"]))
        self.refused("outside its range", symbolic, "--plan-memory", "--symbol", "s52", "8193")
        padded = self.report(symbolic, "--plan-memory", "--symbol", "s52", "0512", "--alignment", "064")
        self.assertEqual(padded["arena"], small)
        self.refused("overflows 64 bits", symbolic, "--plan-memory", "--symbol", "s52", "9" * 20, status=2)
        self.refused("has the symbol 's9'", symbolic, "--plan-memory", "--symbol", "s9", "1")
        left_out = self.report(DATA / "graphs/slice_data_dependent.fun.fx", "--plan-memory")["arena"]["left_out"]
        self.assertIn({"node": "index", "subgraph": None, "cause": "data_dependent"}, left_out)

    def test_the_picture_has_a_box_for_each_buffer(self):
        picture = ElementTree.fromstring(run(LLAMA, "--plan-memory", "--svg").stdout)
        drawn = [title.text.partition(":")[0] for title in picture.findall(".//{*}title")]
        self.assertEqual(drawn, [each["node"] for each in self.report(LLAMA, "--plan-memory")["arena"]["buffers"]])
        self.refused("requires --plan-memory", LLAMA, "--svg", status=2)


if __name__ == "__main__":
    unittest.main()
