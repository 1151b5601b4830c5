// The model and policies that replace a figure's built-in ones: the workbench's, an author's, or a reader's own file.
import type { Policy, PresetRequest } from "#wasm";
import { copyOf } from "../engine/blobs.ts";
import { type ModelFile, modelFile } from "../engine/model-file.ts";
import type { FigureInputs } from "../engine/operations/figure.ts";
import { pool } from "../engine/pool.ts";
import { explain } from "../engine/protocol.ts";
import { type Figure, type Names, type PolicyRole, policiesOf } from "./figure.ts";

const SHOWN_WARNINGS = 3;
const ROLE_WORDS = { target: "target", behavior: "behaviour" };

/** A model and policies, with what to call them. `isStale` says that the workbench is reading newer ones. */
export type Supplied = { inputs: FigureInputs; names?: Names; isStale?: boolean };

/** The values of `src`, `target-src` and `behavior-src`. */
export type Addresses = Record<"model" | PolicyRole, string | null>;

/** A policy graph comes as two files, such as "tiger.pg tiger.alpha". Any other space is part of one address. */
export const policyAddresses = (text: string): string[] =>
  /^(?!data:)\S+\.\w+([?#]\S*)?\s+\S+\.\w+([?#]\S*)?$/i.test(text.trim()) ? text.trim().split(/\s+/) : [text];

function fileName(address: string, otherwise: string): string {
  if (/^\s*(data|blob):/i.test(address)) return otherwise;
  const name = address.replace(/[?#].*/, "").replace(/.*\//, "") || address;
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

async function fetchFile(address: string, signal: AbortSignal): Promise<Blob> {
  const response = await fetch(address, { signal }).catch(() => {
    throw new Error(
      "It could not be fetched. Check the connection and its address, and that its server allows this page to read it.",
    );
  });
  if (!response.ok) throw new Error(`Its server answered ${response.status}. Check its address.`);
  return response.blob();
}

export class Sources {
  /** A model that the reader dropped. It takes the place of the author's. */
  dropped?: ModelFile;
  /** The name of the file that is being read. */
  reading = "";
  /** Why the reader's last file was not used. */
  refusal = "";
  /** Why any of the author's files were not used. These stay in view, since the figure isn't what the author meant. */
  failures: string[] = [];
  /** What the core doubted in files that it could read. */
  warnings: string[] = [];
  #lent: Supplied = { inputs: {} };
  #authored: Supplied = { inputs: {} };
  #readings = new AbortController();
  readonly #figure: Figure;
  readonly #onChange: () => void;

  constructor(figure: Figure, onChange: () => void) {
    this.#figure = figure;
    this.#onChange = onChange;
  }

  get #current(): Supplied {
    // Policies that were given for another model would not fit a dropped one.
    if (this.dropped) return { inputs: { model: this.dropped } };
    return this.isLent ? this.#lent : this.#authored;
  }

  get inputs(): FigureInputs {
    return this.#current.inputs;
  }

  /** The names of those of the model and policies that the user supplied. */
  get names(): Names {
    const { inputs, names } = this.#current;
    const policy = (role: PolicyRole): Names =>
      inputs[role] ? { [role]: names?.[role] ?? "chosen in the workbench" } : {};
    return { ...(inputs.model && { model: inputs.model.name }), ...policy("target"), ...policy("behavior") };
  }

  get isStale(): boolean {
    return Boolean(this.#current.isStale);
  }

  get isLent(): boolean {
    return Object.values(this.#lent.inputs).some(Boolean);
  }

  /** Whether the model or a policy is on this computer alone, so that no link can carry it. */
  get isPrivate(): boolean {
    return Boolean(this.dropped) || this.isLent;
  }

  /** Takes the workbench's model and policies. */
  lend(supplied: Supplied): void {
    if (supplied.inputs.model !== this.#lent.inputs.model) this.dropped = undefined;
    this.#lent = supplied;
  }

  /** Uses a reader's file. If it can't be read, nothing else changes. */
  drop(file: File): Promise<void> {
    return this.#read(async (signal) => {
      try {
        this.dropped = await this.#readModel(() => copyOf(file), file.name, signal);
        this.refusal = "";
      } catch (error) {
        if (!signal.aborted) this.refusal = `${file.name} was not used. ${explain(error)}`;
      }
    });
  }

  /** Forgets the dropped model, and any that is being read in place of a model in use. */
  removeDropped(): void {
    if (this.dropped || this.#authored.inputs.model) this.stop();
    this.dropped = undefined;
  }

  /** Uses the author's files. Without a model of the author's, policies are read against the preset `builtIn`. */
  fetch(addresses: Addresses, builtIn?: string): Promise<void> {
    return this.#read(async (signal) => {
      const [inputs, names, failures]: [FigureInputs, Names, string[]] = [{}, {}, []];
      const { model: address } = addresses;
      if (address) {
        const name = fileName(address, "The author’s model");
        try {
          inputs.model = await this.#readModel(() => fetchFile(address, signal), name, signal);
        } catch (error) {
          const instead = this.#authored.inputs.model?.name ?? "its built-in model";
          if (signal !== this.#readings.signal) return;
          const cause = signal.aborted ? "Its reading was stopped." : explain(error);
          this.failures = [`${name} was not used. ${cause} The figure shows ${instead} instead.`];
          return;
        }
      }
      for (const role of ["target", "behavior"] as const) {
        const text = addresses[role];
        if (!text) continue;
        const files = policyAddresses(text);
        const name = files
          .map((file) => fileName(file, `The author’s ${ROLE_WORDS[role]} policy`))
          .join(" and ");
        const isTaken = policiesOf(this.#figure).includes(role);
        try {
          if (!isTaken)
            throw new Error(`This figure takes no ${ROLE_WORDS[role]} policy: remove ${role}-src.`);
          inputs[role] = await this.#readPolicy(files, name, inputs.model ?? builtIn, signal);
          names[role] = name;
        } catch (error) {
          const cause = signal.aborted ? "Its reading was stopped." : explain(error);
          const instead = isTaken ? ` The figure shows its usual ${ROLE_WORDS[role]} policy instead.` : "";
          failures.push(`${name} was not used. ${cause}${instead}`);
        }
      }
      if (signal !== this.#readings.signal) return;
      this.#authored = { inputs, names };
      this.failures = failures;
    });
  }

  stop(): void {
    this.#readings.abort();
  }

  /** Runs a reading in place of any that is under way. */
  async #read(read: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.stop();
    this.#readings = new AbortController();
    const { signal } = this.#readings;
    this.warnings = [];
    await read(signal);
    if (signal !== this.#readings.signal) return;
    this.reading = "";
    this.#onChange();
  }

  #begin(name: string, signal: AbortSignal): void {
    signal.throwIfAborted();
    this.reading = name;
    this.#onChange();
  }

  #warn(name: string, warnings: string[] = []): void {
    const more = warnings.length > SHOWN_WARNINGS ? ` (and ${warnings.length - SHOWN_WARNINGS} more)` : "";
    if (warnings.length > 0)
      this.warnings.push(`${name}: ${warnings.slice(0, SHOWN_WARNINGS).join(" ")}${more}`);
  }

  async #readModel(content: () => Promise<Blob>, name: string, signal: AbortSignal): Promise<ModelFile> {
    if (!this.#figure.takesModel) throw new Error("This figure has a fixed model.");
    this.#begin(name, signal);
    const file = modelFile(await content(), name);
    this.#warn(name, (await pool.run("checkModel", file, { signal })).warnings);
    return file;
  }

  async #readPolicy(
    addresses: string[],
    name: string,
    against: ModelFile | string | undefined,
    signal: AbortSignal,
  ): Promise<Policy> {
    if (!against) throw new Error("A policy is read against its model: name that with src.");
    this.#begin(name, signal);
    const blobs = await Promise.all(addresses.map((address) => fetchFile(address, signal)));
    const model =
      typeof against === "string"
        ? modelFile(
            (await pool.run("presetFiles", { name: against } as PresetRequest, { signal })).model,
            against,
          )
        : against;
    const policy = await pool.run("readPolicy", { model, blobs }, { signal });
    this.#warn(name, (policy as { warnings?: string[] }).warnings);
    return policy;
  }
}
