"""What the measured Blender processes run."""

import runpy
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import bpy

ROOT = Path(__file__).resolve().parents[2]
SUNRISE = Path(bpy.utils.system_resource("DATAFILES", path="studiolights/world"), "sunrise.exr")
runpy.run_path(str(ROOT / "tests" / "conftest.py"))
skysmith = sys.modules["skysmith"]
sys.path.append(str(ROOT / "tools"))
import demo_level  # noqa: E402


@contextmanager
def timed() -> Iterator[None]:
    start = time.perf_counter()
    yield
    print("Seconds:", time.perf_counter() - start)


def enable() -> None:
    with timed():
        skysmith.register()


def load(*paths: str) -> None:
    with timed():
        for path in paths:
            bpy.data.images.load(path).size[0]  # Asking for its size decodes an image.


def import_sky(path: str, texture: str, decode: str = "") -> None:
    """A session's first import also loads our modules and builds node groups: `first_import`."""
    skysmith.register()
    skysmith.import_environment(SUNRISE, "cube")
    with timed():
        bpy.ops.skysmith.import_environment(filepath=path, texture=texture)
        if decode:
            bpy.context.scene.world.node_tree.nodes["Environment Texture"].image.size[0]


def first_import() -> None:
    with timed():
        skysmith.import_environment(SUNRISE)


def export(path: str, target: str) -> None:
    skysmith.register()
    skysmith.import_environment(path)
    with timed():
        bpy.ops.skysmith.export_environment(filepath=target, overwrite=True)


def bake(size: str) -> None:
    skysmith.register()
    skysmith.import_environment(SUNRISE)
    with timed():
        bpy.ops.skysmith.bake_world(resolution=int(size))


def worker(has_spare: str = "") -> None:
    """What a click waits for besides its job."""
    from skysmith.core.scene.world import preparing
    from skysmith.core.worker import Worker
    from skysmith.operators import standby

    if has_spare:
        standby.expect_job()
        time.sleep(2)
    with timed():
        Worker(partial(callable, preparing.from_files)).result()


def operator(name: str, path: str, texture: str = "auto") -> None:
    """One that takes no options, on a world whose image Blender has loaded, as for a viewport."""
    skysmith.register()
    skysmith.import_environment(path, texture)
    [image.size[0] for image in bpy.data.images]
    with timed():
        getattr(bpy.ops.skysmith, name)()


def scan_library(folder: str, is_cached: str = "") -> None:
    """Refresh hands this job to a worker from a timer, and timers need a window."""
    from skysmith.core import library
    from skysmith.core.worker import Worker

    with tempfile.TemporaryDirectory() as cache:
        job = partial(library.scan, Path(cache), [folder])
        if is_cached:
            job()
        with timed():
            Worker(job).result()


def use_sky(path: str) -> None:
    """A click in the library, in a scene with a Sun light and a ground."""
    skysmith.register()
    skysmith.import_environment(SUNRISE)
    skysmith.extract_sun(), skysmith.add_ground()
    with timed():
        bpy.ops.skysmith.use_sky(filepath=path)


def export_level(path: str, engine: str) -> None:
    skysmith.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    skysmith.import_environment(path)
    demo_level.build_level(bpy.context.scene)
    skysmith.create_skybox(demo_level.build_scenery(bpy.context.scene), scale=32, **demo_level.HAZE)
    with tempfile.TemporaryDirectory() as folder, timed():
        bpy.ops.skysmith.export_level(directory=folder, engine=engine)


def render(texture: str, subject: str, samples: str) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    tree = skysmith.import_environment(SUNRISE, texture.replace("native", "latlong")).node_tree
    if texture == "native":
        node = tree.nodes.new("ShaderNodeTexEnvironment")
        node.image = bpy.data.images.load(str(SUNRISE))
        tree.links.new(node.outputs[0], tree.get_output_node("CYCLES").inputs[0])
    if subject == "demo":
        demo_level.build_level(scene)
        demo_level.build_scenery(scene)
    else:
        # Nearly every ray reaches the sky, and nothing else costs any time.
        bpy.ops.mesh.primitive_plane_add(size=20)
        bpy.ops.mesh.primitive_uv_sphere_add(location=(0, 0, 1))
        bpy.ops.object.camera_add(location=(0, -12, 2), rotation=(1.5, 0, 0))
        scene.camera = bpy.context.object
    demo_level.set_up_render(scene, 800, int(samples))
    scene.cycles.use_adaptive_sampling = scene.cycles.use_denoising = False
    with timed():
        bpy.ops.render.render()


name, *arguments = sys.argv[sys.argv.index("--") + 1 :]
globals()[name](*arguments)
