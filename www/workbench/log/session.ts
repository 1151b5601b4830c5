// The results for one open log, and the work that keeps them in step with what the user has said.
import type { FitRequest, LogColumns, LogOptions, LogPreview, RuleMatches } from "#wasm";
import { modelFile } from "../../engine/model-file.ts";
import type { LogSummary } from "../../engine/operations/log.ts";
import { PinnedWorker } from "../../engine/pinned.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import { isQuestion } from "../../engine/protocol.ts";
import { Task, type Work } from "../../engine/task.ts";
import { Downloads } from "../downloads.ts";
import type { Session, Tab } from "../tab.ts";
import { library } from "../work/library.ts";
import type { LogPiece } from "../work/piece.ts";
import {
  type Answer,
  type ComparedAnswer,
  compareTargets,
  evaluateTarget,
  type Fit,
  planFor,
} from "./answers.ts";
import { Incomplete } from "./incomplete.ts";
import { armsToCompare } from "./regimes.ts";
import { actionsOf, fitRequestOf, formOf, optionsOf, type Subject } from "./requests.ts";
import { type Role, rolePrompt, withOpenQuestions } from "./roles.ts";
import { countablePolicy, FIRST_RULES, type RulesPolicy } from "./rules.ts";
import { isUnfinished } from "./stages.ts";
import { isCompared, isSample, type Target, targetOf } from "./work.ts";

/** Typing is given this long to finish, since cancelling a job may mean reading the log again. */
const TYPING_MS = 400;

const pause = async (ms: number, { signal }: RunOptions): Promise<void> => {
  if (ms > 0) await new Promise((resolve) => setTimeout(resolve, ms));
  signal?.throwIfAborted();
};

const fileOf = (piece: LogPiece) => ({
  blob: piece.source.blob,
  options: optionsOf(piece),
  heldOut: piece.isHeldOut ? piece.split : undefined,
});

/** Names a file and a way of reading it. */
const readingOf = (piece: LogPiece): string =>
  JSON.stringify([piece.source.stamp, optionsOf(piece), ...(piece.isHeldOut ? [piece.split] : [])]);

/** The options without any reward that is half chosen, so that the columns can be shown meanwhile. */
function previewable(options: LogOptions): LogOptions {
  const stages = options.columns?.stages;
  if (!stages?.some(isUnfinished)) return options;
  const finished = stages.map((stage) => (isUnfinished(stage) ? { ...stage, reward: undefined } : stage));
  return { ...options, columns: { ...options.columns, stages: finished } };
}

export class LogSession implements Session {
  preview?: LogPreview;
  /** A role that the arrow keys have reached in a column's menu, and that has not been applied yet. */
  pendingRole?: { column: string; role?: Role };
  /** Which of the target's rows are on view. */
  tableView = { page: 0, search: "" };
  /** Whether the name of the target on view is being edited. */
  isRenaming = false;
  /** The names of the folds that are open. */
  readonly folds = new Set<string>();
  readonly reading: Task<LogSummary>;
  readonly matches: Task<{ policy: RulesPolicy; counts: RuleMatches }>;
  readonly comparison: Task<ComparedAnswer>;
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
  /** What each task was last run for. */
  readonly #questions = new Map<object, unknown[]>();

  constructor(tab: Tab<"log">, piece: LogPiece) {
    this.tab = tab;
    this.#piece = piece;
    const redraw = (): void => tab.requestUpdate();
    this.reading = new Task(() => {
      // A fault is mended in the log's fold.
      if (this.reading.status === "failed") this.folds.add("log");
      redraw();
    });
    this.matches = new Task(redraw);
    this.comparison = new Task(redraw);
    this.evaluation = new Task(redraw);
    this.windows = new Task(redraw);
    this.fitting = new Task(redraw);
    this.radii = new Task(redraw);
    this.downloads = new Downloads(tab, () => this.piece.source.name);
    // The columns need checking only until a target has been stated.
    if (!isSample(piece) && ![...piece.targets.values()].some(({ form }) => form)) this.folds.add("log");
    if (!isCompared(piece)) this.folds.add("targets");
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
    const tasks = [...this.#tasks, this.downloads.task];
    const states = tasks.map(({ status, error }) =>
      error instanceof Incomplete || isQuestion(error) ? "ready" : status,
    );
    return states.includes("busy") ? "busy" : states.includes("failed") ? "error" : "ready";
  }

  get isComputing(): boolean {
    return this.#tasks.some(({ status }) => status === "busy");
  }

  get #tasks(): Pick<Task<unknown>, "status" | "error" | "clear">[] {
    const { reading, matches, evaluation, comparison, windows, fitting, radii } = this;
    return [reading, matches, evaluation, comparison, windows, fitting, radii];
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

  changeColumns(columns: LogColumns): void {
    // Shown at once, so that a second change builds on this one.
    const shown = this.preview?.columns;
    this.preview &&= { ...this.preview, columns };
    this.changeOptions({ columns: withOpenQuestions(columns, shown, this.piece.options.columns) });
  }

  setFold(name: string, isOpen: boolean): void {
    if (isOpen === this.folds.has(name)) return;
    if (isOpen) this.folds.add(name);
    else this.folds.delete(name);
    this.#answer();
    this.tab.requestUpdate();
  }

  /** Opens a fold, and goes to it. */
  async reveal(name: string): Promise<void> {
    this.setFold(name, true);
    await this.tab.updateComplete;
    const summary = this.tab.querySelector<HTMLElement>(`[data-fold=${name}] > summary`);
    summary?.focus({ preventScroll: true });
    summary?.scrollIntoView();
  }

  follow(): void {
    const [before, piece] = [this.#followed, this.piece];
    const delay = this.#isImmediate ? 0 : TYPING_MS;
    [this.#followed, this.#isImmediate] = [piece, false];
    if (piece.source.stamp !== before?.source.stamp) this.preview = undefined;
    if (!before || readingOf(piece) !== readingOf(before)) this.#read(delay);
    else {
      // One target's answer must not stay on view under another's name.
      if (piece.target !== before.target && targetOf(piece) !== targetOf(before))
        for (const task of [this.evaluation, this.windows, this.radii]) task.clear();
      this.#answer(delay);
      // Another browser tab has finished a fit.
      if (piece.fit !== before.fit && this.fitting.status !== "busy") this.#resumeFit();
    }
  }

  close(): void {
    this.downloads.task.clear();
    this.#forgetResults();
  }

  #forgetResults(): void {
    for (const task of this.#tasks) task.clear();
    this.#questions.clear();
    this.#worker?.close();
    this.#worker = undefined;
  }

  /** Runs an operation on the open log. */
  readonly run: PinnedWorker["run"] = (...job) => (this.#worker as PinnedWorker).run(...job);

  runEveryEstimator(): void {
    this.#wantsEveryEstimator = true;
    this.#answer();
  }

  /** Fits as the fields ask, or repeats an earlier request. The result is stored, since a fit can take minutes. */
  fit(earlier?: FitRequest): void {
    this.#takeFit(async (run) => {
      const [request, reading] = [earlier ?? fitRequestOf(this.piece), readingOf(this.piece)];
      const result = await this.run("fitLog", request, run);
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
    this.fitting.run(
      async (run) => {
        const fit = await work(run);
        return { ...fit, file: modelFile(fit.text, "fitted-model.json") };
      },
      () => this.#answer(),
    );
  }

  #read(delay: number): void {
    const file = fileOf(this.piece);
    this.#forgetResults();
    const work = async (run: RunOptions): Promise<LogSummary> => {
      await pause(delay, run);
      const options = previewable(file.options);
      const preview = await pool.run("previewLogFile", { ...file, options }, run);
      this.preview = preview;
      this.tab.requestUpdate();
      if (options !== file.options)
        throw new Incomplete("Choose the two columns between which the reward is the change.");
      const { worker, result } = await PinnedWorker.open("openLog", file, run).catch((error) => {
        // The core's message for a missing role is written for a program's options.
        const prompt = error?.code === "invalidLog" && rolePrompt(preview);
        throw prompt ? new Incomplete(prompt) : error;
      });
      this.#worker?.close();
      this.#worker = worker;
      // The whole file can settle a guess otherwise than its head did.
      this.preview = { ...preview, columns: result.roles };
      return result;
    };
    this.reading.run(work, () => {
      const arms = this.subject && armsToCompare(this.subject);
      if (arms) {
        this.folds.delete("targets");
        this.change(arms);
      }
      this.#answer();
      this.#resumeFit();
    });
  }

  /** Runs a task that is on view, unless it has been run for this question. Out of view, only a finished result is kept. */
  #keep<T>(task: Task<T>, isOnView: boolean, question: unknown[], work: Work<T>): void {
    const asked = this.#questions.get(task);
    const isSame = asked?.length === question.length && question.every((part, i) => part === asked[i]);
    if (isOnView && (!isSame || task.status === "idle")) {
      this.#questions.set(task, question);
      task.run(work);
    } else if (!isOnView && task.status !== "idle" && !(isSame && task.status === "ready")) task.clear();
  }

  /** Brings every result on view up to date. */
  #answer(delay = 0): void {
    const [subject, worker] = [this.subject, this.#worker];
    if (!subject || !worker) return;
    const { piece, target, log } = subject;
    const [fit, isAlone] = [this.fitting.result, !isCompared(piece)];
    const settings = [piece.discount, piece.horizon, piece.hiddenStates, piece.seed];
    const question = [target, this.#wantsEveryEstimator, ...settings];
    const plan = async (run: RunOptions) => {
      await pause(delay, run);
      const planned = await planFor(worker, subject, run);
      return { ...planned, isQuick: planned.large && !this.#wantsEveryEstimator };
    };
    // A fitted model knows only the logged actions.
    const modelFor = (targets: Target[]): Fit | undefined =>
      targets.every((each) => actionsOf({ ...subject, target: each }).length === log.actions.length)
        ? fit
        : undefined;

    // First, since the worker takes its jobs in order.
    const policy = countablePolicy(target.rules ?? FIRST_RULES, log.actions, log.ruleColumns);
    this.#keep(this.matches, formOf(subject) === "rules", [JSON.stringify(policy)], async (run) => ({
      policy,
      counts: await worker.run("countLogRules", policy, run),
    }));
    this.#keep(this.evaluation, isAlone, [...question, fit], async (run) => {
      const { isQuick, quick } = await plan(run);
      const how = isQuick ? { estimators: quick } : { fit: modelFor([target]) };
      return { ...(await evaluateTarget(worker, subject, how, run)), isQuick };
    });
    const compared = [...[...piece.targets].flat(), piece.estimator];
    this.#keep(this.comparison, !isAlone, [...compared, ...settings, fit], async (run) => {
      await pause(delay, run);
      return compareTargets(worker, subject, modelFor([...piece.targets.values()]), run);
    });
    this.#keep(
      this.windows,
      isAlone && log.horizon > 1 && this.folds.has("windows"),
      question,
      async (run) => {
        const { isQuick, windows } = await plan(run);
        return isQuick ? undefined : evaluateTarget(worker, subject, { estimators: windows }, run);
      },
    );
    this.#keep(
      this.radii,
      isAlone && Boolean(fit) && this.folds.has("model"),
      [...question, fit],
      async (run) => evaluateTarget(worker, subject, { estimators: (await plan(run)).radii, fit }, run),
    );
  }
}
