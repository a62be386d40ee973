"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import bpy
import pytest

import skysmith
from skysmith.core import cli
from skysmith.core.layouts import CONVENTIONS, LAYOUTS
from skysmith.core.scene.commands import add_commands
from support.rendering import add, studio_light

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def workplace(scene, tmp_path, monkeypatch):
    """What the examples take for granted."""
    monkeypatch.chdir(tmp_path)
    sky = skysmith.load(studio_light("sunrise")).convert("latlong", 128)
    sky.save("sky.exr")
    sky.save("skies/dawn.hdr")
    sky.save("skies/yard.tga", "faces")
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"))
    bpy.ops.mesh.primitive_cone_add(location=(9, 0, 0))
    scene.collection.children.link(bpy.data.collections.new("Scenery"))
    bpy.data.collections["Scenery"].objects.link(bpy.context.object)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"), copy=True)


@every_page
def test_examples(page, workplace):
    names, text = {}, page.read_text()
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code.replace("from bl_ext.user_default import", "import"), names)
    for command in re.findall(r"^(?:blender -c )?skysmith (.*)", text, re.MULTILINE):
        assert cli.main(shlex.split(command, comments=True), add_commands) == 0, command


@every_page
def test_links(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_picture_is_shown():
    text = "".join(page.read_text() for page in PAGES)
    assert [path.name for path in ROOT.glob("docs/images/*") if path.name not in text] == []


def test_the_manual_names_every_layout_and_convention():
    text = "".join(page.read_text() for page in PAGES)
    assert [name for name in (*LAYOUTS, *CONVENTIONS) if f"`{name}`" not in text] == []
