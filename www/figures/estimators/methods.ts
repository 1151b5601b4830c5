// The methods' names and colours. Those that keep whole histories are orange, and those on a cover or a window are blue.
import type { Method } from "#wasm";
import type { Series, Tone } from "../../charts/index.ts";

type Description = {
  /** For a chart, and in full. */
  label: string;
  name: string;
  tone: Tone;
  /** The setting that it depends on. */
  reads?: "epsilon" | "window";
};

const onHistories = { tone: "history" } as const;
const onCover = { tone: "abstract", reads: "epsilon" } as const;
const onWindow = { tone: "abstract", reads: "window" } as const;

export const METHODS: Record<Method, Description> = {
  is: { label: "IS", name: "Importance sampling (IS)", ...onHistories },
  wis: { label: "weighted IS", name: "Weighted IS", ...onHistories },
  pdis: { label: "per-decision IS", name: "Per-decision IS", ...onHistories },
  wpdis: {
    label: "weighted per-decision IS",
    name: "Weighted per-decision importance sampling",
    ...onHistories,
  },
  "doubly-robust": { label: "DR", name: "Doubly robust (DR)", ...onHistories, reads: "window" },
  "weighted-doubly-robust": { label: "weighted DR", name: "Weighted DR", ...onHistories, reads: "window" },
  "fqe-history": { label: "FQE on histories", name: "Fitted Q (FQE) on histories", ...onHistories },
  "fqe-window": { label: "FQE on windows", name: "Fitted Q on windows", ...onWindow },
  "fqe-cover": { label: "FQE on a cover", name: "Fitted Q on a cover of beliefs", ...onCover },
  "fqe-bins": { label: "FQE on equal bins", name: "Fitted Q on equal bins of beliefs", ...onCover },
  "fqe-fitted": { label: "FQE on fitted beliefs", name: "Fitted Q on fitted beliefs", ...onCover },
  "truncated-is": { label: "windowed IS", name: "Windowed IS", ...onWindow },
  "marginalized-window": { label: "MIS on windows", name: "Marginalised IS (MIS) on windows", ...onWindow },
  "marginalized-cover": { label: "MIS on a cover", name: "MIS on a cover", ...onCover },
  "double-sampling": { label: "double sampling", name: "Double sampling on a cover", ...onCover },
  "abstract-double-sampling": { label: "at the centres", name: "Double sampling at the centres", ...onCover },
  lstd: { label: "LSTD", name: "Least-squares temporal differences (LSTD)", ...onCover },
  "single-sampling": { label: "single sampling", name: "Single sampling", ...onCover },
  fdvf: { label: "FDVF", name: "Future-dependent value functions (FDVF)", ...onWindow },
  "truncated-fdvf": { label: "FDVF with a cut target", name: "FDVF, target cut to the window", ...onWindow },
};

export const EVERY_METHOD = Object.keys(METHODS) as Method[];

const DASHES = [undefined, "dashed", "dotted", "heavy-dashed", "heavy-dotted"] as const;
const SHADES = [undefined, "darker", "lighter"] as const;

/** Tells apart up to 15 lines of one colour, by dashes and shades. Marks can't do it: they say that a point is an estimate. */
export const lineStyles = (methods: Method[]): Pick<Series, "dash" | "shade">[] =>
  methods.map((method, i) => {
    const earlier = methods
      .slice(0, i)
      .filter((other) => METHODS[other].tone === METHODS[method].tone).length;
    return { dash: DASHES[earlier % DASHES.length], shade: SHADES[earlier % SHADES.length] };
  });
