// The three values, and the theorem that bounds the gap between each two.
import type { KeyEntry } from "../theory-parts.ts";

export type Value = "true" | "lifted" | "binned";

export const VALUES: Record<Value, KeyEntry & { key: `${Value}Values` }> = {
  true: { key: "trueValues", label: "true value", tone: "ink" },
  lifted: {
    key: "liftedValues",
    label: "lifted value: the policy sees bins",
    tone: "target",
    mark: "beads",
  },
  binned: { key: "binnedValues", label: "binned value: one for each bin", tone: "abstract" },
};

/** `index` is the gap's position in the core's lists. */
export const GAPS = {
  "2": { gap: "theorem2", index: 0, between: ["true", "binned"] },
  "11": { gap: "theorem11", index: 1, between: ["lifted", "binned"] },
  "12": { gap: "theorem12", index: 2, between: ["true", "lifted"] },
} as const;

export type Theorem = keyof typeof GAPS;
