"""Times `mazeway` and scikit-image's MCP_Geometric as whole processes, on rasters of fractions.

From the project's root, on Linux:

    cargo build --release
    python3 -m venv target/raster && target/raster/bin/pip install scikit-image
    target/raster/bin/python benches/raster.py [MAZEWAY]

Each side reads the file, searches from the top left corner, and writes its answer: the route to the
opposite corner, or every cell's cost as a NumPy array. In the "json field" lines Mazeway writes
JSON instead, and the peer still an array. The fastest of three alternating runs counts.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

# The second has a tenth of the cells.
SIDES = [2048, 648]
RUNS = 3
TOLERANCE = 1e-3
HEADER = "ncols {0}\nnrows {0}\nxllcorner 0\nyllcorner 0\ncellsize 1"


class Usage(NamedTuple):
    seconds: float
    mebibytes: float


# NumPy is imported only in child processes, since a child's peak memory counts its parent's.
def write_raster(path: str, side: str) -> None:
    """Smooth hills and noise, from 1 to 10."""
    import numpy as np

    rng = np.random.default_rng(1)
    y, x = np.mgrid[: int(side), : int(side)]
    hills = np.sin(x / 37) * np.cos(y / 53) + np.sin((x + y) / 211)
    costs = 4.5 + 1.75 * hills + 2 * rng.random(hills.shape)
    if path.endswith(".npy"):
        np.save(path, costs)
    else:
        np.savetxt(path, costs, fmt="%.4f", header=HEADER.format(side), comments="")


def peer(path: str, query: str) -> None:
    import numpy as np
    from skimage.graph import MCP_Geometric

    costs = np.load(path) if path.endswith(".npy") else np.loadtxt(path, skiprows=5)
    search = MCP_Geometric(costs)
    goal = (len(costs) - 1, len(costs) - 1)
    field, _ = search.find_costs([(0, 0)], [goal] if query == "route" else None)
    if query == "route":
        print(json.dumps({"cost": field[goal], "cells": search.traceback(goal)}, default=int))
    else:
        np.save(sys.stdout.buffer, field)


def compare(ours: str, theirs: str, query: str) -> None:
    """Prints the greatest relative difference between two answers."""
    import numpy as np

    if query == "field":
        found = np.load(ours).ravel()[1:]
    else:
        answer = json.loads(Path(ours).read_text())
        found = np.array(answer["cost"] if query == "route" else answer["costs"][1:])
        found = found / answer["scale"]
    if query == "route":
        expected = json.loads(Path(theirs).read_text())["cost"]
    else:
        expected = np.load(theirs).ravel()[1:]
    print(np.abs(found / expected - 1).max())


def run(command: list[str], out: str) -> Usage:
    to_file = (os.POSIX_SPAWN_OPEN, 1, out, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    settings = {name: value for name, value in os.environ.items() if "MAZEWAY_" not in name}
    began = time.perf_counter()
    _, status, usage = os.wait4(
        os.posix_spawn(command[0], command, settings, file_actions=[to_file]), 0
    )
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return Usage(time.perf_counter() - began, usage.ru_maxrss / 1024)


def race(mazeway: str, raster: str, side: int, query: str) -> None:
    ours, theirs, difference = (f"{raster}.{name}" for name in ["ours", "theirs", "difference"])
    output = "npy" if query == "field" else "json"
    flags = [raster, "--start", "0,0", "--geometric", "--output", output, "--quiet"]
    trip = ["solve", "--route", "--goal", f"{side - 1},{side - 1}"]
    command = [mazeway, *(trip if query == "route" else ["field"]), *flags]
    runs = [(run(command, ours), run(step("peer", raster, query), theirs)) for _ in range(RUNS)]
    we, they = (min(usages) for usages in zip(*runs, strict=True))
    run(step("compare", ours, theirs, query), difference)
    error = float(Path(difference).read_text())
    print(
        f"{side:>4}² {Path(raster).suffix} {query}: "
        f"mazeway {we.seconds:.3f} s, {we.mebibytes:.0f} MiB; "
        f"scikit-image {they.seconds:.2f} s, {they.mebibytes:.0f} MiB; "
        f"{they.seconds / we.seconds:.1f}×; costs differ by {error:.1e}",
        flush=True,
    )
    if not error <= TOLERANCE:
        sys.exit("the costs differ by over 0.1%")


def step(*arguments: str) -> list[str]:
    return [sys.executable, __file__, *arguments]


def main(mazeway: str = "target/release/mazeway") -> None:
    with tempfile.TemporaryDirectory() as folder:
        for ending in ["npy", "asc"]:
            for side in SIDES:
                raster = f"{folder}/costs.{ending}"
                run(step("write", raster, str(side)), os.devnull)
                for query in ["route", "field", "json field"]:
                    race(mazeway, raster, side, query)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", path, side]:
            write_raster(path, side)
        case ["peer", path, query]:
            peer(path, query)
        case ["compare", ours, theirs, query]:
            compare(ours, theirs, query)
        case arguments:
            main(*arguments)
