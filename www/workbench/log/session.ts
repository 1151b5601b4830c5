// The log workbench's state, and the work that keeps its results in step with it.
import type { ReactiveControllerHost } from "lit";
import type {
  Estimator,
  EvaluateRequest,
  Evaluation,
  FitRequest,
  LogOptions,
  LogPreview,
  Quantity,
} from "#wasm";
import { copyOf } from "../../engine/blobs.ts";
import { type ModelFile, modelFile } from "../../engine/model-file.ts";
import type { LogSummary } from "../../engine/operations/log.ts";
import { PinnedWorker } from "../../engine/pinned.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import { explain, type ResultOf } from "../../engine/protocol.ts";
import { Task } from "../../engine/task.ts";
import { Downloads } from "../downloads.ts";
import { Draft } from "../draft.ts";
import {
  actionsOf,
  FIRST_INPUTS,
  fitRequestOf,
  hasProbabilities,
  type Inputs,
  requestOf,
  type Source,
  type Subject,
  VERSION,
} from "./inputs.ts";

/** On a larger log, the slower estimators wait until they are asked for. */
const QUICK_ROWS = 400_000;
/** Typing is given this long to finish, since cancelling a job may mean reading the log again. */
const TYPING_MS = 400;
const WINDOWS = [1, 2, 3, 4, 5, 6, 7, 8];
const RADII = [0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1];
/** A large log's sweeps are shorter. */
const FEWER_RADII = [0.1, 0.2, 0.5, 1];
const MOST_CELLS = 2000;

export type Fit = ResultOf<"fitLog"> & { request: FitRequest; file: ModelFile };

/** A result, with what it answers. The target is worth `truth` on a sample's true model, and `onModel` on the fitted one. */
export type Answer = {
  request: EvaluateRequest;
  fit?: Fit;
  evaluation: Evaluation;
  truth?: Quantity;
  onModel?: Quantity;
};

export class Session {
  source?: Source;
  inputs = FIRST_INPUTS;
  preview?: LogPreview;
  /** Why the last file was turned away. */
  refusal?: string;
  /** Whether a file is on its way in. */
  isOpening = false;
  /** Whether the slower estimators were asked for. */
  #insisted = false;
  readonly reading: Task<LogSummary>;
  readonly evaluation: Task<Answer>;
  readonly windows: Task<Answer>;
  readonly fitting: Task<Fit>;
  readonly radii: Task<Answer>;
  readonly downloads: Downloads;
  #worker?: PinnedWorker;
  #arrivals = 0;
  // The file is kept apart, so that a keystroke doesn't store it again.
  readonly #sourceDraft = new Draft<Source>("log-file", VERSION);
  readonly #inputsDraft = new Draft<Inputs>("log-inputs", VERSION);
  readonly #host: ReactiveControllerHost;

  constructor(host: ReactiveControllerHost) {
    this.#host = host;
    this.reading = new Task(() => host.requestUpdate());
    this.evaluation = new Task(() => host.requestUpdate());
    this.windows = new Task(() => host.requestUpdate());
    this.fitting = new Task(() => host.requestUpdate());
    this.radii = new Task(() => host.requestUpdate());
    this.downloads = new Downloads(host, () => this.source?.name);
  }

  get subject(): Subject | undefined {
    const { source, preview, inputs } = this;
    const log = this.reading.result;
    return source && preview && log && { source, preview, log, inputs };
  }

  get tasks(): Task<unknown>[] {
    return [this.reading, this.evaluation, this.windows, this.fitting, this.radii];
  }

  get isThorough(): boolean {
    return this.#insisted || (this.reading.result?.rows ?? 0) <= QUICK_ROWS;
  }

  async restore(): Promise<void> {
    const inputs = await this.#inputsDraft.load();
    // Another tab's file would not fit these inputs.
    const source = inputs && (await this.#sourceDraft.load(inputs.tab));
    if (source) this.#adopt(source.value, inputs.value);
  }

  open(file: File): Promise<void> {
    const { name } = file;
    return this.#receive(name, async () => ({ name, blob: await copyOf(file) }));
  }

  openSample(episodes: number, horizon: number): Promise<void> {
    const name = `sample-${horizon}-steps.csv`;
    return this.#receive(name, async () => {
      const { text, target } = await pool.run("sampleLog", { episodes, horizon });
      return { name, blob: new Blob([text]), sampleTarget: target };
    });
  }

  /** A file that can't even be previewed leaves the present one in place. One with the same columns keeps their roles. */
  async #receive(name: string, fetch: () => Promise<Source>): Promise<void> {
    const arrival = ++this.#arrivals;
    this.isOpening = true;
    this.#host.requestUpdate();
    try {
      const source = await fetch();
      const look = (options: LogOptions) => pool.run("previewLogFile", { blob: source.blob, options });
      const preview = await look(this.inputs.options).catch(() => undefined);
      const isAlike = preview && !source.sampleTarget && preview.names.join() === this.preview?.names.join();
      if (!isAlike && this.preview) await look({});
      if (arrival !== this.#arrivals) return;
      const anew = {
        options: {},
        form: undefined,
        column: undefined,
        columns: undefined,
        constant: "",
        horizon: "",
      };
      this.#adopt(source, { ...this.inputs, ...(!isAlike && anew), fit: undefined });
    } catch (error) {
      if (arrival !== this.#arrivals) return;
      this.refusal = `${name} can’t be read as a log. ${explain(error)}`;
    }
    this.isOpening = false;
    this.#host.requestUpdate();
  }

  /** Takes the log out of the page, and out of the browser's storage. */
  forget(): void {
    this.#arrivals++;
    this.isOpening = false;
    this.#release();
    [this.source, this.preview, this.refusal, this.inputs] = [undefined, undefined, undefined, FIRST_INPUTS];
    void this.#sourceDraft.clear();
    void this.#inputsDraft.clear();
  }

  /** Changes how the file is read. */
  reread(options: LogOptions): void {
    this.keep({ options: { ...this.inputs.options, ...options }, fit: undefined });
    this.#read();
  }

  /** Changes the question. */
  ask(change: Partial<Inputs>, { typing = false } = {}): void {
    this.keep(change);
    this.#answer({ delay: typing ? TYPING_MS : 0 });
  }

  /** Changes something that no result depends on yet. */
  keep(change: Partial<Inputs>): void {
    this.inputs = { ...this.inputs, ...change };
    void this.#inputsDraft.save(this.inputs);
    this.#host.requestUpdate();
  }

  insist(): void {
    this.#insisted = true;
    this.#answer();
  }

  /** Fits as the fields ask, or repeats an earlier request. */
  fit(earlier?: FitRequest): void {
    this.radii.clear();
    const work = async (options: RunOptions): Promise<Fit> => {
      const request = earlier ?? fitRequestOf(this.inputs);
      const fitted = await (this.#worker as PinnedWorker).run("fitLog", request, options);
      this.keep({ fit: request });
      return { ...fitted, request, file: modelFile(fitted.text, "fitted-model.json") };
    };
    this.fitting.run(work, () => this.#answer({ onlyModel: true }));
  }

  #adopt(source: Source, inputs: Inputs): void {
    [this.source, this.preview, this.refusal, this.#insisted] = [source, undefined, undefined, false];
    void this.#sourceDraft.save(source);
    this.keep(inputs);
    this.#read();
  }

  #release(): void {
    for (const task of this.tasks) task.clear();
    this.#worker?.close();
    this.#worker = undefined;
  }

  #read(): void {
    const file = { blob: (this.source as Source).blob, options: this.inputs.options };
    this.#release();
    const work = async (options: RunOptions): Promise<LogSummary> => {
      this.preview = await pool.run("previewLogFile", file, options);
      this.#host.requestUpdate();
      const { worker, result } = await PinnedWorker.open("openLog", file, options);
      this.#worker?.close();
      this.#worker = worker;
      return result;
    };
    this.reading.run(work, () => {
      const { fit } = this.inputs;
      this.#answer();
      if (fit) this.fit(fit);
    });
  }

  /** `onlyModel` leaves alone what doesn't depend on the fitted model. */
  #answer({ delay = 0, onlyModel = false } = {}): void {
    const [subject, worker] = [this.subject, this.#worker];
    if (!subject || !worker) return;
    const { source, preview, log, inputs } = subject;
    const fit = this.fitting.status === "ready" ? this.fitting.result : undefined;

    const work =
      (choose: (request: EvaluateRequest) => Estimator[] | undefined, fit?: Fit) =>
      async (options: RunOptions) => {
        if (delay) await new Promise((resolve) => setTimeout(resolve, delay));
        const asked = requestOf(subject);
        const request = { ...asked, estimators: choose(asked) };
        const evaluation = await worker.run("evaluateLog", { ...request, model: fit?.file }, options);
        const { target: policy, discount } = request;
        const horizon = Math.min(log.horizon, request.horizon ?? Infinity);
        const valueOn = (model?: ModelFile) =>
          worker.run("modelValue", { model, policy, discount, horizon }, options);
        const isTrueToLife = source.sampleTarget && Object.keys(inputs.options).length === 0;
        const truth = isTrueToLife ? await valueOn() : undefined;
        return { request, fit, evaluation, truth, onModel: fit && (await valueOn(fit.file)) };
      };

    const isLarge = log.rows > QUICK_ROWS;
    const longest = isLarge
      ? Math.max(2, Math.log(MOST_CELLS) / Math.log(log.observationCount * log.actions.length))
      : Infinity;
    // Only marginalised IS can do with the logged action's probability alone.
    const kind = ({ target }: EvaluateRequest) => (target.kind === "column" ? "marginalizedIs" : "fqe");
    const windows = (request: EvaluateRequest): Estimator[] =>
      WINDOWS.slice(0, Math.min(longest, log.horizon, request.horizon ?? Infinity)).map((length) => ({
        kind: kind(request),
        abstraction: { kind: "window", length },
      }));
    const radii = (request: EvaluateRequest): Estimator[] =>
      (isLarge ? FEWER_RADII : RADII).map((epsilon) => ({
        kind: kind(request),
        abstraction: { kind: "cover", epsilon },
      }));
    const quick = (request: EvaluateRequest): Estimator[] =>
      hasProbabilities(preview) || request.estimateBehavior
        ? [{ kind: "is" }, { kind: "wis" }, { kind: "pdis" }, { kind: "wpdis" }]
        : windows(request).slice(0, 1);

    // A fitted model knows only the logged actions.
    const model = actionsOf(subject).length === log.actions.length && this.isThorough ? fit : undefined;
    if (model || !onlyModel) this.evaluation.run(work(this.isThorough ? () => undefined : quick, model));
    if (this.isThorough && log.horizon > 1 && !onlyModel) this.windows.run(work(windows));
    if (fit) this.radii.run(work(radii, fit));
  }
}
