"""The pack program of release 0.2: pack_0_2.py PATH_OF_PACK. Later releases must pass it unchanged."""

import csv
import subprocess
import sys
import unittest

PACK = sys.argv.pop(1)
BUFFERS = "id,size,lower,upper,alignment\na,4,0,3,1\nb,4,3,9,1\nc,4,0,9,4\n"


def run(*words, text=BUFFERS):
    return subprocess.run([PACK, "-", *words], input=text, capture_output=True, text=True, check=False)


class Pack(unittest.TestCase):
    def test_rows_get_offsets(self):
        for words in ([], ["--capacity", "8", "--budget", "1000000"]):
            done = run(*words)
            self.assertEqual(done.returncode, 0)
            offsets = {row["id"]: int(row["offset"]) for row in csv.DictReader(done.stdout.splitlines())}
            self.assertIn(offsets, ({"a": 0, "b": 0, "c": 4}, {"a": 4, "b": 4, "c": 0}))

    def test_exit_status(self):
        self.assertEqual(run(text="id,size\na,4\n").returncode, 1)
        self.assertEqual(run("--capacity").returncode, 2)
        self.assertEqual(run("--capacity", "7").returncode, 3)


if __name__ == "__main__":
    unittest.main()
