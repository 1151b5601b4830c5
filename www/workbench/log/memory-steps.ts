// The last two steps: how the estimate moves with the window, and with a cover of a fitted model's beliefs.
import { html, nothing, type TemplateResult } from "lit";
import { type DataTable, lineChart, quantity, responsive } from "../../charts/index.ts";
import { download } from "../../controls/download.ts";
import { exportButtons } from "./exports.ts";
import { button, field, numberInput } from "./fields.ts";
import type { Subject } from "./inputs.ts";
import type { Fit, Session } from "./session.ts";
import { type Sweep, sweepView } from "./sweep.ts";

const WINDOWS: Sweep = {
  name: "window sweep",
  axis: { label: "Window T, in observations", whole: true },
  at: ({ details: { abstraction } }) => (abstraction?.kind === "window" ? abstraction.length : null),
};

const RADII: Sweep = {
  name: "cover sweep",
  axis: { label: "Radius ε of the cover of fitted beliefs", scale: "log" },
  at: ({ details }) => details.epsilon,
};

export function windowStep(session: Session, subject: Subject): TemplateResult {
  const { windows } = session;
  return html`<p>A window treats histories as one if their last <var>T</var> observations agree. A short one is biased, and a
      long one spreads the data thin. Look for where the estimate levels off while coverage is still low: a coverage of 5
      means that the log is worth a fifth of its rows.</p>
    ${session.isThorough ? nothing : button("Run the sweep", () => session.insist())}
    ${windows.view("Sweeping the window")}
    ${windows.result ? html`<div class="result" aria-busy=${windows.status === "busy"}>${sweepView(subject, windows.result, WINDOWS)}</div>` : nothing}`;
}

const heldOutTable = ({ heldOut }: Fit): DataTable => ({
  columns: ["states", "held-out log-likelihood of a row"],
  rows: heldOut.map((likelihood, i) => [i + 1, likelihood]),
});

function fittedModel(subject: Subject, fit: Fit): TemplateResult {
  const file = (): File => new File([fit.text], fit.file.name, { type: "application/json" });
  const chart = (width: number): TemplateResult =>
    lineChart({
      width,
      height: 200,
      description: "The likelihood of held-out episodes against the number of hidden states",
      x: { label: "Hidden states", whole: true },
      y: { label: "Held-out log-likelihood of a row" },
      series: [
        {
          label: "fit",
          tone: "teal",
          mark: "line-dots",
          points: fit.heldOut.map((y, i) => ({ x: i + 1, y })),
        },
      ],
      rules: [{ x: fit.states, label: "chosen" }],
    });
  return html`<div class="beside">
    <div>
      <p class="fitted">${fit.warnings.join(" ")}</p>
      <div class="row">
        ${button("Open it in the model workbench", () => dispatchEvent(new CustomEvent("open-model", { detail: file() })))}
        ${button("Download the model", () => download(fit.file.name, file()), "quiet")}
      </div>
      ${exportButtons(
        subject,
        "fit",
        () => heldOutTable(fit),
        () => ({ call: "fitModel", request: fit.request }),
      )}
    </div>
    ${fit.heldOut.length > 1 ? responsive(chart) : nothing}
  </div>`;
}

export function fitStep(session: Session, subject: Subject): TemplateResult {
  const { fitting, radii, inputs } = session;
  const onModel = radii.result?.onModel;
  const sweep =
    radii.result &&
    html`<div class="result" aria-busy=${radii.status === "busy"}>
    <h3>A cover of the fitted beliefs</h3>
    <p>Histories count as one if their fitted beliefs lie within <var>ε</var> of one centre, so a small <var>ε</var> is like a long window.
      ${onModel ? html`On the fitted model itself, the target is worth ${quantity({ ...onModel, basis: "estimate" }, { digits: 4 })}.` : nothing}</p>
    ${sweepView(subject, radii.result, RADII)}
  </div>`;
  return html`<p>A belief sums up a history of any length, but it takes a model. This fits one to the log, with hidden states, and
      then covers its beliefs. They are fitted, not true, beliefs: the paper assumes a known model, and this step is our own.</p>
    <div class="row fit-row">
      ${field(
        "Hidden states",
        numberInput(inputs.states, (states) => session.keep({ states }), "choose for me"),
      )}
      ${button("Fit a model", () => session.fit(), fitting.result ? "" : "primary")}
    </div>
    ${fitting.view("Fitting a model")}
    ${fitting.result ? html`<div class="result" aria-busy=${fitting.status === "busy"}>${fittedModel(subject, fitting.result)}</div>` : nothing}
    ${radii.view("Sweeping the radius")} ${sweep}`;
}
