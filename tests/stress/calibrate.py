"""A second real network goes from `faceident calibrate` to named people, within the rate."""

import os
from pathlib import Path

import galleries
import support

N_FITTED, N_TRIED = 400, 500
RATE = 0.01
NETWORK = Path(os.environ["FACEIDENT_MODEL_DIR"]) / "fr_feature.onnx"


class Calibrate(galleries.TestCase):
    @support.needs_data("lfw")
    def test_a_second_network_names_people_within_the_rate(self):
        self.link("fit", sorted((support.DATA / "lfw/fit").iterdir())[:N_FITTED])
        self.link("test", sorted((support.DATA / "lfw/test").iterdir())[:N_TRIED])
        *_, made = self.lines("calibrate", "--network", NETWORK, "--from=fit",
                              "--output=mine")
        self.assertEqual(made["values"], 512)
        self.assertIn("from -1 to 1", made["input"])

        [row] = self.lines("evaluate", "--gallery=test", "--probes=test", "--enrolled=20",
                           "--draws=100", f"--false-alarm-rate={RATE}", "--model-dir=mine")
        print(f"{row['named']:.1%} named, and {row['strangers_named']:.2%} of strangers",
              f"(from {row['strangers_named_low']:.2%})")
        self.assertGreater(row["named"], 0.9)
        # As in the accuracy benchmark: no more than the rate, allowing for who chanced to be tried.
        self.assertLessEqual(row["strangers_named_low"], RATE)

        self.make_people("Ada", "Bob")
        self.faceident("enroll", "g.db", "people")
        self.save("q.jpg", galleries.row(*(galleries.face(person, 2) for person in (1, 2, 0))))
        self.assertEqual(self.names_in("g.db", "q.jpg", "--model-dir=mine"), ["Bob", None, "Ada"])


if __name__ == "__main__":
    support.main()
