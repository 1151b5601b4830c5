// Several targets side by side: their values, the differences between them, and those that may be the best.
import { html, nothing, type TemplateResult } from "lit";
import type { Comparison } from "#wasm";
import { type Bar, barChart, formatQuantity, quantity, responsive } from "../../charts/index.ts";
import { button, messages } from "../widgets.ts";
import type { ComparedAnswer } from "./answers.ts";
import { badge, nextSteps, trust } from "./card-parts.ts";
import { confoundingView } from "./confounding.ts";
import { comparisonOffers } from "./exports.ts";
import { digitsFor, range } from "./intervals.ts";
import type { Subject } from "./requests.ts";
import type { LogSession } from "./session.ts";

/** With more pairs than this, the card leaves the differences to their fold. */
const CONTRASTS_ON_THE_CARD = 6;

function valuesChart({ targets, best, behaviorValue }: Comparison, width: number): TemplateResult {
  const bars = targets.map(({ name, value, interval, verdict }): Bar => {
    const isTrusted = verdict.level !== "unsupported";
    return {
      label: `${best.includes(name) ? "▸ " : ""}${name}`,
      value: isTrusted ? value : null,
      low: interval?.[0],
      high: interval?.[1],
      tone: isTrusted && best.includes(name) ? "target" : "muted",
      text: isTrusted ? formatQuantity(value, digitsFor(interval)) : "unsupported",
    };
  });
  return barChart({
    width,
    mark: "dots",
    title: "What each is worth",
    description: "Each target’s value with its 95% interval, beside the logging policy’s",
    axis: { label: "Value, with its 95% interval" },
    bars,
    rules: [{ value: behaviorValue, label: "logging policy", tone: "muted" }],
  });
}

const contrastsChart = ({ contrasts }: Comparison, width: number): TemplateResult =>
  barChart({
    width,
    mark: "dots",
    title: "The difference within each pair",
    description: "The difference between each pair of targets, with simultaneous 95% intervals",
    axis: { label: "95% intervals that hold all at once" },
    // A difference with no interval can be far off, and is left to the table.
    bars: contrasts.map(({ first, second, value, interval }) => ({
      label: `${first} − ${second}`,
      value: interval && value,
      low: interval?.[0],
      high: interval?.[1],
      tone: interval ? "ink" : "muted",
      text: interval ? undefined : "no interval",
    })),
    rules: [{ value: 0, label: "equal", tone: "muted" }],
  });

export function comparisonView(
  session: LogSession,
  subject: Subject,
  answer: ComparedAnswer,
): TemplateResult {
  const { comparison } = answer;
  const { conclusion, contrasts, confounding, label, why, advice, warnings } = comparison;
  const estimator = comparison.targets.some(({ interval }) => interval)
    ? html`The estimator is <strong>${label}</strong>. ${why}`
    : nothing;
  const more = button("See the checks", () => session.reveal("each"), "quiet");
  return html`<p class="conclusion">${conclusion}</p>
    <div class="card-row">
      <div>${responsive((width) => valuesChart(comparison, width))}
        <p class="small">▸ marks each target that no other is shown to beat. Intervals that overlap here can still differ as a pair, since the same episodes judge both.</p></div>
      ${contrasts.length <= CONTRASTS_ON_THE_CARD ? responsive((width) => contrastsChart(comparison, width)) : nothing}
    </div>
    ${confounding ? confoundingView(confounding, true) : nothing}
    ${messages(warnings)}
    <div class="card-row ruled">${trust(comparison, estimator, more)} ${nextSteps(session, subject, advice)}</div>
    ${session.downloads.row("the comparison", comparisonOffers(session, answer))}`;
}

export function contrastsStep({ comparison }: ComparedAnswer): TemplateResult {
  const { contrasts } = comparison;
  const row = ({ first, second, value, interval }: (typeof contrasts)[number]): TemplateResult =>
    html`<tr><th scope="row">${first}</th><td>${second}</td><td class="numeric">${quantity(value)}</td>
      <td class="numeric">${interval ? range(interval) : "withheld"}</td></tr>`;
  return html`<p>The intervals are widened so that, 95 times in 100, all of them hold at once. One that leaves out 0 shows which of its pair is better.</p>
    ${contrasts.length > CONTRASTS_ON_THE_CARD ? responsive((width) => contrastsChart(comparison, width)) : nothing}
    <div class="scroller" tabindex="0" role="group" aria-label="The differences"><table class="data contrasts">
      <thead><tr><th scope="col">Target</th><th scope="col">Minus</th><th scope="col" class="numeric">Difference</th>
        <th scope="col" class="numeric">Simultaneous 95% interval</th></tr></thead>
      <tbody>${contrasts.map(row)}</tbody>
    </table></div>`;
}

export function eachTargetStep(session: LogSession, { comparison, truths }: ComparedAnswer): TemplateResult {
  const view = ({ name, value, interval, verdict }: Comparison["targets"][number]): TemplateResult => {
    const truth = truths.get(name);
    const alone = (): void => {
      session.change({ target: name, isComparing: false });
      session.tab.scrollIntoView();
    };
    return html`<details class="standing">
      <summary>${badge(verdict.level)}<span><strong>${name}</strong> ${value ? quantity(value, { digits: digitsFor(interval) }) : nothing}
        <span class="muted">${verdict.level}, ${interval ? range(interval) : "interval withheld"}${truth ? html`; true value ${quantity(truth, { digits: 4, basis: true })}` : nothing}</span></span></summary>
      <ul>${verdict.reasons.map((reason) => html`<li>${reason}</li>`)}</ul>
      <p>${button(html`See all the evidence<span class="unseen"> on ${name}</span>`, alone, "chip")}</p>
    </details>`;
  };
  return html`<div class="standings">${comparison.targets.map(view)}</div>
    <h3>What all of them assume</h3>
    <ul>${comparison.assumptions.map((text) => html`<li>${text}</li>`)}</ul>`;
}
