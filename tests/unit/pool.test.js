import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { EngineError, LOST } from "../../www/engine/protocol.ts";

const threads = vi.hoisted(() => {
  vi.stubGlobal("navigator", {});
  return [];
});

// A stand-in for a worker, whose operation takes `ms`, and then leaves `bytes` of memory or dies.
vi.mock("../../www/engine/thread.ts", () => ({
  Thread: class {
    alive = true;
    memoryBytes = 0;
    ran = [];
    constructor() {
      threads.push(this);
    }
    call(operation, { ms = 10, bytes = 0, dies }) {
      this.ran.push(operation);
      return new Promise((resolve, reject) => {
        this.reject = reject;
        setTimeout(() => {
          this.memoryBytes = bytes;
          if (dies) this.end(new EngineError({ code: dies, message: dies }));
          else resolve(operation);
        }, ms);
      });
    }
    end(reason) {
      this.alive = false;
      this.reject?.(reason);
    }
  },
}));

const { Pool } = await import("../../www/engine/pool.ts");
const { PinnedWorker } = await import("../../www/engine/pinned.ts");
const { Latest } = await import("../../www/engine/latest.ts");
const { Task } = await import("../../www/engine/task.ts");

const pass = (ms) => vi.advanceTimersByTimeAsync(ms);
const outcome = (promise) =>
  promise.catch((error) => (error instanceof EngineError ? error.code : error.name));

beforeEach(() => {
  threads.length = 0;
  vi.useFakeTimers();
});
afterEach(() => vi.useRealTimers());

test("jobs share no more workers than the pool's size", async () => {
  const pool = new Pool(2);
  const results = Promise.all([..."abcde"].map((name) => pool.run(name, {})));
  await pass(30);
  expect(await results).toEqual([..."abcde"]);
  expect(threads.map(({ ran }) => ran.join(""))).toEqual(["ace", "bd"]);
});

test.each([
  [50, true],
  [5000, false],
])("a cancelled job of %i ms leaves its worker alive: %s", async (ms, alive) => {
  const pool = new Pool(1);
  const controller = new AbortController();
  const jobs = ["running", "queued"].map((name) =>
    outcome(pool.run(name, { ms }, { signal: controller.signal })),
  );
  const next = pool.run("next", {});
  await pass(1);
  controller.abort();
  expect(await Promise.all(jobs)).toEqual(["AbortError", "AbortError"]);
  await pass(300);
  expect(await next).toBe("next");
  expect(threads[0].alive).toBe(alive);
  expect(threads.flatMap(({ ran }) => ran)).toEqual(["running", "next"]);
});

test("an idle worker is retired only after a large job", async () => {
  const pool = new Pool(2);
  pool.run("small", { bytes: 2 ** 20 });
  pool.run("large", { bytes: 2 ** 30 });
  await pass(10_000);
  expect(threads.map(({ alive }) => alive)).toEqual([true, false]);
});

test("a job that keeps losing its worker is tried twice, and one that traps once", async () => {
  const pool = new Pool(1);
  const results = Promise.all([LOST, "crashed"].map((dies) => outcome(pool.run(dies, { dies }))));
  await pass(100);
  expect(await results).toEqual([LOST, "crashed"]);
  expect(threads.map(({ ran }) => ran.join())).toEqual([LOST, LOST, "crashed"]);
});

test("a pinned worker is never retired, and opens again after a trap", async () => {
  const opening = PinnedWorker.open("open", { bytes: 2 ** 30 });
  await pass(60_000);
  const { worker } = await opening;
  const results = Promise.all([
    worker.run("a", {}),
    outcome(worker.run("b", { dies: "crashed" })),
    worker.run("c", {}),
  ]);
  await pass(100);
  expect(await results).toEqual(["a", "crashed", "c"]);
  expect(threads.map(({ ran }) => ran.join())).toEqual(["open,a,b", "open,c"]);
});

test.each([
  [30, [0, 2]],
  [1000, [2]],
])("of three quick requests that take %i ms, those that finish are %j", async (ms, expected) => {
  const latest = new Latest();
  const finished = [];
  for (const i of [0, 1, 2]) {
    latest.run(async (signal) => {
      await new Promise((resolve) => setTimeout(resolve, ms));
      if (!signal.aborted) finished.push(i);
    });
  }
  await pass(5000);
  expect(finished).toEqual(expected);
});

test("a task shows a superseded result but reports only the newest, and drops it once newer work is stopped", async () => {
  const task = new Task(() => {});
  const reported = [];
  const ask = (value, ms) =>
    task.run(
      () => new Promise((resolve) => setTimeout(resolve, ms, value)),
      (result) => reported.push(result),
    );
  ask("first", 30);
  ask("second", 30);
  await pass(40);
  expect([task.status, task.result]).toEqual(["busy", "first"]);
  await pass(40);
  expect([task.status, task.result, reported]).toEqual(["ready", "second", ["second"]]);

  ask("third", 1000);
  task.stop();
  await pass(2000);
  expect([task.status, task.result]).toEqual(["stopped", undefined]);
  task.runAgain();
  await pass(2000);
  expect(reported).toEqual(["second", "third"]);
});
