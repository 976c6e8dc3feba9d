"""A trial's video: both cameras side by side, under a caption that says what they show."""

import queue
import threading
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from zeta_ros.interface.observation import Image

HEIGHT, CAPTION_HEIGHT = 360, 24
_FRAME_NS = 66_000_000


class Video:
    """Encodes in a thread of its own. A video that fails never costs the trial its score."""

    def __init__(self, file: Path, caption: str) -> None:
        self.file, self._caption = file, caption
        self.problem: str | None = None
        self._frames: queue.Queue[tuple[int, list[Image]] | None] = queue.Queue(maxsize=60)
        self._last_ns: int | None = None
        self._thread = threading.Thread(target=self._encode)
        self._thread.start()

    def add(self, stamp_ns: int, images: list[Image]) -> None:
        """Keeps up to 15 frames a second, and never waits."""
        due = self._last_ns is None or stamp_ns - self._last_ns >= _FRAME_NS
        if due and not self._frames.full():
            self._last_ns = stamp_ns
            self._frames.put((stamp_ns, images))

    def close(self) -> None:
        self._frames.put(None)
        self._thread.join()

    def _encode(self) -> None:
        frames = iter(self._frames.get, None)
        # In fragments, so that a crash leaves a file that plays.
        options = {"movflags": "frag_keyframe+empty_moov+default_base_moof"}
        try:
            with av.open(self.file, "w", "mp4", options=options) as container:
                settings = {"preset": "ultrafast", "crf": "26", "g": "30", "threads": "1"}
                stream = container.add_stream("libx264", 15, settings)
                stream.codec_context.time_base = millisecond = Fraction(1, 1000)
                first_ns = None
                for stamp_ns, images in frames:
                    frame = av.VideoFrame.from_ndarray(self._compose(images), "yuv420p")
                    if first_ns is None:
                        first_ns, codec = stamp_ns, stream.codec_context
                        codec.width, codec.height = frame.width, frame.height
                    frame.pts, frame.time_base = (stamp_ns - first_ns) // 1_000_000, millisecond
                    container.mux(stream.encode(frame))
                if first_ns is not None:
                    container.mux(stream.encode())
        except Exception as error:  # Whatever it is, `close` waits for the queue to empty.
            self.problem = str(error)
            for _ in frames:
                pass

    def _compose(self, images: list[Image]) -> Image:
        scaled = [
            cv2.resize(image, (4 * round(HEIGHT * image.shape[1] / image.shape[0] / 4), HEIGHT))
            for image in images
        ]
        picture = np.pad(np.hstack(scaled), ((CAPTION_HEIGHT, 0), (0, 0), (0, 0)))
        white, font = (255, 255, 255), cv2.FONT_HERSHEY_SIMPLEX
        cv2.putText(picture, self._caption, (8, 17), font, 0.5, white, 1, cv2.LINE_AA)
        return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420), np.uint8)
