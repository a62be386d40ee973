"""Many skies, shared among processes."""

import os
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import skysmith
from skysmith import Environment
from skysmith.core import parallel, resample
from skysmith.core.export import batch, lanes
from skysmith.core.formats import reader
from support.lanes import meet, report_for_ever
from support.skies import painted


def noise(seed, size=40):
    pixels = np.random.default_rng(seed).integers(256, size=(size, 2 * size, 3), dtype=np.uint8)
    return Environment("latlong", [pixels])


def test_processes_write_what_one_does(tmp_path, monkeypatch):
    for seed in range(30):
        noise(seed, 40 + seed % 3).save(tmp_path / "in" / f"{seed}.png")
    (tmp_path / "in" / "bad.png").write_bytes(b"\x89PNG")
    results = []
    for count in (1, 3):
        monkeypatch.setattr(batch, "_lane_count", lambda _skies, count=count: count)
        outcomes = skysmith.convert([tmp_path / "in"], tmp_path / str(count), layout="cube")
        results.append(
            [
                (
                    one.source,
                    str(one.error),
                    one.warnings,
                    [reader.read(p).pixels.tobytes() for p in one.written],
                )
                for one in outcomes
            ]
        )
    assert results[0] == results[1]
    assert [one.source.name for one in outcomes if one.error] == ["bad.png"]


def test_each_lane_is_a_process_and_results_keep_their_order(tmp_path):
    jobs = [partial(meet, tmp_path, 3)] * 3 + [partial(int, n) for n in range(20)]
    results = lanes.run("Testing", jobs, 3)
    assert len(set(results[:3])) == 3 and results[3:] == list(range(20))


def test_no_job_is_done_twice(tmp_path):
    (tmp_path / "met").mkdir()
    once = [partial(os.mkdir, tmp_path / str(number)) for number in range(300)]
    lanes.run("Testing", [*once, *[partial(meet, tmp_path / "met", 2)] * 2], 2)
    assert len(list(tmp_path.iterdir())) == 301


def test_a_crash_costs_only_the_job_in_hand(tmp_path):
    jobs = [partial(meet, tmp_path, 2, os.getpid())] * 2 + [partial(int, 7)]
    results = lanes.run("Testing", jobs, 2)
    assert set(results[:2]) == {os.getpid(), None} and results[2] == 7


@pytest.mark.skipif(os.name != "posix", reason="asks after a process by signal")
def test_cancelling_ends_the_other_processes(tmp_path):
    def cancel(_stage, _done):
        raise KeyboardInterrupt

    jobs = [partial(meet, tmp_path, 2)] * 2 + [report_for_ever] * 2
    with pytest.raises(KeyboardInterrupt), parallel.listening(cancel):
        lanes.run("Testing", jobs, 2)
    (other,) = {int(one.name) for one in tmp_path.iterdir()} - {os.getpid()}
    with pytest.raises(ProcessLookupError):
        os.kill(other, 0)


@pytest.mark.parametrize(("megabytes", "lanes_wanted"), [(0, 3), (100, 16), (400, 8), (5000, 1)])
def test_lanes_fit_in_memory(tmp_path, monkeypatch, megabytes, lanes_wanted):
    monkeypatch.setattr(parallel, "CORES", 16)
    monkeypatch.setattr(batch.reader, "decoded_bytes", lambda _path: megabytes * 10**6)
    skies = [batch.discovery.Entry(tmp_path, "sky", None)] * 20
    assert batch._lane_count(skies) == lanes_wanted


def test_a_shared_plan_changes_nothing():
    cases = [
        (seed, options)
        for options in ({}, {"rotation": 30}, {"pitch": 10}, {"size": 9}, {"filter": "nearest"}, {})
        for seed in range(2)
    ]
    alone = [noise(seed).convert("cube", **options).faces for seed, options in cases]
    with resample.sharing_plans():
        shared = [noise(seed).convert("cube", **options).faces for seed, options in cases]
    assert all(map(np.array_equal, alone, shared))


@pytest.mark.parametrize("kind", [str, Path])
def test_one_input_needs_no_list(tmp_path, monkeypatch, kind):
    monkeypatch.chdir(tmp_path)
    for name in ("sky.exr", "other.exr"):
        painted("latlong", 8).save(name)
    (outcome,) = skysmith.convert(kind("sky.exr"), "out_v1.2")
    assert outcome.written == [Path("out_v1.2/sky.exr")]
    with pytest.raises(skysmith.SkysmithError, match="No file was chosen"):
        skysmith.convert([], "out")


def test_paths_that_cannot_be_examined_cost_only_themselves(tmp_path):
    (good,) = painted("latlong", 8).save(tmp_path / "good.exr")
    (tmp_path / "loop.exr").symlink_to("loop.exr")
    long = tmp_path / ("n" * 300 + ".exr")
    outcomes = skysmith.convert([tmp_path, long], tmp_path / "out")
    assert ["cannot be read" in str(one.error) for one in outcomes] == [False, True, True]
    assert outcomes[0].written[0].is_file()
    for job in (partial(skysmith.load, long), partial(skysmith.convert, good, long)):
        with pytest.raises(skysmith.SkysmithError, match="too long"):
            job()
