"""Redaction of real footage, by the element as frames come and by scan with hindsight."""

import functools

import footage
import redacting
import support
import videos
from footage import SCENES, SIGNERS
from peers import numpy
from redacting import CODING_ERROR, decode, play, showing

N_FRAMES = 12
PAUSE = SCENES / "face-demographics-walking-and-pause.gif"
WALKING = SCENES / "face-demographics-walking.gif"
# Model-labelled: the middles of the students' faces, within which they stay.
STUDENTS = [(72, 150, 10, 10), (130, 130, 8, 8), (235, 128, 8, 8), (312, 150, 10, 10)]


@functools.cache
def signer(name="e/want"):
    """The first frames of a clip, and the face's box in each."""
    frames = decode(SIGNERS / f"{name}.mkv", f"trim=end_frame={N_FRAMES}")
    return frames, redacting.signer_boxes(frames)


def moved(boxes, right, down):
    return [(x + right, y + down, w, h) for x, y, w, h in boxes]


@support.needs_data("video/signers", "video/scenes", "mfr2/masked")
class Element(support.TestCase):
    def assert_covered(self, frames, boxes, **options):
        self.assertEqual(showing(play(frames, **options)[0], boxes), [])

    def test_face_at_night(self):
        frames = decode(SIGNERS / "e/want.mkv", f"trim=end_frame={N_FRAMES},{redacting.NIGHT}")
        self.assert_covered(frames, signer()[1])

    def test_face_any_way_up(self):
        frames, boxes = signer()
        for turns in 1, 2, 3:
            with self.subTest(turns):
                copy, _ = play(numpy.rot90(frames[:6], turns, (1, 2)))
                self.assertEqual(showing(numpy.rot90(copy, -turns, (1, 2)), boxes[:6]), [])

    def test_face_cut_by_an_edge(self):
        frames, boxes = signer()
        x, y, w, h = boxes[0]
        middle, brow = x + w // 2, y + h // 3
        self.assert_covered(frames[:6, brow:], moved(boxes[:6], 0, -brow))
        self.assert_covered(frames[:6, :, middle:], moved(boxes[:6], -middle, 0))
        self.assert_covered(frames[:6, :, :middle], boxes[:6])

    def test_face_behind_a_bar(self):
        frames, boxes = signer()
        x, y, w, h = boxes[0]
        for bar in numpy.s_[:, :, x + w // 3:x + w * 2 // 3], numpy.s_[:, y + h // 5:y + h // 2]:
            barred = frames[:6].copy()
            barred[bar] = 10
            self.assert_covered(barred, boxes[:6])

    def test_faces_in_real_masks(self):
        for path in sorted(support.DATA.glob("mfr2/masked/*/*")):
            with self.subTest(path.relative_to(support.DATA)):
                photo = redacting.load_photo(path)
                h, w, _ = photo.shape
                self.assert_covered([photo], [(w // 5, h // 5, w * 3 // 5, h * 3 // 5)])

    def test_both_fields_of_a_fast_pan(self):
        frames, boxes = signer()
        for step in 26, -26, 45:
            lefts = list(range(0, 6 * abs(step), abs(step)))[::numpy.sign(step)]
            fields = numpy.array([frames[0, :, left:left + 400] for left in lefts])
            woven = fields[::2].copy()
            woven[:, 1::2] = fields[1::2, 1::2]
            copy, _ = play(woven, caps=",interlace-mode=interleaved")
            with self.subTest(step):
                self.assertEqual(showing(numpy.repeat(copy, 2, axis=0),
                                         [moved(boxes, -left, 0)[0] for left in lefts]), [])

    def test_small_faces_are_covered_until_the_cut_and_no_longer(self):
        before, after = decode(SCENES / "classroom.gif")[:10], decode(WALKING)[10:16]
        elements = "faceident ! faceidentredact lookahead=1"
        copy, _ = play([*before, *after], elements, rate=12)
        for box in STUDENTS:
            self.assertEqual(showing(copy[:10], 10 * [box]), [])
        self.assertTrue(numpy.array_equal(copy[:10], play(before, elements, rate=12)[0]))
        self.assertTrue(numpy.array_equal(copy[10:], play(after, elements, rate=12)[0]))


@support.needs_data("video/signers", "video/scenes")
class Scan(videos.TestCase):
    def redact(self, clip, *options):
        self.said = self.faceident("scan", "people", clip, "--output", "copy.mp4", "--redact",
                                   *options).stderr
        return decode(self.scratch / "copy.mp4")

    def test_kept_person_shows_from_her_first_frame(self):
        frames = decode(PAUSE)
        footage.enrol_frame(self.scratch / "people", "her", PAUSE, 40, "crop=160:270:0:0")
        faces = [sorted((redacting.box_of(face) for face in faces if face["confidence"] > 0.8))
                 for faces in play(frames, "faceident min-face-size=16 every-frame=true")[1]]
        copy = self.redact(PAUSE, "strangers")
        for frame, (her, *others) in zip(copy, faces, strict=True):
            self.assertLess(redacting.covered_share(frame, her, error=2), 0.3)
            self.assertEqual(showing(len(others) * [frame], others, error=CODING_ERROR), [])

    def test_keep_spares_those_named_and_nobody_whom_they_overlap(self):
        (ada, ada_boxes), (bo, bo_boxes) = signer("e/want"), signer("c/book")
        footage.enrol_frame(self.scratch / "people", "Ada", SIGNERS / "e/want.mkv")
        footage.enrol_frame(self.scratch / "people", "Bo", SIGNERS / "c/book.mkv")
        frames, boxes = ada.copy(), []
        for i, (frame, (x, y, w, h)) in enumerate(zip(frames, bo_boxes)):
            # Bo's head comes from the right, until a third of Ada's face is behind it.
            left, top = ada_boxes[i][0] + 50 + 12 * max(8 - i, 0), ada_boxes[i][1]
            frame[top - 20:top + h + 10, left:left + w] = bo[i, y - 20:y + h + 10, x:x + w]
            boxes.append((left, top, w, h))
        clip = redacting.encode(frames, self.scratch / "clip.mkv")

        copy = self.redact(clip, "all", "--keep", "Ada", "--keep", videos.NAME)
        self.assertEqual(showing(copy, boxes, error=CODING_ERROR), [])
        self.assertLess(redacting.covered_share(copy[0], ada_boxes[0], error=2), 0.1)

    def test_covers_end_at_a_jump_cut_in_one_room(self):
        footage.enrol_frame(self.scratch / "people", "Ada", SIGNERS / "e/want.mkv")
        (before, first), (ada, own), (after, last) = map(signer, ["a/again", "e/want", "c/book"])
        clip = redacting.encode([*before, *ada, *after], self.scratch / "clip.mkv")
        self.assertEqual(showing(self.redact(clip, "strangers"), first + own + last, error=2),
                         list(range(N_FRAMES, 2 * N_FRAMES)))

    def test_small_face_within_a_kept_one_is_covered(self):
        (ada, ((x, y, _, _), *_)), (bo, ((left, top, w, h), *_)) = signer(), signer("c/book")
        footage.enrol_frame(self.scratch / "people", "Ada", SIGNERS / "e/want.mkv")
        frames = ada[:3].copy()
        small = bo[0, top - 10:top + h:2, left:left + w:2]
        box = x + 44, y + 34, small.shape[1], small.shape[0]
        frames[:, box[1]:box[1] + box[3], box[0]:box[0] + box[2]] = small
        copy = self.redact(redacting.encode(frames, self.scratch / "clip.mkv"), "strangers")
        self.assertEqual(showing(copy, 3 * [box], error=CODING_ERROR), [])

    def test_hands_and_a_skull_on_a_shirt_do_not_hide_a_kept_face(self):
        footage.enrol_frame(self.scratch / "people", "Al", SIGNERS / "a/help.mkv")
        self.redact(SIGNERS / "a/help.mkv", "strangers")
        self.assertRegex(self.said, "covered 0 faces\n")

    def test_face_is_covered_before_it_is_found_and_across_a_gap(self):
        frames, boxes = signer()
        frames, boxes = numpy.concatenate([frames, frames[::-1]]), boxes + boxes[::-1]
        x, y, w, h = boxes[0]
        for hidden in frames[:5], frames[10:20]:
            hidden[:, y - 30:y + h + 20, x - 20:x + w + 20] = 200
        copy = self.redact(redacting.encode(frames, self.scratch / "clip.mkv"), "all")
        self.assertEqual(showing(copy, boxes, error=CODING_ERROR), [])
        self.assertRegex(self.said, r"covered 1 face\b.*\n.*least sure at 0:00:00\.\d")

    def test_small_faces_are_counted(self):
        self.redact(SCENES / "classroom.gif", "all")
        self.assertRegex(self.said, "covered [45] faces")
        self.assertNotIn("no faces", self.said)


if __name__ == "__main__":
    support.main()
