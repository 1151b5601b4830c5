// npm run bench [-- speed WORKLOAD... --no-peers --no-native]: the WebAssembly against Python's tools and the native build.
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import init from "../dist/package/node.js";
import { Failure, main, step } from "../scripts/lib/shell.mjs";
import { timeBest } from "./lib/measure.mjs";
import { publish, rough, table } from "./lib/report.mjs";
import { nativeBuild, pythonPeers } from "./lib/rivals.mjs";
import { WORKLOADS } from "./lib/workloads.mjs";

/** The most that the WebAssembly may take, as a multiple of the native build's time. */
const NATIVE_TARGET = 1.5;

/** A shared host's speed can halve for seconds at a time, so the programs take turns, and each keeps its least time. */
const ROUNDS = 4;

const byTime = (a, b) => a.seconds - b.seconds;
const milliseconds = (seconds) => rough(1000 * seconds);
const verdict = (met) => (met ? "met" : "**missed**");

function measure(name, folder, peers, native) {
  const workload = WORKLOADS[name](folder);
  const job = { ...workload.job, folder };
  const { result, ...wasm } = timeBest(workload.call);
  const title = workload.title(result);
  const others = peers?.run(job).sort(byTime) ?? [];
  const [nativeRun] = native?.(job) ?? [];
  for (const peer of others) {
    if (!workload.agrees(result, peer.answer, peer.name))
      throw new Failure(`${title}: our answer is not that of ${peer.name}.`);
  }
  const ours = workload.numbers(result);
  if (
    nativeRun &&
    !(ours.length === nativeRun.answer.length && nativeRun.answer.every((number, i) => number === ours[i]))
  )
    throw new Failure(`${title}: the native build and the WebAssembly differ.`);
  result.free?.();

  const keepLeast = (best, again) => {
    best.seconds = Math.min(best.seconds, again.seconds);
    again.result?.free?.();
  };
  for (let round = 1; round < ROUNDS; round++) {
    keepLeast(wasm, timeBest(workload.call));
    // One that took over twice as long as another can't win, so it is not run again.
    const only = others.filter(({ seconds }) => seconds <= 2 * others[0].seconds).map((peer) => peer.name);
    for (const again of peers?.run({ ...job, only }) ?? [])
      keepLeast(
        others.find((peer) => peer.name === again.name),
        again,
      );
    others.sort(byTime);
    if (nativeRun) keepLeast(nativeRun, native(job)[0]);
  }
  workload.log?.free();

  const { seconds } = wasm;
  const times = [{ name: "wasm", seconds }, nativeRun ?? [], others].flat();
  console.log(
    `${title}\n    ${times.map((time) => `${time.name} ${milliseconds(time.seconds)}`).join(" · ")}`,
  );
  return { title, seconds, peer: others[0], nativeRun, target: workload.target };
}

function row({ title, seconds, peer, nativeRun, target }) {
  const [speedUp, slowDown] = [peer.seconds / seconds, seconds / nativeRun.seconds];
  return [
    title,
    milliseconds(seconds),
    `${milliseconds(peer.seconds)} (${peer.name})`,
    `**${speedUp.toFixed(speedUp < 10 ? 2 : 0)}×**`,
    target ? `${rough(target)}×, ${verdict(speedUp >= target)}` : "none",
    `${slowDown.toFixed(2)}×, ${verdict(slowDown <= NATIVE_TARGET)}`,
  ];
}

await main(async () => {
  const given = process.argv.slice(2);
  const named = given.filter((arg) => !["--no-peers", "--no-native"].includes(arg));
  const names = Object.keys(WORKLOADS);
  const unknown = named.find((start) => !names.some((name) => name.startsWith(start)));
  if (unknown) throw new Failure(`There is no workload "${unknown}". Choose from: ${names.join(", ")}.`);
  if (given.length > 0 && process.env.BELIEFCOVER_WRITE_DOCS)
    throw new Failure("The docs hold the whole table. Leave out --write, or the other arguments.");

  const peers = given.includes("--no-peers") ? undefined : pythonPeers();
  const native = given.includes("--no-native") ? undefined : nativeBuild();
  await init();
  step("Milliseconds of CPU time on one thread, the least of several runs");
  const folder = mkdtempSync(join(tmpdir(), "beliefcover-bench-"));
  try {
    const chosen = names.filter(
      (name) => named.length === 0 || named.some((start) => name.startsWith(start)),
    );
    const results = chosen.map((name) => measure(name, folder, peers, native));
    if (!peers || !native) return;
    step("Every answer agrees with each peer's, and with the native build's to the bit");
    const header = ["Work", "wasm (ms)", "Fastest peer (ms)", "Speed-up", "Target"];
    table("speed", [...header, `Time over native's (target ${NATIVE_TARGET}×)`], results.map(row));
    publish(
      "machine",
      `Measured on ${cpus()[0].model.trim()}, with Node ${process.versions.node}, ${peers.versions}.`,
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
});
