// Calls Mazeway from Node: one maze as data, then a batch of text files.
//
// From the project's root:
//
//   npm ci --prefix examples/node
//   node examples/node/solve.mjs localhost:50051 examples/mazes/*.in

import { readFile } from "node:fs/promises";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const [address, ...paths] = process.argv.slice(2);
if (!address) {
  console.error("usage: solve.mjs HOST:PORT [FILE]...");
  process.exit(2);
}

const contract = fileURLToPath(new URL("../../proto/mazeway/v1/solver.proto", import.meta.url));
// A cost has 64 bits, which a JavaScript number cannot always hold.
const definition = protoLoader.loadSync(contract, { enums: String, longs: String });
const { SolverService } = grpc.loadPackageDefinition(definition).mazeway.v1;
// A long route can be larger than the default of 4 MiB.
const options = { "grpc.max_receive_message_length": 32 << 20 };
const solver = new SolverService(address, grpc.credentials.createInsecure(), options);

const maze = {
  rows: 1,
  columns: 3,
  start: { row: 0, column: 0 },
  goals: [{ row: 0, column: 2 }],
  moveCycle: [{ moves: ["MOVE_STAY", "MOVE_RIGHT"] }],
  movingWalls: [{ cells: [{ row: 0, column: 1 }], solid: [true, true, true, false] }],
  turnOrder: "TURN_ORDER_SIMULTANEOUS",
};
const response = await promisify(solver.solve).call(solver, { maze, includeRoute: true });
console.log(`cost ${response.cost}:`, ...response.route.moves);

// The pipe sends with back-pressure, while the loop below reads.
const batch = solver.solveBatch();
Readable.from(paths)
  .map(async (path) => ({ id: path, text: await readFile(path, "utf8") }))
  .pipe(batch);
for await (const { id, response, error } of batch) {
  console.log(error ? `${id}: ${error.reason}: ${error.message}` : `${id}: ${response.judgeAnswer}`);
}
solver.close();
