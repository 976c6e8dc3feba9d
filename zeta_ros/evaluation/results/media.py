"""The videos and pictures that a report's page holds, within its budget, and links to the rest."""

import os
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import av
import cv2

TYPES = {"mp4": "video/mp4", "webm": "video/webm", "jpg": "image/jpeg", "svg": "image/svg+xml"}
POSTER_WIDTH, POSTER_QUALITY = 480, 60


@dataclass(slots=True)
class Media:
    """A session's file, which the page holds or only points to."""

    file: str
    link: str
    # Names it within the page. 0 if the page does not hold it.
    number: int
    written: bool = False

    def address(self) -> str:
        """The content stands in the page once. Its script hands that on to later uses."""
        if self.written or not self.number:
            return self.link
        self.written = True
        return data_url(TYPES[self.file.rpartition(".")[2]], Path(self.file).read_bytes())

    def poster(self) -> str:
        """The address of a video's first frame, made small. Empty if it has none to read."""
        try:
            with Path(self.file).open("rb") as stream, av.open(stream, "r", "mp4") as video:
                frame = next(video.decode(video=0))
                height = min(max(POSTER_WIDTH * frame.height // frame.width, 1), POSTER_WIDTH)
                small = frame.to_ndarray(width=POSTER_WIDTH, height=height, format="bgr24")
        except (av.FFmpegError, OSError, IndexError, StopIteration):
            return ""
        jpeg = cv2.imencode(".jpg", small, (cv2.IMWRITE_JPEG_QUALITY, POSTER_QUALITY))[1]
        return data_url(TYPES["jpg"], jpeg.tobytes())


class MediaBudget:
    """Embeds files in the order in which they are asked for, until `room` bytes are used."""

    def __init__(self, page_folder: Path, room: float) -> None:
        self._page_folder, self._room = page_folder, room
        self._folders: dict[Path, tuple[str, set[str], dict[str, Media]]] = {}
        self.embedded = self.linked = 0

    def path(self, folder: Path | None, name: str) -> str | None:
        """From the page to a session's file, if that is there."""
        if folder is None:
            return None
        if folder not in self._folders:
            # A session may come from anyone, so no link is followed out of it.
            with os.scandir(folder) as entries:
                files = {it.name for it in entries if it.is_file(follow_symlinks=False)}
            self._folders[folder] = os.path.relpath(folder.resolve(), self._page_folder), files, {}
        way, files, _ = self._folders[folder]
        return f"./{way}/{name}".replace("././", "./", 1) if name in files else None

    def take(self, folder: Path | None, name: str) -> Media | None:
        if not (folder and (path := self.path(folder, name)) and name.rpartition(".")[2] in TYPES):
            return None
        if name not in (taken := self._folders[folder][2]):
            file = f"{folder}/{name}"
            if fits := self._room > 0 and (size := Path(file).stat().st_size) <= self._room:
                self._room -= size
            self.embedded += fits
            self.linked += not fits
            taken[name] = Media(file, quote(os.fsencode(path)), self.embedded if fits else 0)
        return taken[name]


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"
