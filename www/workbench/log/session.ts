// The results for one open log, and the work that keeps them in step with what the user has said.
import type {
  Estimator,
  EvaluateRequest,
  Evaluation,
  FitRequest,
  LogOptions,
  LogPreview,
  Quantity,
} from "#wasm";
import { type ModelFile, modelFile } from "../../engine/model-file.ts";
import type { LogSummary } from "../../engine/operations/log.ts";
import { PinnedWorker } from "../../engine/pinned.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import type { ResultOf } from "../../engine/protocol.ts";
import { Task } from "../../engine/task.ts";
import { Downloads } from "../downloads.ts";
import type { Session, Tab } from "../tab.ts";
import { library } from "../work/library.ts";
import type { LogPiece } from "../work/piece.ts";
import { actionsOf, fitRequestOf, optionsOf, requestOf, type Subject } from "./requests.ts";
import type { Role } from "./roles.ts";
import { type Target, targetOf } from "./work.ts";

/** Typing is given this long to finish, since cancelling a job may mean reading the log again. */
const TYPING_MS = 400;

export type Fit = ResultOf<"fitLog"> & { request: FitRequest; file: ModelFile };

/** A result, with the request that it answers. */
export type Answer = {
  request: EvaluateRequest;
  fit?: Fit;
  evaluation: Evaluation;
  /** Whether the slower estimators were left out, because the log is large. */
  isQuick: boolean;
  /** The target's value on the model behind a sample, and on the fitted model. */
  truth?: Quantity;
  onModel?: Quantity;
};

const pause = async (ms: number, { signal }: RunOptions): Promise<void> => {
  if (ms > 0) await new Promise((resolve) => setTimeout(resolve, ms));
  signal?.throwIfAborted();
};

/** Names a file and a way of reading it. */
const readingOf = (piece: LogPiece): string => JSON.stringify([piece.source.stamp, optionsOf(piece)]);

const questionOf = (piece: LogPiece): unknown[] => [
  targetOf(piece),
  ...[piece.discount, piece.horizon, piece.estimateBehavior, piece.seed],
];

export class LogSession implements Session {
  preview?: LogPreview;
  /** A role that the arrow keys have reached in a column's menu, and that has not been applied yet. */
  pendingRole?: { column: string; role?: Role };
  /** Which of the target's rows are on view. */
  tableView = { page: 0, search: "" };
  readonly reading: Task<LogSummary>;
  readonly evaluation: Task<Answer>;
  readonly windows: Task<Answer | undefined>;
  readonly fitting: Task<Fit>;
  readonly radii: Task<Answer>;
  readonly downloads: Downloads;
  readonly tab: Tab<"log">;
  #piece: LogPiece;
  /** The piece as the results last followed it. */
  #followed?: LogPiece;
  /** Whether the last change was a choice made here, which needs no time to finish. */
  #isImmediate = true;
  #wantsEveryEstimator = false;
  #worker?: PinnedWorker;

  constructor(tab: Tab<"log">, piece: LogPiece) {
    this.tab = tab;
    this.#piece = piece;
    const redraw = (): void => tab.requestUpdate();
    this.reading = new Task(redraw);
    this.evaluation = new Task(redraw);
    this.windows = new Task(redraw);
    this.fitting = new Task(redraw);
    this.radii = new Task(redraw);
    this.downloads = new Downloads(redraw, () => this.piece.source.name);
  }

  get piece(): LogPiece {
    this.#piece = library.get("log", this.#piece.id) ?? this.#piece;
    return this.#piece;
  }

  get subject(): Subject | undefined {
    const { piece, preview } = this;
    const log = this.reading.result;
    return preview && log && { piece, target: targetOf(piece), preview, log };
  }

  get condition(): Session["condition"] {
    const states = this.#tasks.map(({ status }) => status);
    return states.includes("busy") ? "busy" : states.includes("failed") ? "error" : "ready";
  }

  get #tasks(): Pick<Task<unknown>, "status" | "clear">[] {
    return [this.reading, this.evaluation, this.windows, this.fitting, this.radii, this.downloads.task];
  }

  change(changes: Partial<LogPiece>, { typing = false } = {}): void {
    library.change(this.piece, changes);
    this.#isImmediate = !typing;
    this.follow();
  }

  changeTarget(changes: Partial<Target>, how?: { typing: boolean }): void {
    this.change(this.withTarget(changes), how);
  }

  /** The change to the piece that changes the target on view. */
  withTarget(changes: Partial<Target>): Pick<LogPiece, "targets"> {
    const { piece } = this;
    return { targets: new Map(piece.targets).set(piece.target, { ...targetOf(piece), ...changes }) };
  }

  changeOptions(options: LogOptions): void {
    this.change({ options: { ...this.piece.options, ...options } });
  }

  follow(): void {
    const [before, piece] = [this.#followed, this.piece];
    const delay = this.#isImmediate ? 0 : TYPING_MS;
    [this.#followed, this.#isImmediate] = [piece, false];
    if (piece.source.stamp !== before?.source.stamp) this.preview = undefined;
    if (!before || readingOf(piece) !== readingOf(before)) this.#read(delay);
    else {
      const question = questionOf(before);
      if (questionOf(piece).some((part, i) => part !== question[i])) this.#answer({ delay });
      // Another browser tab has finished a fit.
      if (piece.fit !== before.fit && this.fitting.status !== "busy") this.#resumeFit();
    }
  }

  close(): void {
    for (const task of this.#tasks) task.clear();
    this.#worker?.close();
    this.#worker = undefined;
  }

  runEveryEstimator(): void {
    this.#wantsEveryEstimator = true;
    this.#answer();
  }

  /** Fits as the fields ask, or repeats an earlier request. The result is stored, since a fit can take minutes. */
  fit(earlier?: FitRequest): void {
    this.#takeFit(async (run) => {
      const [request, reading] = [earlier ?? fitRequestOf(this.piece), readingOf(this.piece)];
      const result = await (this.#worker as PinnedWorker).run("fitLog", request, run);
      this.change({ fit: { request, reading, result } });
      return { ...result, request };
    });
  }

  #resumeFit(): void {
    const { fit } = this.piece;
    if (!fit || !this.#worker) return;
    const { request, reading, result } = fit;
    if (result && reading === readingOf(this.piece)) this.#takeFit(async () => ({ ...result, request }));
    else this.fit(request);
  }

  #takeFit(work: (run: RunOptions) => Promise<Omit<Fit, "file">>): void {
    this.radii.clear();
    this.fitting.run(
      async (run) => {
        const fit = await work(run);
        return { ...fit, file: modelFile(fit.text, "fitted-model.json") };
      },
      () => this.#answer({ onlyModel: true }),
    );
  }

  #read(delay: number): void {
    const file = { blob: this.piece.source.blob, options: optionsOf(this.piece) };
    this.close();
    const work = async (run: RunOptions): Promise<LogSummary> => {
      await pause(delay, run);
      const preview = await pool.run("previewLogFile", file, run);
      this.preview = preview;
      this.tab.requestUpdate();
      const { worker, result } = await PinnedWorker.open("openLog", file, run);
      this.#worker?.close();
      this.#worker = worker;
      // The whole file can settle a guess otherwise than its head did.
      this.preview = { ...preview, columns: result.roles };
      return result;
    };
    this.reading.run(work, () => {
      this.#answer();
      this.#resumeFit();
    });
  }

  /** `onlyModel` leaves alone what doesn't depend on the fitted model. */
  #answer({ delay = 0, onlyModel = false } = {}): void {
    const [subject, worker] = [this.subject, this.#worker];
    if (!subject || !worker) return;
    const { piece, log } = subject;
    const fit = this.fitting.status === "ready" ? this.fitting.result : undefined;

    const prepare = async (run: RunOptions) => {
      await pause(delay, run);
      const request = requestOf(subject);
      const plan = await worker.run("planLog", request, run);
      return { request, plan, isQuick: plan.large && !this.#wantsEveryEstimator };
    };
    const evaluate = async (
      { request: asked, isQuick }: Awaited<ReturnType<typeof prepare>>,
      estimators: Estimator[] | undefined,
      fit: Fit | undefined,
      run: RunOptions,
    ): Promise<Answer> => {
      const request = { ...asked, estimators };
      const evaluation = await worker.run("evaluateLog", { ...request, model: fit?.file }, run);
      const { target: policy, discount } = request;
      const horizon = Math.min(log.horizon, request.horizon ?? Infinity);
      const valueOn = (model?: ModelFile) =>
        worker.run("modelValue", { model, policy, discount, horizon }, run);
      // With other roles, the sample is no longer a log of its model.
      const isSample = piece.source.sampleTarget && Object.keys(piece.options).length === 0;
      const truth = isSample ? await valueOn() : undefined;
      // Exact on the fitted model, but that model is itself an estimate.
      const onModel = fit && (await valueOn(fit.file));
      return {
        request,
        fit,
        evaluation,
        isQuick,
        truth,
        onModel: onModel && { ...onModel, basis: "estimate" },
      };
    };

    // A fitted model knows only the logged actions.
    const model = actionsOf(subject).length === log.actions.length ? fit : undefined;
    if (model || !onlyModel)
      this.evaluation.run(async (run) => {
        const job = await prepare(run);
        return job.isQuick
          ? evaluate(job, job.plan.quick, undefined, run)
          : evaluate(job, undefined, model, run);
      });
    if (log.horizon > 1 && !onlyModel)
      this.windows.run(async (run) => {
        const job = await prepare(run);
        return job.isQuick ? undefined : evaluate(job, job.plan.windows, undefined, run);
      });
    if (fit)
      this.radii.run(async (run) => {
        const job = await prepare(run);
        return evaluate(job, job.plan.radii, fit, run);
      });
  }
}
