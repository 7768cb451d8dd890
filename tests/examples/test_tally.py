"""The count that `./run test` ends with."""

import json
import os
import sys
from pathlib import Path

import support

CHECKS = "100%: Checks: {}, Failures: {}, Errors: 0\n"
SKIP = "SKIP test_a: there is no data\n"


class Tally(support.TestCase):
    def test_skips_count_as_neither_passed_nor_failed(self):
        for result, output, expected in [
            ("OK", CHECKS.format(3, 0), "3 passed, 0 failed"),
            ("FAIL", CHECKS.format(3, 2), "1 passed, 2 failed"),
            ("TIMEOUT", "", "0 passed, 1 failed"),
            ("OK", SKIP + CHECKS.format(3, 0), "3 passed, 0 failed, 1 skipped"),
            ("SKIP", 2 * SKIP + CHECKS.format(0, 0), "0 passed, 0 failed, 2 skipped"),
            ("SKIP", SKIP + "Ran 1 test\nOK (skipped=1)\n", "0 passed, 0 failed, 1 skipped"),
            ("SKIP", "", "0 passed, 0 failed, 1 skipped"),
            ("OK", CHECKS.format(0, 0), "0 passed, 0 failed, 1 skipped"),
        ]:
            with self.subTest(result=result, output=output):
                (self.scratch / "log").write_text(
                    json.dumps({"name": "suite", "result": result, "stdout": output}))
                done = self.run_program(sys.executable, support.SOURCES / "scripts/tally.py", "log")
                self.assertEqual(done.stdout.splitlines()[-1], expected)

    def test_suites_that_check_nothing_tell_meson_so(self):
        without_data = {**os.environ, "FACEIDENT_DATA": str(self.scratch)}
        for words in (
            [Path(os.environ["FACEIDENT_BUILD_DIR"]) / "tests/test-track-footage"],
            [sys.executable, support.SOURCES / "tests/tool/test_old_galleries.py"],
        ):
            self.run_program(*words, env=without_data, status=support.SKIPPED_STATUS)


if __name__ == "__main__":
    support.main()
