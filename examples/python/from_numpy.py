"""Finds a route across a NumPy array of costs, as `mazeway solve --geometric` does.

Install the packages and make the stubs as solve.py says. Then, from the project's root:

    python3 examples/python/from_numpy.py localhost:50051 examples/grids/terrain.csv
"""

import sys

import grpc
import numpy as np
from mazeway.v1 import solver_pb2 as pb
from mazeway.v1.solver_pb2_grpc import SolverServiceStub
from numpy.typing import NDArray

# 1393 / 985 is √2 to six digits.
STRAIGHT, DIAGONAL = 985, 1393
MOVES = [move for move in pb.Move.keys() if move not in ("MOVE_UNSPECIFIED", "MOVE_STAY")]


def solve(solver: SolverServiceStub, costs: NDArray[np.float64]) -> None:
    """Goes from the top left corner to the bottom right one.

    A cost that is negative, infinite or NaN is a wall.
    """
    is_free = np.isfinite(costs) & (costs >= 0)
    costs = np.where(is_free, costs, 0)
    # The server takes whole numbers, and a weight times two costs must fit in 31 bits.
    room = (2**31 - 1) // (2 * DIAGONAL)
    scale = 10 ** np.floor(np.log10(room / (costs.max() or 1)))
    whole = np.rint(costs * scale)
    if not np.allclose(whole, costs * scale, rtol=1e-3, atol=0):
        sys.exit("the costs lie too far apart: rounding would change some by over 0.1%")
    rows, columns = costs.shape
    maze = pb.Maze(
        rows=rows,
        columns=columns,
        costs=np.where(is_free, whole, -1).astype(int).ravel().tolist(),
        start=pb.Cell(row=0, column=0),
        goals=[pb.Cell(row=rows - 1, column=columns - 1)],
        move_cycle=[pb.MoveSet(moves=MOVES)],
        move_weights=pb.MoveWeights(straight=STRAIGHT, diagonal=DIAGONAL),
        cost_rule=pb.COST_RULE_BOTH_CELLS,
    )
    response = solver.Solve(pb.SolveRequest(maze=maze, include_route=True), timeout=30)
    if response.outcome != pb.OUTCOME_SOLVED:
        sys.exit(f"there is no route: {pb.NoRouteReason.Name(response.no_route_reason)}")
    print(f"cost {response.cost / (scale * 2 * STRAIGHT):g}")
    print([(cell.row, cell.column) for cell in response.route.cells])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: from_numpy.py HOST:PORT FILE.csv")
    # Without `loose=False`, a cell that is no number would become a wall.
    table = np.genfromtxt(sys.argv[2], delimiter=",", ndmin=2, encoding="utf-8-sig", loose=False)
    with grpc.insecure_channel(sys.argv[1]) as channel:
        stub = SolverServiceStub(channel)  # type: ignore[no-untyped-call]
        solve(stub, table)
