// The results for one open model, and the work that keeps them in step with its text and its policies.
import type { Policy } from "#wasm";
import type { ModelFile } from "../../engine/model-file.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import { Task } from "../../engine/task.ts";
import { Downloads } from "../downloads.ts";
import type { Session, Tab } from "../tab.ts";
import { library } from "../work/library.ts";
import type { ModelPiece } from "../work/piece.ts";
import { type Loaded, type LoadedModel, load, withFindings } from "./load.ts";
import { PolicyResolver, type ResolvedPolicy } from "./roles.ts";
import { solverOf } from "./solver.ts";
import type { RoleName } from "./work.ts";

const TYPING_MS = 500;

/** A model with both of its policies: what every view is about. */
export type Subject = LoadedModel & Record<RoleName, ResolvedPolicy>;

export class ModelSession implements Session {
  loaded: Loaded = { policies: [] };
  readonly reading: Task<Loaded>;
  readonly downloads: Downloads;
  readonly tab: Tab<"model">;
  #piece: ModelPiece;
  /** The piece as `reading` last followed it. */
  #followed?: ModelPiece;
  #typing?: ReturnType<typeof setTimeout>;
  readonly #resolvers = { target: new PolicyResolver(), behavior: new PolicyResolver() };
  readonly #tasks = new Map<string, { task: Task<unknown>; inputs?: unknown[] }>();

  constructor(tab: Tab<"model">, piece: ModelPiece) {
    this.tab = tab;
    this.#piece = piece;
    this.reading = this.task("reading");
    this.downloads = new Downloads(tab, () => this.piece.source?.name);
  }

  get piece(): ModelPiece {
    this.#piece = library.get("model", this.#piece.id) ?? this.#piece;
    return this.#piece;
  }

  get subject(): Subject | undefined {
    const { model, policies } = this.loaded;
    // What was read before that is of an earlier text, or of other policies.
    if (!model || this.reading.status === "stopped" || this.reading.status === "failed") return undefined;
    const resolve = (name: RoleName): ResolvedPolicy =>
      this.#resolvers[name].resolve(name, this.piece[name], model, policies, this.isReading);
    return { ...model, target: resolve("target"), behavior: resolve("behavior") };
  }

  /** Whether `loaded` may be behind the text, the policies or the gallery's sliders. */
  get isReading(): boolean {
    return this.reading.status === "busy" || this.#typing !== undefined || this.tab.isOpening;
  }

  get isComputing(): boolean {
    return this.isReading || [...this.#tasks.values()].some(({ task }) => task.status === "busy");
  }

  get condition(): Session["condition"] {
    const others = [this.downloads.task, solverOf(this.piece, this.tab)];
    if (this.isComputing || others.some(({ status }) => status === "busy")) return "busy";
    return this.loaded.fault || this.reading.status === "failed" ? "error" : "ready";
  }

  change(changes: Partial<ModelPiece>): void {
    library.change(this.piece, changes);
    this.follow();
  }

  follow(): void {
    const [before, piece] = [this.#followed, this.piece];
    this.#followed = piece;
    const isNewText = piece.source?.stamp !== before?.source?.stamp;
    if (before && !isNewText && piece.policies === before.policies) return;
    clearTimeout(this.#typing);
    // Only typing changes the text of a model that is not a preset.
    if (before && isNewText && !piece.source?.preset)
      this.#typing = setTimeout(() => this.#load(), TYPING_MS);
    else this.#load();
  }

  close(): void {
    clearTimeout(this.#typing);
    for (const { task } of [this.downloads, ...this.#tasks.values()]) task.clear();
  }

  task<T>(name: string): Task<T> {
    if (!this.#tasks.has(name)) this.#tasks.set(name, { task: new Task(() => this.tab.requestUpdate()) });
    return this.#tasks.get(name)?.task as Task<T>;
  }

  /** The task of this name, which runs again whenever one of `inputs` changes. The first of them is the model. */
  derive<T>(name: string, inputs: unknown[], work: (run: RunOptions) => Promise<T>): Task<T> {
    const task = this.task<T>(name);
    const before = this.#tasks.get(name)?.inputs;
    if (before && inputs.every((input, i) => input === before[i])) return task;
    this.#tasks.set(name, { task: task as Task<unknown>, inputs });
    if (inputs[0] !== before?.[0]) task.clear();
    task.run(work);
    return task;
  }

  /** One of the core's views of the model. */
  view<T>(name: string, model: ModelFile, settings: object, target?: Policy): Task<T> {
    const work = (run: RunOptions) =>
      pool.run("modelView", { name, model, settings, target }, run) as Promise<T>;
    return this.derive(name, [model, JSON.stringify(settings), target], work);
  }

  #load(): void {
    this.#typing = undefined;
    this.reading.run(
      (run) => load(this.piece, this.loaded, run),
      (loaded) => {
        const { task } = this.downloads;
        if (loaded.model !== this.loaded.model && task.status !== "busy") task.clear();
        this.loaded = loaded;
        const good = loaded.model?.source;
        if (!loaded.fault && good?.stamp !== this.piece.good?.stamp) this.change({ good });
        if (loaded.fault) this.change({ editing: true });
        if (loaded.model) this.change({ policies: withFindings(this.piece.policies, loaded) });
      },
    );
  }
}
