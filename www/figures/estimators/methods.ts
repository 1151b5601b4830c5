// The methods' names and marks. Those on histories are orange or gold, those on covers blue, and those on windows teal.
import type { Contestant } from "#wasm";
import type { Series } from "../../charts/index.ts";

type Method = Pick<Series, "tone" | "dash"> & {
  label: string;
  name: string;
  /** The setting that it depends on. */
  reads?: "epsilon" | "window";
};

const onCover = { reads: "epsilon" } as const;
const onWindow = { reads: "window" } as const;

export const METHODS: Record<Contestant, Method> = {
  is: { label: "IS", name: "Importance sampling (IS)", tone: "history", dash: "dotted" },
  wis: { label: "WIS", name: "Weighted IS", tone: "gold", dash: "dotted" },
  pdis: { label: "PDIS", name: "Per-decision IS", tone: "gold", dash: "dashed" },
  wpdis: { label: "WPDIS", name: "Weighted per-decision IS", tone: "history" },
  "doubly-robust": { label: "DR", name: "Doubly robust (DR)", tone: "rose", dash: "dashed", ...onWindow },
  "weighted-doubly-robust": { label: "weighted DR", name: "Weighted DR", tone: "rose", ...onWindow },
  "fqe-history": {
    label: "FQE, histories",
    name: "Fitted Q (FQE) on histories",
    tone: "history",
    dash: "dashed",
  },
  "fqe-window": { label: "FQE, windows", name: "FQE on windows", tone: "teal", ...onWindow },
  "fqe-cover": { label: "FQE, cover", name: "FQE on a cover", tone: "abstract", dash: "dashed", ...onCover },
  "truncated-is": { label: "truncated IS", name: "Truncated IS", tone: "teal", dash: "dashed", ...onWindow },
  "marginalized-window": {
    label: "MIS, windows",
    name: "Marginalised IS (MIS) on windows",
    tone: "teal",
    dash: "dotted",
    ...onWindow,
  },
  "marginalized-cover": {
    label: "MIS, cover",
    name: "MIS on a cover",
    tone: "muted",
    dash: "dashed",
    ...onCover,
  },
  "double-sampling": { label: "double sampling", name: "Double sampling", tone: "abstract", ...onCover },
  "abstract-double-sampling": {
    label: "at the centres",
    name: "Double sampling at the centres",
    tone: "abstract",
    dash: "dotted",
    ...onCover,
  },
  lstd: { label: "LSTD", name: "LSTD", tone: "muted", ...onCover },
  "single-sampling": {
    label: "one sample",
    name: "The residual of one sample",
    tone: "muted",
    dash: "dotted",
    ...onCover,
  },
  fdvf: { label: "FDVF", name: "FDVF", tone: "purple", ...onWindow },
  "truncated-fdvf": {
    label: "FDVF, cut target",
    name: "FDVF, target cut to the window",
    tone: "purple",
    dash: "dashed",
    ...onWindow,
  },
};

export const EVERY_METHOD = Object.keys(METHODS) as Contestant[];
