// The Solve button, and the bounds on the optimal value.
import { html, nothing, type TemplateResult } from "lit";
import { formatNumber, lineChart, responsive } from "../../charts/index.ts";
import { control } from "../../controls/control.ts";
import { choice } from "../../controls/settings.ts";
import type { Bounds } from "../../engine/operations/model.ts";
import { csvOffer } from "../downloads.ts";
import { taskStatus } from "../task-view.ts";
import { button } from "../widgets.ts";
import type { ModelSession, Subject } from "./session.ts";
import { solutionFor, solve, solverOf } from "./solver.ts";
import { modelStudy } from "./study.ts";
import { asTarget } from "./work.ts";

const DIGITS = 6;

const effort = choice({
  label: "Work allowed",
  value: "quick",
  options: { quick: "About a second", longer: "About ten seconds", longest: "About a minute" },
});

/** Rounds outwards, so that a bound is still one as printed. Digits far below the rewards' size are rounding noise. */
function printed(bound: number, outwards: (scaled: number) => number, { summary }: Subject): string {
  const size = Math.max(Math.abs(bound), 1e-4 * Math.max(...summary.rewards.map(Math.abs)));
  const unit = 10 ** (Math.floor(Math.log10(size || 1)) + 1 - DIGITS);
  return formatNumber(
    Math.abs(bound) < 1e-3 * unit ? 0 : outwards(Number((bound / unit).toPrecision(12))) * unit,
    DIGITS,
  );
}

const chart = (stages: Bounds[]) => (width: number) =>
  lineChart({
    width,
    height: 190,
    description: "The upper and lower bounds on the optimal value, against the work done",
    x: { label: "Work", scale: "log" },
    y: { label: "Bounds on the optimal value" },
    series: (["upper", "lower"] as const).map((bound) => ({
      label: `${bound} bound`,
      tone: bound === "upper" ? "purple" : "teal",
      mark: "line-dots",
      basis: bound === "upper" ? "atMost" : "atLeast",
      points: stages.map((stage) => ({ x: stage.work, y: stage[bound] })),
    })),
  });

function bounds(session: ModelSession, subject: Subject, stages: Bounds[]): TemplateResult {
  const { lower, upper, converged, beliefs, work } = stages[stages.length - 1];
  const { discount, planningDiscount } = subject.summary;
  const table = () => ({
    columns: ["work", "lower bound", "upper bound", "beliefs", "discount"],
    rows: stages.map((stage) => [stage.work, stage.lower, stage.upper, stage.beliefs, planningDiscount]),
  });
  const study = () => ({ call: "solve", request: { budget: work, discount: planningDiscount } });
  const replaced = `, with a discount of ${planningDiscount} in place of the model’s 1,`;
  return html`<div class="beside solution">
    <div>
      <p role="status">The optimal value over unlimited steps${discount < 1 ? "" : replaced} is at least
        <b class="teal">${printed(lower, Math.floor, subject)}</b> and at most <b class="purple">${printed(upper, Math.ceil, subject)}</b>.
        After backups at ${formatNumber(beliefs)} beliefs, ${converged ? "the bounds have met" : "more work may still narrow this"}.</p>
      ${session.downloads.row("the bounds", [csvOffer("-bounds", table), modelStudy(subject, "-bounds", study)])}
    </div>
    ${stages.length > 1 && !converged ? responsive(chart(stages)) : nothing}
  </div>`;
}

const startSolving = (session: ModelSession, goal?: number): void =>
  solverOf(session.piece, session.tab).run((run) => solve(session.piece.id, session.loaded, run, goal));

export const solveControls = (session: ModelSession): TemplateResult =>
  html`${button("Solve", () => startSolving(session), "primary")}
    ${control("effort", effort, session.piece.effort, (chosen) => session.change({ effort: chosen }))}`;

export function solution(session: ModelSession, subject: Subject): TemplateResult {
  const { piece } = session;
  const task = solverOf(piece, session.tab);
  const { name, solved: { stages = [], goal } = {} } = solutionFor(piece, subject);
  const isInterrupted = goal && task.status === "idle";
  const hadNoWork = task.status === "ready" && !task.result && stages.at(-1)?.converged === false;
  const hasEnded = task.status === "ready" || task.status === "stopped";
  const adopt = button(
    `Make ${name} the target`,
    () => session.change({ target: asTarget(piece, name) }),
    "chip",
  );
  return html`${taskStatus(task, "Solving")}
    ${isInterrupted ? html`<p class="message">This run of the solver has not finished. Its best policy so far is kept. ${button("Continue solving", () => startSolving(session, goal), "chip")}</p>` : nothing}
    ${hasEnded && stages.length > 0 && piece.target.policy !== name ? html`<p class="message">The target is ${piece.target.policy}. Solve replaces a policy of yours only with a new one that it finds to be worth more. ${adopt}</p>` : nothing}
    ${hadNoWork ? html`<p class="message">The policy that you have has had at least this much work, so it is kept. Allow more work to improve it.</p>` : nothing}
    ${stages.length > 0 ? bounds(session, subject, stages) : nothing}`;
}
