// npm run bench [-- speed [kernels|analyses|WORKLOAD...] --no-peers --no-native]: our speed beside that of Python's tools.
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import init from "../dist/package/node.js";
import { Failure, main, step } from "../scripts/lib/shell.mjs";
import { timeBest } from "./lib/measure.mjs";
import { publish, rough, table } from "./lib/report.mjs";
import { nativeBuild, pythonBuild, pythonPeers } from "./lib/rivals.mjs";
import { ANALYSES, KERNELS } from "./lib/workloads.mjs";

/** A shared host's speed can halve for seconds at a time, so the programs take turns, and each keeps its least time. */
const ROUNDS = 4;
const FLAGS = ["--no-peers", "--no-native"];

const byTime = (a, b) => a.seconds - b.seconds;
const milliseconds = (seconds) => rough(1000 * seconds);
const times = (ratio) => `${ratio.toFixed(ratio < 10 ? 2 : 0)}×`;
const against = ({ ours, peer }) => [
  milliseconds(ours.seconds),
  `${milliseconds(peer.seconds)} (${peer.name})`,
  `**${times(peer.seconds / ours.seconds)}**`,
];

const TABLES = {
  kernels: {
    workloads: KERNELS,
    header: ["Work", "wasm (ms)", "Fastest peer (ms)", "Speed-up", "Time over native's"],
    row: (result) => [result.title, ...against(result), times(result.ours.seconds / result.twin.seconds)],
  },
  analyses: {
    workloads: ANALYSES,
    header: ["Work", "Called from", "Ours (ms)", "Fastest peer (ms)", "Speed-up"],
    row: (result) => [result.title, result.ours.name, ...against(result)],
  },
};

/** Times a call in this process, in the form in which other programs report theirs. */
function here({ name, call }) {
  const { seconds, result } = timeBest(call);
  return [{ name, seconds, answer: result }];
}

/** @param {{ peers?: Function, twin?: Function }} rivals `twin` is another build of ours, which must give the same bits. */
function measure(workload, folder, rivals) {
  const job = { ...workload.job, folder };
  const runWasm = () => here({ name: "wasm", call: workload.call });
  const runPeers = (only) =>
    workload.ownPeer ? here(workload.ownPeer) : (rivals.peers?.({ ...job, only }) ?? []);
  const runTwin = () => rivals.twin?.(job) ?? [];

  const [[wasm], peers, [twin]] = [runWasm(), runPeers().sort(byTime), runTwin()];
  const title = workload.title(wasm.answer);
  for (const peer of peers) {
    if (!workload.agrees(wasm.answer, peer.answer, peer.name))
      throw new Failure(`${title}: our answer is not that of ${peer.name}.`);
  }
  if (twin) {
    const ours = workload.numbers(wasm.answer);
    if (ours.length !== twin.answer.length || twin.answer.some((number, i) => number !== ours[i]))
      throw new Failure(`${title}: the ${twin.name} build and the WebAssembly differ.`);
  }
  wasm.answer.free?.();

  const all = [wasm, twin ?? [], peers].flat();
  for (let round = 1; round < ROUNDS; round++) {
    // One that took over twice as long as another can't win, so it is not run again.
    const only = peers.filter(({ seconds }) => seconds <= 2 * peers[0].seconds).map(({ name }) => name);
    for (const again of [runWasm(), runPeers(only), runTwin()].flat()) {
      const best = all.find(({ name }) => name === again.name);
      best.seconds = Math.min(best.seconds, again.seconds);
      again.answer.free?.();
    }
    peers.sort(byTime);
  }
  workload.log?.free();
  console.log(
    `${title}\n    ${all.map(({ name, seconds }) => `${name} ${milliseconds(seconds)}`).join(" · ")}`,
  );
  return { title, ours: workload.fromPython ? twin : wasm, peer: peers[0], twin, allowed: workload.allowed };
}

await main(async () => {
  const given = process.argv.slice(2);
  const named = given.filter((arg) => !FLAGS.includes(arg));
  const names = Object.keys({ ...TABLES, ...KERNELS, ...ANALYSES });
  const unknown = named.find((start) => !names.some((name) => name.startsWith(start)));
  if (unknown) throw new Failure(`There is no workload "${unknown}". Choose from: ${names.join(", ")}.`);
  if (process.env.BELIEFCOVER_WRITE_DOCS && !given.every((arg) => Object.hasOwn(TABLES, arg)))
    throw new Failure("The docs hold whole tables. With --write, name only kernels or analyses.");
  const isChosen = (...names) =>
    named.length === 0 || names.some((name) => named.some((start) => name.startsWith(start)));

  const peers = given.includes("--no-peers") ? undefined : pythonPeers();
  let [native, python] = [];
  function twinFor(id, { fromPython }) {
    if (id === "kernels" && !given.includes("--no-native")) native ??= nativeBuild();
    if (fromPython && peers) python ??= pythonBuild();
    return id === "kernels" ? native : fromPython ? python : undefined;
  }
  await init();
  step("Milliseconds of CPU time on one thread, the least of several runs");
  const folder = mkdtempSync(join(tmpdir(), "beliefcover-bench-"));
  try {
    for (const [id, { workloads, header, row }] of Object.entries(TABLES)) {
      const chosen = Object.keys(workloads).filter((name) => isChosen(id, name));
      const results = chosen.map((name) => {
        const workload = workloads[name](folder);
        return measure(workload, folder, { peers: peers?.run, twin: twinFor(id, workload) });
      });
      if (results.length === 0 || given.some((arg) => FLAGS.includes(arg))) continue;
      step("Every answer agrees with each peer's");
      table(id, header, results.map(row));
      const machine = `${cpus()[0].model.trim()}, with Node ${process.versions.node}, ${peers.versions}`;
      publish(`${id}-machine`, `Measured on ${machine}.`);
      const missed = results.find(({ ours, peer, allowed }) => ours.seconds > allowed * peer.seconds);
      if (missed) throw new Failure(`${missed.title} took over ${missed.allowed} times the peer's time.`);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
});
