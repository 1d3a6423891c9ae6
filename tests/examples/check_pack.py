"""Uses the pack example as a person would: check_pack.py PATH_OF_PACK."""

import csv
import itertools
import subprocess
import sys
import unittest
from pathlib import Path

PACK = sys.argv.pop(1)
SAMPLE = Path(__file__).resolve().parents[2] / "examples/pack/buffers.csv"
HEADER = "id,lower,upper,size\n"


def run(text, *words):
    return subprocess.run([PACK, "-", *words], input=text, capture_output=True, encoding="utf-8", check=False)


class Pack(unittest.TestCase):
    def refused(self, status, cause, text, *words):
        done = run(text, *words)
        self.assertEqual((done.returncode, done.stdout), (status, ""))
        self.assertIn(cause, done.stderr)

    def test_what_release_0_2_promised(self):
        subprocess.run([sys.executable, Path(__file__).parents[1] / "release/pack_0_2.py", PACK], check=True)

    def test_the_rows_come_back_with_offsets(self):
        done = subprocess.run([PACK, SAMPLE, "--capacity", "12"], capture_output=True, text=True, check=True)
        self.assertEqual([line.rpartition(",")[0] for line in done.stdout.split()], SAMPLE.read_text().split())
        rows = [{key: int(row[key]) for key in row if key != "id"} for row in csv.DictReader(done.stdout.split())]
        self.assertEqual(max(row["offset"] + row["size"] for row in rows), 12)
        for a, b in itertools.combinations(rows, 2):
            if a["lower"] < b["upper"] and b["lower"] < a["upper"]:
                self.assertTrue(a["offset"] + a["size"] <= b["offset"] or b["offset"] + b["size"] <= a["offset"])

    def test_files_as_people_save_them(self):
        text = SAMPLE.read_text()
        wanted = run(text).stdout
        for variant in (
            "\ufeff" + text.replace("\n", "\r\n"),
            text.replace("\n", "\r"),
            "My buffers\n\n" + text.replace(",", ";").replace("lower", "Lower") + "\n;;;\n",
            text.replace(",", " \t").replace("b1", '"b1"'),
            'Columns: id, lower, upper, size\n"A title\n' + text.replace("b2", '# layer 2, "attention\nb2'),
            text.replace("b1", "# id, size, lower, upper\nb1"),
            wanted,
        ):
            self.assertEqual(run(variant).stdout, wanted)
        self.assertEqual(run(HEADER + '"a,""b",0,1,2.0').stdout.split()[1], '"a,""b",0,1,2.0,0')

    def test_other_columns_come_back_as_they_were(self):
        notes = ['5" wide', "was\n0,1,8", 'a "b", c', "#1"]
        text = 'Note,lower,upper,size,alignment,"Seen\nby"\n5" wide,0,1,3,4\n"was\n0,1,8",0,1,3,4\n'
        text += '"a ""b"", c",0,1,3,4\n#1,0,1,3,4\n'
        rows = list(csv.DictReader(run(text).stdout.splitlines(keepends=True)))
        self.assertEqual([(row["Note"], row["Seen\nby"]) for row in rows], [(note, "") for note in notes])
        self.assertEqual({row["offset"] for row in rows}, {"0", "4", "8", "12"})
        self.refused(1, "-:8: the row has no value for size", text + "#2,0,1\n")

    def test_an_empty_lifetime_is_a_warning(self):
        done = run(HEADER + "a,0,4,8\nb,2,2,8\n")
        self.assertEqual(done.returncode, 0)
        self.assertIn("warning: -:3: lower equals upper", done.stderr)

    def test_no_fit_says_whether_that_is_proven(self):
        self.refused(3, "impossible", SAMPLE.read_text(), "--capacity", "11")
        padded = "lower,upper,size,alignment\n0,1,3,4\n0,1,3,4\n"
        self.refused(3, "impossible", padded, "--capacity", "6")
        self.refused(4, "not found within the budget", padded, "--capacity", "6", "--budget", "0")

    def test_bad_input(self):
        self.refused(1, "-:3: the lifetime ends at 2, before it starts at 5", HEADER + "a,0,1,1\nb,5,2,1\n")
        self.refused(1, "-:2: size overflows 64 bits", HEADER + f"a,0,1,{2**63}\n")
        self.refused(1, "-:2: the sizes overflow", HEADER + f"a,0,1,{2**63 - 1}\n" * 2)
        self.refused(1, "-:3: the sizes overflow", HEADER + f"a,0,1,{2**61}\n" * 2)
        for rows in ('0,1,1,"a\n0,1,1,b\n', '0,1,1,"a\n0,1,1,"b"\n'):
            self.refused(1, "-:2: a cell starts with a quote", "lower,upper,size,id\n" + rows)
        self.refused(1, "-:2: size must be a whole number", HEADER + "a,0,1,4.096\n")
        self.refused(1, "-:2: the row has 5 cells", HEADER + "a,0,1,4,096\n")
        self.refused(1, "columns lower, upper and size", "id,size\n")
        self.refused(2, "--capacity", HEADER, "--capacity", "1e6")


if __name__ == "__main__":
    unittest.main()
