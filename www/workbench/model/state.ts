// What the model workbench keeps across a reload. Raise VERSION when its shape changes.
import type { FileKind, PresetRequest } from "#wasm";
import type { AnyValues } from "../../controls/settings.ts";
import type { Bounds } from "../../engine/operations/model.ts";

export const VERSION = 1;

/** A model's file. It is replaced, never changed. */
export type Source = {
  name: string;
  /** Text, unless it is too long to edit. */
  content: string | Blob;
  /** Differs between any two sources. */
  stamp: string;
  /** What built it, until it is edited. */
  preset?: PresetRequest;
};

export type PolicyFile = { kind: FileKind; name: string; blob: Blob };

export type PolicyEntry = {
  name: string;
  files: PolicyFile[];
  /** The name of the model that it belongs to, once it has fitted one. */
  owner?: string;
  /** The solver's bounds after each stage, and the stamp of the source that they hold for. */
  solved?: { stamp: string; stages: Bounds[] };
};

type Softening = "none" | "softmax" | "epsilon";

/** How the target or the behaviour policy is made. `sharpness` is β as a multiple of the model's usual one. */
export type Role = { policy: string; softening: Softening; sharpness: number; epsilon: number };

export const QMDP = "QMDP";
export const UNIFORM = "Uniform";

export type State = {
  source?: Source;
  /** The last source that could be read, whose results stay while the text has a fault. */
  good?: Source;
  /** The user's own sources that others have replaced, the latest first. */
  earlier: Source[];
  editing: boolean;
  policies: PolicyEntry[];
  target: Role;
  behavior: Role;
  effort: "quick" | "longer" | "longest";
  view: string;
  /** The settings of each of the article's figures. */
  figures: Record<string, AnyValues>;
  action: string;
  episode: { role: "target" | "behavior"; seed: number; step: number };
  log: { episodes: number; horizon: number; seed: number };
};

export const OPENING: State = {
  earlier: [],
  editing: false,
  policies: [],
  target: { policy: QMDP, softening: "softmax", sharpness: 1, epsilon: 0.1 },
  behavior: { policy: UNIFORM, softening: "epsilon", sharpness: 1, epsilon: 0.3 },
  effort: "quick",
  view: "coverage",
  figures: {},
  action: "",
  episode: { role: "target", seed: 1, step: 1 },
  log: { episodes: 1000, horizon: 20, seed: 1 },
};

export const newSource = (name: string, content: string | Blob, preset?: PresetRequest): Source => ({
  name,
  content,
  stamp: Math.random().toString(36).slice(2),
  preset,
});
