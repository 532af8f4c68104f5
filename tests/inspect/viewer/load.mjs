// Loads a trace of examples/profile.c with the trace engine of Chrome DevTools, and checks that the
// engine makes a slice of the right length from each one in the file.
import assert from "node:assert/strict";
import fs from "node:fs";
import { analyzeEvents } from "@paulirish/trace_engine/analyze-trace.mjs";

const { traceEvents } = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const open = [];
const written = [];
for (const event of traceEvents) {
  if (event.ph === "B") open.push(event);
  if (event.ph === "E") {
    const begin = open.pop();
    written.push({ ...begin, dur: event.ts - begin.ts });
  }
}
for (const category of ["job", "coroutine", "frame", "parallel", "zone"])
  assert(written.some((slice) => slice.cat === category), `the trace has no ${category}`);

const { parsedTrace } = await analyzeEvents(traceEvents);
const shown = [...parsedTrace.data.Renderer.processes.values()]
  .flatMap((process) => [...process.threads.values()])
  .flatMap((thread) => thread.entries)
  .filter((entry) => entry.ph === "X");
const describe = (slice) => `${slice.tid} ${slice.ts} ${slice.name} ${slice.dur.toFixed(3)}`;
assert.deepEqual(shown.map(describe).sort(), written.map(describe).sort());
console.log(`DevTools' trace engine shows all ${written.length} slices`);
