"""Calls Mazeway from Python: one maze as data, trips on kept maps, then a batch of text files.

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


class KeptMap:
    """A map that is sent once, and again only if the server has lost it."""

    def __init__(self, solver: SolverServiceStub, drawing: list[str]) -> None:
        self.solver = solver
        self.drawing = drawing
        self.map_id = ""

    def solve(self, trip: pb.Maze) -> pb.SolveResponse:
        if self.map_id:
            try:
                return self.ask(trip, pb.SolveRequest(maze=pb.Maze(map_id=self.map_id)))
            except grpc.RpcError as error:
                # A restart, an eviction or another replica.
                if error.code() != grpc.StatusCode.NOT_FOUND:
                    raise
        whole = pb.SolveRequest(maze=pb.Maze(drawing=self.drawing), keep_map=True)
        response = self.ask(trip, whole)
        self.map_id = response.map_id
        return response

    def ask(self, trip: pb.Maze, request: pb.SolveRequest) -> pb.SolveResponse:
        request.maze.MergeFrom(trip)
        response: pb.SolveResponse = self.solver.Solve(request, timeout=10)
        return response


def solve_trips(solver: SolverServiceStub) -> None:
    maps = {
        "meadow": KeptMap(solver, ["S" + "2" * 63] + ["2" * 64] * 63),
        "swamp": KeptMap(solver, ["S" + "5" * 63] + ["5" * 64] * 63),
    }
    for name, distance in [("meadow", 5), ("meadow", 10), ("swamp", 10), ("meadow", 15)]:
        trip = pb.Maze(goals=[pb.Cell(row=distance, column=distance)])
        print(name, maps[name].solve(trip).cost)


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
        solve_trips(solver)
        solve_files(solver, paths)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit("usage: solve.py HOST:PORT [FILE]...")
    main(sys.argv[1], sys.argv[2:])
