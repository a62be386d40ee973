import pytest

from skysmith import load
from skysmith.core import library, parallel
from skysmith.core.library.catalog import Catalog
from support.skies import landscape, painted


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "skies").mkdir()
    return tmp_path / "skies"


def scanned(folder):
    """The skies by name, the catalog, and how many thumbnails had to be made."""
    catalog, made = Catalog(folder.parent / "cache"), []
    with parallel.listening(lambda stage, _: made.append(stage)):
        library.scan(catalog.cache, [str(folder)])
    return {sky.name: sky for sky in catalog.skies([str(folder)])}, catalog, len(made)


def test_every_layout_is_one_upright_panorama(folder):
    sky, layouts = painted("latlong", 128, landscape), ("faces", "cross_vertical", "octahedral")
    for layout in (*layouts, "latlong"):
        sky.save(folder / "deep/er" / f"{layout}.png", layout)
    before = sorted(folder.rglob("*"))
    skies, catalog, _ = scanned(folder)
    assert skies.keys() == {*layouts, "latlong"} and sorted(folder.rglob("*")) == before
    for one in skies.values():
        picture = load(catalog.picture(one.thumbnail), layout="latlong").linear()
        assert one.folder == "deep/er" and abs(picture - sky.linear()).mean() < 0.01


def test_resolutions_are_one_entry(folder):
    names = "a_8k.exr a_2k.exr a_2k.hdr a_16k.exr b-4K-night.exr 1k/c.exr 4k/c.exr"
    for name in (*names.split(), "d.exr", "d.hdr", "2kings.exr"):
        painted("latlong", 8).save(folder / name)
    skies, catalog, _ = scanned(folder)
    assert [one.label for one in skies["a"].variants] == ["2K EXR", "2K HDR", "8K", "16K"]
    assert [one.label for one in skies["c"].variants] == ["1K", "4K"]
    assert (skies["a"].nearest().label, skies["a"].nearest(10).label) == ("2K EXR", "8K")
    listed = sorted(sky.name for sky in catalog.skies([str(folder)]))
    assert listed == ["2kings", "a", "b-night", "c", "d", "d"]
    assert skies["b-night"].matches("NIGHT b") and not skies["a"].matches("night")


def test_only_changed_skies_are_read_again(folder):
    for name in "ab":
        painted("latlong", 8).save(folder / f"{name}.exr")
    (folder / "loop").symlink_to(folder)
    first, catalog, made = scanned(folder)
    catalog.toggle_favorite(first["a"])
    assert (made, scanned(folder)[2]) == (2, 0)
    painted("latlong", 16).save(folder / "a.exr", overwrite=True)
    skies, _, made = scanned(folder)
    assert made == 1 and len(catalog.cached_files()) == 2
    assert catalog.favorites() == {skies["a"].identity}


def test_unreadable_files_say_why(folder):
    (folder / "broken.hdr").write_text("?")
    (cut,) = painted("latlong", 64).save(folder / "cut.exr")
    cut.write_bytes(cut.read_bytes()[:2000])
    skies, catalog, _ = scanned(folder)
    for name in ("broken", "cut"):
        assert name in catalog.failure(skies[name].thumbnail).read_text()


def test_a_damaged_cache_is_made_again(folder):
    painted("latlong", 8).save(folder / "a.exr")
    _, catalog, _ = scanned(folder)
    (catalog.cache / "catalog.json").write_text("[1, {")
    assert catalog.skies([str(folder)]) == []
    assert scanned(folder)[0].keys() == {"a"}
