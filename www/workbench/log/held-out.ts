// A seeded split of the log, so that a policy that is learned on one part is judged on the other.
import { html, type TemplateResult } from "lit";
import { formatPercent } from "../../charts/index.ts";
import { control } from "../../controls/control.ts";
import { seed } from "../../controls/settings.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import { checkBox } from "../widgets.ts";
import { field, menu } from "./fields.ts";
import { optionsOf } from "./requests.ts";
import type { LogSession } from "./session.ts";

const SHARES = [0.2, 0.3, 0.5, 0.7].map((share) => [String(share), formatPercent(share)]);

export function heldOutStep(session: LogSession): TemplateResult {
  const { piece } = session;
  const { split, isHeldOut } = piece;
  const make = (run: RunOptions) =>
    pool.run("trainingPart", { blob: piece.source.blob, options: optionsOf(piece), split }, run);
  const setShare = (share: string): void => session.change({ split: { ...split, share: Number(share) } });
  return html`<p>A policy that was learned or tuned on this log has fitted its noise, and looks better here than it is. It must be
      judged on other episodes. Learn it on the training part, and judge it on the rest. Episodes of one cluster stay together.</p>
    <div class="controls">
      ${field("Share held out", menu(SHARES, String(split.share), setShare))}
      ${control("splitSeed", { ...seed(), label: "Seed of the split" }, split.seed, (seed) => session.change({ split: { ...split, seed } }))}
    </div>
    ${session.downloads.row("the training part", [{ label: "CSV", suffix: "-training.csv", isInput: true, make }])}
    <p>${checkBox("Judge on the held-out part only", isHeldOut, (isHeldOut) => session.change({ isHeldOut }))}</p>
    <p class="small">The parts stay the same while the share, the seed, and the log’s episodes and clusters do.</p>`;
}
