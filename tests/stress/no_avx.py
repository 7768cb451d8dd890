"""The same names come out on an x86-64 CPU that has no AVX."""

import platform
import shutil
import unittest

import galleries
import support

NEHALEM = ["qemu-x86_64", "-cpu", "Nehalem"]
NAMES = "ABC"


@unittest.skipUnless(platform.machine() == "x86_64", "this is no x86-64 machine")
class NoAvx(galleries.TestCase):
    def emulate(self, command, *words):
        done = self.run_program(*NEHALEM, shutil.which("faceident"), command, "--json", *words)
        return support.json_lines(done.stdout)

    def test_the_same_names_come_out(self):
        self.make_people(*NAMES)
        with_stranger = [galleries.face(person, take=6) for person in range(len(NAMES) + 1)]
        self.save("group.jpg", galleries.row(*with_stranger))
        self.faceident("enroll", "native.db", "people")
        self.emulate("enroll", "emulated.db", "people")

        for matcher, gallery in (("fused", "native.db"), ("fused", "emulated.db"),
                                 ("parts", "emulated.db"), ("union", "emulated.db")):
            with self.subTest(matcher=matcher, gallery=gallery):
                words = "group.jpg", "--matcher", matcher
                native = self.lines("identify", "native.db", *words)[0]["faces"]
                emulated = self.emulate("identify", gallery, *words)[0]["faces"]
                for faces in native, emulated:
                    print(matcher, gallery, [(face["name"], face["score"]) for face in faces])
                    self.assertEqual([face["name"] for face in faces], [*NAMES, None])


if __name__ == "__main__":
    unittest.main()
