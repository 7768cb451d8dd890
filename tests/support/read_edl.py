"""read_edl.py EDL RATE TIMECODE: prints, as OpenTimelineIO reads them, each event's frames after
the timecode and its name. A program of its own, as it aborts in one that has GStreamer."""

import json
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(os.environ["FACEIDENT_BUILD_DIR"]) / "tests/peers/packages"))
import opentimelineio as otio  # noqa: E402

if __name__ == "__main__":
    rate = float(sys.argv[2])
    start = otio.opentime.from_timecode(sys.argv[3], rate)
    for clip in otio.adapters.read_from_file(sys.argv[1], rate=rate).find_clips():
        print(json.dumps([(clip.source_range.start_time - start).value, clip.name]))
