// What the user has made for one model. All of it is stored, and saved in its file.
import type { FileKind, PresetRequest } from "#wasm";
import type { AnyValues } from "../../controls/settings.ts";
import type { Bounds } from "../../engine/operations/model.ts";
import { newId } from "../work/names.ts";
import { blob, flag, listOf, mapOf, number, object, oneOf, optional, text } from "../work/shapes.ts";

/** A model's file. It is replaced, never changed. */
export type ModelSource = {
  name: string;
  /** Text, unless it is too long to edit. */
  content: string | Blob;
  /** Differs between any two sources. */
  stamp: string;
  /** What built it, until it is edited. */
  preset?: PresetRequest;
};

export type PolicyFile = { kind: FileKind; name: string; blob: Blob };

/** The solver's bounds after each stage of its work. */
export type Solved = {
  /** Of the source that they hold for. */
  stamp: string;
  /** The core's digest of that model. They hold for any other text that gives the same. */
  digest?: string;
  stages: Bounds[];
  /** The work that was allowed, until the solver has finished. */
  goal?: number;
};

export type PolicyEntry = {
  files: PolicyFile[];
  solved?: Solved;
  /** The first node of a graph, once it has agreed with its vectors on some text of the model, and so is a controller. */
  start?: number;
};

export type RoleName = "target" | "behavior";
type Softening = "none" | "softmax" | "epsilon";

/** How the target or the behaviour policy is made. `sharpness` is β as a multiple of the model's usual one. */
export type Role = { policy: string; softening: Softening; sharpness: number; epsilon: number };

export const QMDP = "QMDP";
export const UNIFORM = "Uniform";
export const BUILT_IN = "Built-in target";

export type ModelWork = {
  /** Missing while some policies wait for their model. */
  source?: ModelSource;
  /** The last source that could be read, whose results stay while the text has a fault. */
  good?: ModelSource;
  editing: boolean;
  /** By name. */
  policies: Map<string, PolicyEntry>;
  target: Role;
  behavior: Role;
  effort: "quick" | "longer" | "longest";
  view: string;
  /** The settings of each of the article's figures. */
  figures: Map<string, AnyValues>;
  action: string;
  episode: { role: RoleName; seed: number; step: number };
  /** The simulated log. Its horizon is also the one over which the policies' values are given. */
  log: { episodes: number; horizon: number; seed: number };
};

export const FIRST_MODEL_WORK: ModelWork = {
  editing: false,
  policies: new Map(),
  target: { policy: QMDP, softening: "softmax", sharpness: 1, epsilon: 0.1 },
  behavior: { policy: UNIFORM, softening: "epsilon", sharpness: 1, epsilon: 0.3 },
  effort: "quick",
  view: "coverage",
  figures: new Map(),
  action: "",
  episode: { role: "target", seed: 1, step: 1 },
  log: { episodes: 1000, horizon: 20, seed: 1 },
};

export const newSource = (name: string, content: string | Blob, preset?: PresetRequest): ModelSource => ({
  name,
  content,
  stamp: newId(),
  preset,
});

/** A target that is this policy, unsoftened. */
export const asTarget = ({ target }: ModelWork, policy: string): Role =>
  target.policy === policy ? target : { ...target, policy, softening: "none" };

const isSource = object({
  name: text,
  content: (value) => text(value) || blob(value),
  stamp: text,
  preset: optional(object({ name: text })),
});
const isStage = object({ lower: number, upper: number, work: number, beliefs: number });
const isPolicy = object({
  files: (files) =>
    listOf(object({ kind: text, name: text, blob }))(files) && (files as unknown[]).length > 0,
  solved: optional(
    object({ stamp: text, digest: optional(text), stages: listOf(isStage), goal: optional(number) }),
  ),
  start: optional(number),
});
const isRole = object({
  policy: text,
  softening: oneOf("none", "softmax", "epsilon"),
  sharpness: number,
  epsilon: number,
});

export const isModelWork = object({
  source: optional(isSource),
  good: optional(isSource),
  editing: flag,
  policies: mapOf(isPolicy),
  target: isRole,
  behavior: isRole,
  effort: oneOf("quick", "longer", "longest"),
  view: text,
  figures: mapOf(object()),
  action: text,
  episode: object({ role: oneOf("target", "behavior"), seed: number, step: number }),
  log: object({ episodes: number, horizon: number, seed: number }),
});
