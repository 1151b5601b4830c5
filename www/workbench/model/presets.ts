// Opens a built-in model as a piece of work.
import type { PresetRequest } from "#wasm";
import { pool, type RunOptions } from "../../engine/pool.ts";
import type { Tab } from "../tab.ts";
import { library } from "../work/library.ts";
import { type ModelPiece, newPiece } from "../work/piece.ts";
import { takeWaiting } from "./opening.ts";
import { isSolving } from "./solver.ts";
import {
  asTarget,
  BUILT_IN,
  FIRST_MODEL_WORK,
  type ModelSource,
  newSource,
  type PolicyEntry,
} from "./work.ts";

/** `stem` names its file. `withTarget` keeps the preset's own target, where that is not the softmax of QMDP values. */
export type Choice = { preset: PresetRequest; stem: string; withTarget: boolean };

/** The preset that was last asked for and is not yet open, so that its sliders don't spring back meanwhile. */
let awaited: Choice | undefined;
export const awaitedPreset = (): PresetRequest | undefined => awaited?.preset;

const keyOf = (preset?: PresetRequest): string => String(Object.entries(preset ?? {}).sort());

/** Whether the user has made anything that is tied to these settings of the preset. */
const hasWork = (piece: ModelPiece): boolean =>
  isSolving(piece) ||
  [...piece.policies.keys()].some((name) => name !== BUILT_IN) ||
  piece.name !== library.freeName("model", piece.source?.name ?? "", piece.id);

async function build({ preset, stem, withTarget }: Choice, run: RunOptions) {
  const { extension, model, target } = await pool.run("presetFiles", preset, run);
  const { text } = await pool.run("inspectFile", model, run);
  const source: ModelSource = newSource(`${stem}.${extension}`, text ?? model, preset);
  const entry: PolicyEntry = { files: [{ kind: "jsonPolicy", name: BUILT_IN, blob: target }] };
  return { source, policies: new Map(withTarget ? [[BUILT_IN, entry]] : []) };
}

async function open(tab: Tab<"model">, choice: Choice, isSetting: boolean, run: RunOptions): Promise<void> {
  const shown = tab.piece;
  const alike = library.recent("model").filter(({ source }) => source?.preset?.name === choice.preset.name);
  const same = alike.find(({ source }) => keyOf(source?.preset) === keyOf(choice.preset));
  const known = same ?? (isSetting ? undefined : alike[0]);
  if (known) {
    tab.show(known);
    return takeWaiting(shown, known, run);
  }

  const built = await build(choice, run);
  const before = isSetting ? library.get("model", shown?.id) : undefined;
  // A dragged slider would otherwise leave a piece behind at every stop.
  if (before?.source?.preset?.name === choice.preset.name && !hasWork(before))
    return library.change(before, {
      ...built,
      name: library.freeName("model", built.source.name, before.id),
    });
  const piece = newPiece("model", built.source.name, {
    ...built,
    ...(before && { figures: before.figures, log: before.log, effort: before.effort }),
    view: shown?.view ?? FIRST_MODEL_WORK.view,
    target: choice.withTarget ? asTarget(FIRST_MODEL_WORK, BUILT_IN) : FIRST_MODEL_WORK.target,
  });
  tab.add(piece);
  await takeWaiting(shown, piece, run);
}

/** `isSetting` says that a slider of the open preset has moved. Otherwise any saved piece of this preset will do. */
export function openPreset(tab: Tab<"model">, choice: Choice, isSetting: boolean): void {
  awaited = choice;
  tab.enqueue(async (run) => {
    try {
      if (!isSetting || !awaited || awaited === choice) await open(tab, choice, isSetting, run);
    } finally {
      if (awaited === choice) awaited = undefined;
    }
  });
}
