// The state of the model workbench, and the changes that a user makes to it.
import type { ReactiveControllerHost } from "lit";
import type { Policy, PresetRequest } from "#wasm";
import { copyOf } from "../../engine/blobs.ts";
import type { ModelFile } from "../../engine/model-file.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import { explain } from "../../engine/protocol.ts";
import { Task } from "../../engine/task.ts";
import { Downloads } from "../downloads.ts";
import { Draft } from "../draft.ts";
import { type Loaded, type LoadedModel, load, withFiles } from "./load.ts";
import { type Cast, Casting, type RoleName } from "./roles.ts";
import {
  newSource,
  OPENING,
  type PolicyEntry,
  type PolicyFile,
  type Source,
  type State,
  VERSION,
} from "./state.ts";

const TYPING_MS = 500;
const EARLIER_KEPT = 5;
const MODEL_KINDS = ["empty", "cassandra", "pomdpx", "jsonModel"];
const BUILT_IN = "Built-in target";

/** A model with both of its policies: what every view is about. */
export type Subject = LoadedModel & Record<RoleName, Cast>;

export class Bench {
  state = OPENING;
  loaded: Loaded = { policies: [] };
  readonly downloads: Downloads;
  #requested?: PresetRequest;
  /** The policy that becomes the target once it has been read. */
  #offered?: string;
  #typing?: ReturnType<typeof setTimeout>;
  readonly #host: ReactiveControllerHost;
  readonly #draft = new Draft<State>("model", VERSION);
  readonly #castings = { target: new Casting(), behavior: new Casting() };
  readonly #tasks = new Map<string, { task: Task<unknown>; inputs?: unknown[] }>();

  constructor(host: ReactiveControllerHost) {
    this.#host = host;
    this.downloads = new Downloads(host, () => this.loaded.model?.source.name);
  }

  get subject(): Subject | undefined {
    const { model, policies } = this.loaded;
    if (!model) return undefined;
    const cast = (name: RoleName): Cast => this.#castings[name].of(name, this.state[name], model, policies);
    return { ...model, target: cast("target"), behavior: cast("behavior") };
  }

  /** The built-in model that is being made, so that its sliders don't spring back meanwhile. */
  get requested(): PresetRequest | undefined {
    return this.task("opening").status === "busy" ? this.#requested : undefined;
  }

  /** Settles once the page shows the current state. */
  get drawn(): Promise<unknown> {
    return this.#host.updateComplete;
  }

  get isBusy(): boolean {
    return (
      this.#typing !== undefined ||
      [this.downloads, ...this.#tasks.values()].some(({ task }) => task.status === "busy")
    );
  }

  task<T>(name: string): Task<T> {
    if (!this.#tasks.has(name)) this.#tasks.set(name, { task: new Task(() => this.#host.requestUpdate()) });
    return this.#tasks.get(name)?.task as Task<T>;
  }

  /** The task of this name, which runs again whenever one of `inputs` changes. The first of them is the model. */
  follow<T>(name: string, inputs: unknown[], work: (options: RunOptions) => Promise<T>): Task<T> {
    const task = this.task<T>(name);
    const before = this.#tasks.get(name)?.inputs;
    if (before && inputs.every((input, i) => input === before[i])) return task;
    this.#tasks.set(name, { task: task as Task<unknown>, inputs });
    if (inputs[0] !== before?.[0]) task.clear();
    task.run(work);
    return task;
  }

  /** Follows one of the core's views of the model. */
  view<T>(name: string, model: ModelFile, settings: object, target?: Policy): Task<T> {
    const work = (options: RunOptions) =>
      pool.run("modelView", { name, model, settings, target }, options) as Promise<T>;
    return this.follow(name, [model, JSON.stringify(settings), target], work);
  }

  async restore(): Promise<void> {
    this.state = (await this.#draft.load())?.value ?? OPENING;
    this.#load();
  }

  set(changes: Partial<State>): void {
    this.state = { ...this.state, ...changes };
    void this.#draft.save(this.state);
    this.#host.requestUpdate();
  }

  /** Takes any mixture of a model and policies. */
  open(files: File[]): void {
    this.#requested = undefined;
    const sort = async (options: RunOptions) => {
      const found = { models: [] as Source[], policies: [] as PolicyFile[] };
      for (const file of files) {
        const { name } = file;
        try {
          const blob = await copyOf(file);
          const { kind, text } = await pool.run("inspectFile", blob, options);
          if (MODEL_KINDS.includes(kind)) found.models.push(newSource(name, text ?? blob));
          else found.policies.push({ kind, name, blob });
        } catch (error) {
          throw new Error(`${name} was not used. ${explain(error)}`);
        }
      }
      return found;
    };
    this.task<Awaited<ReturnType<typeof sort>>>("opening").run(sort, ({ models, policies }) => {
      for (const source of models) this.#replaceSource(source);
      const list = withFiles(this.state.policies, policies, this.state.source?.name);
      if (policies.length > 0) this.#offer(list);
      this.#load();
    });
  }

  /** `withTarget` keeps the preset's own target, where that is not the usual softmax of QMDP values. */
  openPreset(stem: string, preset: PresetRequest, withTarget: boolean): void {
    this.#requested = preset;
    const build = async (options: RunOptions) => {
      const { extension, model, target } = await pool.run("presetFiles", preset, options);
      const { text } = await pool.run("inspectFile", model, options);
      return { source: newSource(`${stem}.${extension}`, text ?? model, preset), target };
    };
    this.task<Awaited<ReturnType<typeof build>>>("opening").run(build, ({ source, target }) => {
      this.#replaceSource(source);
      const files: PolicyFile[] = [{ kind: "jsonPolicy", name: BUILT_IN, blob: target }];
      if (withTarget) this.addPolicy({ name: BUILT_IN, files, owner: source.name });
      else this.#load();
    });
  }

  use(source: Source): void {
    this.#replaceSource(source);
    this.#load();
  }

  edit(text: string): void {
    this.set({ source: newSource(this.state.source?.name ?? "", text) });
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => this.#load(), TYPING_MS);
  }

  /** Adds a policy, in place of any of its name, and makes it the target. */
  addPolicy(entry: PolicyEntry): void {
    const others = this.state.policies.filter(
      ({ name, owner }) => name !== entry.name || owner !== entry.owner,
    );
    this.#offer([...others, entry]);
    this.#load();
  }

  removePolicy({ files }: PolicyEntry): void {
    this.set({ policies: this.state.policies.filter((entry) => entry.files !== files) });
    this.#load();
  }

  #offer(policies: PolicyEntry[]): void {
    this.#offered = policies.at(-1)?.name;
    this.set({ policies });
  }

  /** Keeps the user's own text within reach, and forgets the policies of models that no longer are. */
  #replaceSource(source: Source): void {
    const { source: old, good, policies } = this.state;
    const earlier = [...(old && !old.preset ? [old] : []), ...this.state.earlier]
      .filter(({ name, content }) => name !== source.name || content !== source.content)
      .slice(0, EARLIER_KEPT);
    const names = [source, good, ...earlier].map((known) => known?.name);
    this.task("solving").clear();
    this.set({ source, earlier, policies: policies.filter(({ owner }) => !owner || names.includes(owner)) });
  }

  #load(): void {
    clearTimeout(this.#typing);
    this.#typing = undefined;
    this.task<Loaded>("reading").run(
      (options) => load(this.state, this.loaded, options),
      (loaded) => {
        const good = loaded.model?.source;
        const fitting = loaded.policies.filter(({ policy }) => policy);
        const adopt = (entry: PolicyEntry): PolicyEntry =>
          !loaded.fault && fitting.some(({ files }) => files === entry.files)
            ? { ...entry, owner: good?.name }
            : entry;
        const offered = fitting.find(({ name }) => name === this.#offered);
        const { target } = this.state;
        if (offered) this.#offered = undefined;
        if (loaded.model !== this.loaded.model) this.downloads.task.clear();
        this.loaded = loaded;
        this.set({
          good,
          policies: this.state.policies.map(adopt),
          editing: this.state.editing || Boolean(loaded.fault),
          target:
            offered && offered.name !== target.policy
              ? { ...target, policy: offered.name, softening: "none" }
              : target,
        });
      },
    );
  }
}
