"""Each camera's newest image, and the policy's view of it."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, Image

from zeta_ros.errors import ZetaError
from zeta_ros.interface import observation
from zeta_ros.interface.camera import Intrinsics, policy_image
from zeta_ros.interface.observation import Picture
from zeta_ros.ros import messages, topics
from zeta_ros.ros.images import read_camera_info, read_image


class CameraFeeds:
    """Subscribes to these cameras, and calls `on_image` with a camera's name for each image."""

    def __init__(self, node: Node, on_image: Callable[[str], None], names: Sequence[str]) -> None:
        self._on_image = on_image
        self.stamps_ns: dict[str, int] = {}
        self._images: dict[str, Image] = {}
        # Serialized, since few of them are ever used.
        self._infos: dict[str, bytes] = {}
        self._views: dict[str, observation.Image] = {}
        self._wanted = frozenset(map(Picture, names))
        # The images at the latest steps, newest first, for a policy that looks back.
        self._steps: deque[dict[str, Image]] = deque(maxlen=0)
        for camera in names:
            replace(topics.image(camera), depth=1).subscribe(node, partial(self._keep, camera))
            keep_info = partial(self._infos.__setitem__, camera)
            topics.camera_info(camera).subscribe(node, keep_info, raw=True)

    def want(self, pictures: frozenset[Picture]) -> None:
        """Says which pictures will be asked for. Raises unless each can be made."""
        for camera, whole, _ in pictures:
            self._picture(Picture(camera, whole))
        back = max((picture.steps_ago for picture in pictures), default=0)
        self._wanted, self._steps = pictures, deque(maxlen=back and back + 1)

    def note_step(self, first: bool) -> None:
        if first:
            self._steps.clear()
        self._steps.appendleft(dict(self._images))

    def take(self) -> dict[Picture, observation.Image]:
        """The wanted pictures. What is seen now also stands for this step when it is past."""
        if self._steps:
            self._steps[0] = dict(self._images)
        return {picture: self._picture(picture) for picture in self._wanted}

    def prefetch(self, camera: str) -> None:
        """Makes `policy_view` ahead of `take`, if it is wanted. A failure is left for that."""
        if Picture(camera) in self._wanted:
            with suppress(ZetaError):
                self._views[camera] = self.policy_view(camera)

    def _picture(self, picture: Picture) -> observation.Image:
        """The trial's first image stands for all before it."""
        camera, whole, steps_ago = picture
        if not (whole or steps_ago):
            return self.policy_view(camera)
        images = self._steps[min(steps_ago, len(self._steps) - 1)] if steps_ago else self._images
        if camera not in images:
            raise ZetaError(f"The {camera} camera has sent no image.")
        image = images[camera]
        return read_image(image) if whole else _crop(camera, image, self._infos[camera])

    def policy_view(self, camera: str) -> observation.Image:
        """The newest image, undistorted and cropped as a policy sees it."""
        if camera in self._views:
            return self._views[camera]
        if camera not in self._images or camera not in self._infos:
            raise ZetaError(f"The {camera} camera has sent no image with intrinsics.")
        return _crop(camera, self._images[camera], self._infos[camera])

    def _keep(self, camera: str, message: Image) -> None:
        self._images[camera] = message
        self.stamps_ns[camera] = messages.nanoseconds(message.header.stamp)
        self._views.pop(camera, None)
        self._on_image(camera)


def _crop(camera: str, image: Image, info: bytes) -> observation.Image:
    return policy_image(camera, read_image(image), _lens(messages.unstamped(info)))


@lru_cache(maxsize=8)
def _lens(info: bytes) -> Intrinsics:
    """Decoding and checking a lens takes as long as a crop, and it seldom changes."""
    return read_camera_info(deserialize_message(info, CameraInfo))
