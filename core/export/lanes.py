"""Shares a list of jobs among processes, which unlike threads never wait for each other's lock."""

import pickle
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from .. import parallel, resample, worker
from ..errors import SkysmithError

R = TypeVar("R")
POLL_SECONDS = 0.01


def run(stage: str, jobs: Sequence[Callable[[], R]], lanes: int) -> list[R | None]:
    """Each job's result, or None if its process crashed. Jobs and results must be picklable.

    This process is one of the lanes, so no time is lost while the others start.
    """
    if lanes == 1:
        with resample.sharing_plans():
            return parallel.parallel_map(stage, lambda job: job(), jobs, threads=1)
    with worker.temporary_folder() as folder, ExitStack() as running:
        lane = partial(_take_jobs, stage, jobs, lanes, folder)
        others = []
        for _ in range(lanes - 1):
            others.append(worker.Worker(lane))
            running.callback(others[-1].stop)
        try:
            lane()
        except OSError as error:
            raise SkysmithError(f"{folder} cannot be written: {error.strerror}.") from None
        results = [folder / f"{number}.done" for number in range(len(jobs))]
        for other in others:
            while (done := sum(map(Path.exists, results))) < len(jobs):
                parallel.report(stage, done / len(jobs))
                if other.is_done(POLL_SECONDS):
                    with suppress(SkysmithError):  # A crash, which costs only the job in hand.
                        other.result()
                    break
        return [pickle.loads(one.read_bytes()) if one.exists() else None for one in results]


def _take_jobs(stage: str, jobs: Sequence[Callable[[], object]], lanes: int, folder: Path) -> None:
    """Whichever lane makes a job's file has that job."""
    with parallel.sharing_cores(lanes), resample.sharing_plans():
        for number, job in enumerate(jobs):
            try:
                (folder / f"{number}.taken").touch(exist_ok=False)
            except FileExistsError:
                continue
            with parallel.step(stage, number / len(jobs), number / len(jobs)):
                result = job()
            (folder / f"{number}.part").write_bytes(pickle.dumps(result))
            (folder / f"{number}.part").replace(folder / f"{number}.done")
