import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

import skysmith
from skysmith import SkysmithError
from skysmith.core import parallel
from skysmith.core import worker as workers
from skysmith.core.worker import Worker
from support.skies import painted

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="looks for processes in /proc")
STAGED = """
import os, time, ctypes
from pathlib import Path
from skysmith.core import parallel
from skysmith.core.export.atomic import staged
with staged([Path({path!r})], True) as (temporary,):
    temporary.write_text("half")
    parallel.report("Process", os.getpid())
    {then}
"""


@pytest.fixture(autouse=True)
def no_files_are_left(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    yield
    assert not list(folder.iterdir())


def under_way(job):
    worker = Worker(job)
    while not worker.is_done(0.01) and not worker.progress:
        pass
    return worker


def is_running(process):
    return Path("/proc", str(process)).exists()


def test_results_progress_and_errors_come_back(tmp_path):
    worker = Worker(partial(painted("cube", 8).save, tmp_path / "a.exr", "latlong"))
    assert worker.result() == [tmp_path / "a.exr"] and worker.progress
    found = Worker(partial(skysmith.detect, tmp_path / "a.exr")).result()
    assert found.layout == "latlong" and found.reasons
    with pytest.raises(SkysmithError, match="does not exist"):
        Worker(partial(skysmith.load, tmp_path / "gone.exr")).result()
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        Worker(partial(divmod, 1, 0)).result()


def test_a_spare_takes_the_next_job_with_its_modules_loaded():
    workers.start_spare(["core.compare"])
    waiting = workers.spare.pid
    job = "__import__('os').getpid(), 'skysmith.core.compare' in __import__('sys').modules"
    assert Worker(partial(eval, job, {})).result() == (waiting, True)
    assert not is_running(waiting) and workers.spare is None


def test_a_spare_that_died_or_was_stopped_is_not_missed():
    workers.start_spare([])
    workers.spare.kill(), workers.spare.wait()
    assert Worker(partial(divmod, 7, 2)).result() == (3, 1)
    workers.start_spare([])
    waiting = workers.spare.pid
    workers.stop_spare()
    assert not is_running(waiting)


def test_a_spare_ends_with_its_input():
    workers.start_spare([])
    workers.spare.communicate()
    assert workers.spare.returncode == 0
    workers.stop_spare()


@pytest.mark.parametrize("then", ["os.kill(os.getpid(), 9)", "os._exit(0)"])
def test_a_crash_is_a_message_and_loses_nothing(tmp_path, then):
    (tmp_path / "a").write_text("mine")
    with pytest.raises(SkysmithError, match="crashed"):
        Worker(partial(exec, STAGED.format(path=str(tmp_path / "a"), then=then), {})).result()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


# A PyDLL's calls keep the interpreter's lock, as some of OpenImageIO's do.
@pytest.mark.parametrize("then", ["time.sleep(600)", "ctypes.PyDLL(None).sleep(600)"])
@pytest.mark.parametrize("is_dropped", [False, True])
def test_stopping_leaves_no_process_and_no_file(tmp_path, then, is_dropped):
    worker = under_way(partial(exec, STAGED.format(path=str(tmp_path / "a"), then=then), {}))
    _, process = worker.progress
    assert is_running(process) and list(tmp_path.iterdir())
    if is_dropped:
        del worker
    else:
        worker.stop()
    assert not is_running(process) and not list(tmp_path.iterdir())


def test_files_that_are_being_swapped_in_are_finished(tmp_path):
    script = f"""
import time
from skysmith.core import parallel, worker
with worker.uninterrupted():
    parallel.report("Swapping", 0)
    time.sleep(0.5)
    open({str(tmp_path / "a")!r}, "w").close()
"""
    under_way(partial(exec, script, {})).stop()
    assert (tmp_path / "a").exists()


def test_a_worker_ends_when_its_parent_is_killed(tmp_path):
    (tmp_path / "out").mkdir()
    job = STAGED.format(path=str(tmp_path / "out" / "a"), then="time.sleep(30); print('Went on')")
    script = f"""
import functools, os, runpy
runpy.run_path({str(Path(__file__).parents[1] / "conftest.py")!r})
from skysmith.core.worker import Worker
worker = Worker(functools.partial(exec, {job!r}, {{}}))
while not worker.is_done(0.01) and not worker.progress: pass
print(worker.progress[0], flush=True)
os.kill(os.getpid(), 9)
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": str(tmp_path)}
    # The worker shares this pipe, so reading it to its end waits for the worker.
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, env=environment)
    assert said.stdout == b"Process\n" and not list((tmp_path / "out").iterdir())


def test_cancelling_a_batch_stops_the_items_under_way():
    finished = []

    def work(number):
        for _ in range(1000 * number):
            parallel.report("Item", 0)
            time.sleep(0.01)
        finished.append(number)

    def cancel(_stage, _done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), parallel.listening(cancel):
        parallel.parallel_map("Batch", work, [0, 1], threads=2)
    assert finished == [0]
