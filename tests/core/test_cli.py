import json
import shlex

import numpy as np
import pytest

import skysmith
from skysmith.core.cli import main
from skysmith.core.detection import model
from support.files import error, faces, sheet, stored, write
from support.skies import painted


@pytest.fixture
def cross(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(tmp_path / "cross.png", sheet(".U../LFRB/.D.."))


def test_detect(cross, capsys):
    assert main(["detect", "cross.png"]) == 0
    assert "Horizontal cross" in capsys.readouterr().out
    assert main(["detect", "gone.png", "cross.png", "--json"]) == 1
    printed = capsys.readouterr()
    assert json.loads(printed.out)["layout"] == "cross_horizontal"
    assert printed.err.count("\n") == 1 and "gone.png" in printed.err


def test_convert(cross, capsys):
    command = [
        "convert",
        "cross.png",
        "out.exr",
        "--to",
        "grid_2x3",
        "--projection",
        "isocube",
        "--size",
        "80",
    ]
    assert main(command) == 0
    assert capsys.readouterr() == ("out.exr\n", "")
    sky = skysmith.load("out.exr")
    assert (sky.projection.name, sky.size) == ("isocube", 80)
    assert error(sky) < 0.012
    assert main(command) == 1
    assert main([*command, "--overwrite"]) == 0


@pytest.mark.parametrize("arguments", [[], ["convert", "a"], ["convert", "a", "b", "--to", "nope"]])
def test_usage_errors(arguments):
    assert main(arguments) == 2


def test_one_bad_file_does_not_stop_a_batch(cross, tmp_path, capsys):
    (tmp_path / "broken.png").write_bytes(cross.read_bytes()[:500])
    write(tmp_path / "long {name}.png", stored("latlong", 32)[0])
    for word, face in zip(["px", "nx", "py", "ny", "pz", "nz"], faces().values(), strict=True):
        write(tmp_path / f"set_{word}.png", face)
    inputs = sorted(path.name for path in tmp_path.iterdir())
    assert main(["convert", *inputs, "out/{name}.hdr", "--to", "latlong"]) == 1
    assert "broken.png" in capsys.readouterr().err
    written = sorted(path.name for path in (tmp_path / "out").iterdir())
    assert written == ["cross.hdr", "long {name}.hdr", "set.hdr"]


def test_a_batch_never_writes_one_sky_over_another(cross, tmp_path, capsys):
    write(tmp_path / "cross.tga", sheet("RLUDFB", seed=1))
    assert main(["convert", "cross.png", "cross.tga", "out/{name}.exr", "--overwrite"]) == 1
    assert "cross.tga" in capsys.readouterr().err
    assert error(skysmith.load("out/cross.exr")) < 0.012


def test_compare(cross, capsys):
    assert main(["compare", "cross.png"]) == 0
    assert "healpix" in capsys.readouterr().out.lower()


@pytest.mark.parametrize(
    "options", ["--to cross_horizontal", "--convention unity --to strip_vertical"]
)
def test_a_warped_cube_is_unwarped_for_an_engine(cross, options):
    assert main(["convert", "cross.png", "video.png", "--to", "eac"]) == 0
    assert main(["convert", "video.png", "out.png", *options.split()]) == 0
    assert error(skysmith.load("out.png", projection="cube")) < 0.012


def test_a_batch_never_writes_over_another_of_its_inputs(tmp_path):
    first, second = (
        write(tmp_path / name, stored("latlong", 32, n)[0])
        for n, name in enumerate(("a.jpg", "a.png"))
    )
    before = first.read_bytes(), second.read_bytes()
    outcomes = skysmith.convert([tmp_path], tmp_path / "{name}.png", overwrite=True)
    assert all(outcome.error for outcome in outcomes)
    assert (first.read_bytes(), second.read_bytes()) == before


@pytest.fixture
def in_doubt(monkeypatch):
    monkeypatch.setattr(model, "CAUTION", 1e12)


def test_an_unsure_layout_names_its_candidates_and_the_options_that_select_them(
    tmp_path, in_doubt, capsys
):
    path = str(write(tmp_path / "a.png", stored("latlong", 128)[0][24:104]))
    found = skysmith.detect(path)
    assert main(["convert", path, str(tmp_path / "b.png")]) == 0
    first, *lines = capsys.readouterr().err.splitlines()
    assert "unsure" in first and len(lines) == len(found.choices) > 2
    for line, choice in zip(lines, found.choices, strict=True):
        label, _, flags = line.partition("%): ")
        assert choice.spec.label in label
        assert main(["detect", path, "--json", *shlex.split(flags)]) == 0
        record = json.loads(capsys.readouterr().out)
        assert (record["layout"], record["is_sure"]) == (choice.layout, True)
        assert record["span"] == pytest.approx(choice.span, abs=1e-4)
    assert main(["detect", path]) == 0
    assert "unsure" in capsys.readouterr().out


def test_scripts_hear_of_an_unsure_layout(cross, in_doubt):
    (outcome,) = skysmith.convert([cross], "out/")
    assert outcome.written and "layout='cross_horizontal'" in outcome.warnings[0]
    with pytest.warns(skysmith.SkysmithWarning, match="unsure"):
        skysmith.load(cross)
    assert not skysmith.convert([cross], "out2/", {"convention": "gl"})[0].warnings


@pytest.mark.parametrize("seed", range(4))
def test_pitch_and_roll_level_a_horizon(tmp_path, monkeypatch, seed):
    """The sky's colours are its own directions, so each is seen where it has gone."""
    monkeypatch.chdir(tmp_path)
    pitch, roll = np.random.default_rng(seed).uniform(-1.4, 1.4, 2)
    painted("latlong", 64, lambda d: d + 1).save("in.exr")
    angles = [f"--pitch={np.degrees(pitch)}", f"--roll={np.degrees(roll)}"]
    assert main(["convert", "in.exr", "out.exr", "--to", "cube", *angles]) == 0
    front = np.cos(pitch), 0, np.sin(pitch)
    right = np.sin(roll) * np.sin(pitch), -np.cos(roll), -np.sin(roll) * np.cos(pitch)
    seen = skysmith.load("out.exr").sample([front, right]) - 1
    assert abs(seen - [(1, 0, 0), (0, -1, 0)]).max() < 0.01
