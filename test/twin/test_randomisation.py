from contextlib import closing
from functools import cache
from random import Random

import cv2
import mujoco
import numpy as np
import pytest

from zeta_ros.errors import ZetaError
from zeta_ros.interface.camera import nominal_camera, policy_image
from zeta_ros.interface.observation import CAMERAS
from zeta_ros.twin.cameras import TwinCamera
from zeta_ros.twin.model import ROBOT
from zeta_ros.twin.randomisation.assets import Assets
from zeta_ros.twin.randomisation.materials import MATERIALS, generated_texture, read_texture
from zeta_ros.twin.randomisation.objects import OBJECTS, draw_object, generated_object, read_mesh
from zeta_ros.twin.randomisation.variation import Variation
from zeta_ros.twin.views import PolicyViews
from zeta_ros.twin.world import World

WEDGE = "v 0 0 0\nv 30 0 0\nv 0 90 0\nv 0 0 40\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"
world_of = cache(World)


def varied(key, assets=None):
    world = world_of("franka", "pick_and_place")
    scene = world.task.scene(0, 1)
    world.build(Variation(str(key), scene, assets or Assets()))
    return world


def images(world):
    with closing(PolicyViews(world)) as views:
        return np.array(views.images())


def test_there_are_over_1000_materials_and_10000_objects():
    assert len({generated_texture(n).tobytes() for n in range(0, MATERIALS, 2)}) > 1000
    assert len({repr(generated_object(n)) for n in range(OBJECTS)}) > 10_000


def test_a_variation_follows_from_its_key():
    first, other, again = (images(varied(key)) for key in (1, 2, 1))
    assert (first == again).all()
    assert np.abs(first.astype(int) - other).mean() > 10


def test_everything_varies_within_the_methods_ranges():
    seen = []
    for key in range(60):
        world = varied(key)
        model, third = world.model, world.mounts["third"]
        axis = third[:3, 2]
        shift = world.mounts["wrist"][:3, 3] - nominal_camera("wrist").pose[:3, 3]
        item = model.body("item")
        seen.append(
            {
                "orbit": np.degrees(np.arctan2(-axis[1], -axis[0])),
                "pitch": np.degrees(np.arcsin(-axis[2])),
                "distance": (third[2, 3] - 0.05) / -axis[2],
                "wrist": np.abs(shift).max(),
                "lights": model.nlight,
                "height": world.mounts["base"][2, 3],
                "table": model.geom("table").size[1],
                "mass": item.mass[0],
                "friction": model.geom_friction[item.geomadr[0], 0],
                "bodies": model.nbody,
            }
        )
    spans = {key: (min(s[key] for s in seen), max(s[key] for s in seen)) for key in seen[0]}
    assert all(low < high for low, high in spans.values())
    ranges = {"orbit": (-150, 150), "pitch": (15, 45), "distance": (0.8, 1.4), "wrist": (0, 0.05)}
    for key, (least, most) in ranges.items():
        low, high = spans[key]
        assert least <= low < high <= most
        assert high - low > (most - least) / 2


def test_no_view_is_blocked_by_the_arm():
    for key in range(12):
        world = varied(key)
        with closing(PolicyViews(world)), mujoco.Renderer(world.model, 224, 224) as renderer:
            renderer.enable_segmentation_rendering()
            shown = {}
            for camera in CAMERAS:
                mujoco.mj_camlight(world.model, world.data)
                renderer.update_scene(world.data, camera)
                shown[camera] = world.model.geom_bodyid[renderer.render()[..., 0]]
        names = np.array([world.model.body(i).name for i in range(world.model.nbody)])
        assert {"item", "dish"} <= set(names[np.unique(shown["third"])])
        assert np.char.startswith(names, ROBOT)[shown["wrist"][:112]].mean() < 0.1


def test_a_policys_views_and_boxes_are_those_of_the_twins_cameras():
    world = World("ur5e_umi", "stack_cubes")
    world.reset({"red_cube": (-0.1, 0.05, 0), "blue_cube": (-0.05, -0.1, 0)})
    cropped = []
    for name in CAMERAS:
        with closing(TwinCamera(world, name)) as camera:
            cropped.append(policy_image(name, camera.image(), camera.intrinsics))
    with closing(PolicyViews(world)) as views:
        for image, wanted, box in zip(views.images(), cropped, views.boxes(), strict=True):
            assert np.abs(image.astype(int) - wanted).mean() < 2
            rows, columns = np.nonzero(image[..., 0] > 3 * image[..., 1].astype(int) + 20)
            red = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
            assert 112 * (box + 1) == pytest.approx(red, abs=1.5)
        world.reset({"red_cube": (-0.1, 3, 0), "blue_cube": (0, 0, 0)})
        views.images()
        assert views.boxes()[CAMERAS.index("wrist")].tolist() == [-1] * 4


def test_a_folder_adds_textures_and_meshes(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/Door-Wedge.OBJ").write_text(WEDGE)
    (tmp_path / "._hidden.png").write_text("not a picture")
    cv2.imwrite(str(tmp_path / "cloth.PNG"), np.full((40, 70, 3), (3, 2, 251), np.uint8))
    assets, instructions, textures = Assets.in_folder(tmp_path), [], []
    for key in range(12):
        world = varied(key, assets)
        instructions.append(world.instruction)
        textures.append(tuple(world.model.tex_data[:3]))
    assert 0 < sum("door wedge" in text for text in instructions) < 12
    assert 0 < textures.count((251, 2, 3)) < 12
    spec, random = mujoco.MjSpec(), Random(0)
    while not spec.meshes:
        draw_object(spec, random, assets)
    vertices = np.reshape(spec.meshes[0].uservert, (-1, 3))
    size = np.ptp(vertices, axis=0)
    assert size / size[0] == pytest.approx((1, 1 / 3, 4 / 9), abs=1e-4)
    assert size[1] <= 0.042
    assert vertices[:, 2].min() == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "read", "cause"),
    [("a.png", read_texture, "not a picture"), ("a.stl", read_mesh, "cannot be used")],
)
def test_a_damaged_asset_is_named(tmp_path, name, read, cause):
    with pytest.raises(ZetaError, match="textures or meshes"):
        Assets.in_folder(tmp_path)
    (tmp_path / name).write_text("damaged")
    with pytest.raises(ZetaError, match=f"{name}.*{cause}"):
        read(tmp_path / name)
