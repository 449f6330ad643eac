"""Calls Mazeway from Python: one maze as data, then a batch of text files.

From the project's root:

    pip install -r examples/python/requirements.txt
    python3 -m grpc_tools.protoc -I proto --python_out=examples/python \
        --pyi_out=examples/python --grpc_python_out=examples/python mazeway/v1/solver.proto
    python3 examples/python/solve.py localhost:50051 examples/mazes/*.in
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import grpc
from mazeway.v1 import solver_pb2 as pb
from mazeway.v1.solver_pb2_grpc import SolverServiceStub


def solve_door(solver: SolverServiceStub) -> None:
    door = pb.MovingWalls(cells=[pb.Cell(row=0, column=1)], solid=[True, True, True, False])
    maze = pb.Maze(
        rows=1,
        columns=3,
        start=pb.Cell(row=0, column=0),
        goals=[pb.Cell(row=0, column=2)],
        move_cycle=[pb.MoveSet(moves=[pb.MOVE_STAY, pb.MOVE_RIGHT])],
        moving_walls=[door],
        turn_order=pb.TURN_ORDER_SIMULTANEOUS,
    )
    response = solver.Solve(pb.SolveRequest(maze=maze, include_route=True), timeout=10)
    print(f"cost {response.cost}:", *map(pb.Move.Name, response.route.moves))


def solve_files(solver: SolverServiceStub, paths: list[str]) -> None:
    # grpcio sends from this generator on another thread, while the loop below reads.
    requests: Iterator[pb.SolveRequest] = (
        pb.SolveRequest(id=path, text=Path(path).read_text(encoding="utf-8")) for path in paths
    )
    for reply in solver.SolveBatch(requests):
        if reply.HasField("error"):
            print(f"{reply.id}: {reply.error.reason}: {reply.error.message}")
        else:
            print(f"{reply.id}: {reply.response.judge_answer}")


def main(address: str, paths: list[str]) -> None:
    # A long route can be larger than grpcio's default of 4 MiB.
    options = [("grpc.max_receive_message_length", 32 << 20)]
    with grpc.insecure_channel(address, options) as channel:
        solver = SolverServiceStub(channel)  # type: ignore[no-untyped-call]
        solve_door(solver)
        solve_files(solver, paths)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit("usage: solve.py HOST:PORT [FILE]...")
    main(sys.argv[1], sys.argv[2:])
