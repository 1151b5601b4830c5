// How the estimate moves with the window, and with a cover of a fitted model's beliefs.

import { html, nothing, type TemplateResult } from "lit";
import { type DataTable, quantity, responsive } from "../../charts/index.ts";
import { taskResult, taskStatus } from "../task-view.ts";
import { button } from "../widgets.ts";
import type { Answer, Fit } from "./answers.ts";
import { resultDownloads } from "./exports.ts";
import { field, numberInput } from "./fields.ts";
import { openFittedModel } from "./fitted-model.ts";
import { heldOutChart } from "./hidden-states.ts";
import type { LogSession } from "./session.ts";
import { type Sweep, sweepView } from "./sweep.ts";

const WINDOWS: Sweep = {
  name: "window sweep",
  column: "window",
  axis: { label: "Window T, in observations", whole: true },
  at: ({ details: { abstraction } }) => (abstraction?.kind === "window" ? abstraction.length : null),
};

const RADII: Sweep = {
  name: "cover sweep",
  column: "radius",
  axis: { label: "Radius ε of the cover of fitted beliefs", scale: "log" },
  at: ({ details }) => details.epsilon,
};

export function windowStep(session: LogSession): TemplateResult {
  const { windows } = session;
  return html`<p>A window pools histories if their last <var>T</var> observations agree. A short one is biased, and a
      long one spreads the data thin. Look for where the estimate levels off while coverage is still low: a coverage of 5
      means that the log is worth a fifth of its rows.</p>
    ${windows.status === "ready" && !windows.result ? button("Run the sweep", () => session.runEveryEstimator()) : nothing}
    ${taskStatus(windows, "Sweeping the window")}
    ${taskResult(windows, (answer) => answer && sweepView(session, answer, WINDOWS))}`;
}

const heldOutTable = ({ heldOut }: Fit): DataTable => ({
  columns: ["states", "held-out log-likelihood of a row"],
  rows: heldOut.map((likelihood, i) => [i + 1, likelihood]),
});

function fittedModel(session: LogSession, fit: Fit): TemplateResult {
  const make = async () => ({ blob: fit.file.blob, warnings: [] });
  return html`<div class="beside">
    <div>
      <p class="fitted">${fit.warnings.join(" ")}</p>
      <div class="row">
        ${button("Open it in the model workbench", () => openFittedModel(session, fit))}
      </div>
      ${session.downloads.row("the model", [{ label: "JSON", suffix: "-model.json", make }])}
      ${resultDownloads(
        session,
        "fit",
        () => heldOutTable(fit),
        () => ({ call: "fitModel", request: fit.request }),
      )}
    </div>
    ${fit.heldOut.length > 1 ? responsive((width) => heldOutChart(fit.heldOut, fit.states, width)) : nothing}
  </div>`;
}

function coverSweep(session: LogSession, answer: Answer): TemplateResult {
  const { onModel } = answer;
  return html`<h3>A cover of the fitted beliefs</h3>
    <p>Histories are pooled if their fitted beliefs lie within <var>ε</var> of one centre, so a small <var>ε</var> is like a long window.
      ${onModel ? html`On the fitted model itself, the target is worth ${quantity(onModel, { digits: 4 })}.` : nothing}</p>
    ${sweepView(session, answer, RADII)}`;
}

export function fitStep(session: LogSession): TemplateResult {
  const { fitting, radii, piece } = session;
  return html`<p>This fits a whole POMDP to the log’s observations, which you can download or open in the model tab, and covers its beliefs.
      They are fitted, not true, beliefs: the paper assumes a known model, and this goes beyond it.</p>
    <div class="row fit-row">
      ${field(
        "States of the POMDP",
        numberInput(piece.states, (states) => session.change({ states }), "choose for me"),
      )}
      ${button("Fit a model", () => session.fit())}
    </div>
    ${taskStatus(fitting, "Fitting a model")}
    ${taskResult(fitting, (fit) => fittedModel(session, fit))}
    ${taskStatus(radii, "Sweeping the radius")} ${taskResult(radii, (answer) => coverSweep(session, answer))}`;
}
