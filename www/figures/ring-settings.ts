// Settings of the ring, which several figures share.
import type { Setting } from "../controls/settings.ts";
import { builtIn, real } from "../element/figure.ts";

const folded = { control: "more", when: builtIn } as const;

export const sharpness = real({
  label: "Target’s sharpness",
  symbol: "β",
  value: 2,
  min: 0.5,
  max: 8,
  step: 0.5,
  ...folded,
});

export const sensorAccuracy = (value: number): Setting<number> =>
  real({ label: "Sensor’s accuracy", value, min: 0.55, max: 0.95, step: 0.05, ...folded });
