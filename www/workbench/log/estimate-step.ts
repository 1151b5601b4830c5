// The fourth step: the headline, its difference from the logger, and every estimator beside it.
import { html, nothing, type TemplateResult } from "lit";
import type { Difference, Estimate } from "#wasm";
import {
  type Bar,
  barChart,
  formatNumber,
  formatQuantity,
  quantity,
  responsive,
  toNumber,
} from "../../charts/index.ts";
import { button } from "../widgets.ts";
import { answerDownloads, estimatesTable, nameOf } from "./exports.ts";
import type { Answer, LogSession } from "./session.ts";
import { badge } from "./verdict-step.ts";

/** Enough digits to tell the ends apart. */
const digitsFor = ([low, high]: number[]): number =>
  Math.min(
    9,
    Math.max(3, 2 + Math.floor(Math.log10(Math.max(Math.abs(low), Math.abs(high)) / (high - low))) || 3),
  );

const range = (interval: number[]): string =>
  interval.map((end) => formatNumber(end, digitsFor(interval))).join(" to ");

function conclusion({ direction, interval }: Difference, { verdict, assumption }: Estimate): string {
  if (direction === "same") return "The target is the logger’s own policy.";
  if (direction === "unclear")
    return interval
      ? "The log can’t tell the target from the logger."
      : "With no interval, don’t decide on this alone.";
  const start = verdict.level === "supported" ? "The" : "On weak evidence, the";
  return `${assumption ? "If the assumption holds, the" : start} target is ${direction} than the logger.`;
}

function headlineCard({ evaluation, truth }: Answer): TemplateResult {
  const { headline, estimates, behaviorValue } = evaluation;
  const known = truth
    ? html`<p class="small">This log is simulated, and the target’s true value is ${quantity(truth, { digits: 4, basis: true })}.</p>`
    : nothing;
  if (!headline) {
    return html`<p class="message">No estimate can be trusted, so none is put forward. The logger’s own value is ${quantity(behaviorValue)}.</p>${known}`;
  }
  const [estimate, { difference }] = [estimates[headline.index], headline];
  const digits = estimate.interval ? digitsFor(estimate.interval) : 3;
  const within = (interval: number[] | null | undefined): string =>
    interval ? `95% interval ${range(interval)}` : "interval withheld";
  const figure = (name: string, value: unknown, note: string): TemplateResult =>
    html`<div><dt>${name}</dt><dd><span class="big">${value}</span><span class="small">${note}</span></dd></div>`;
  // The reason for the choice already states the assumption.
  const { verdict, assumption } = estimate;
  const isStated = (reason: string): boolean =>
    Boolean(assumption && reason.includes(assumption) && headline.why.includes(assumption));
  const cautions = verdict.level === "supported" ? [] : verdict.reasons.filter((reason) => !isStated(reason));
  return html`<dl class="headline">
      ${figure("The target", quantity(estimate.value, { digits }), within(estimate.interval))}
      ${figure("The logger", quantity(behaviorValue, { digits }), "its mean return")}
      ${difference && difference.direction !== "same" ? figure("Paired difference", quantity(difference.value), within(difference.interval)) : nothing}
    </dl>
    ${difference ? html`<p class="conclusion">${conclusion(difference, estimate)}</p>` : nothing}
    <p>The estimator is <strong>${nameOf(estimate)}</strong>. ${headline.why}</p>
    ${cautions.length > 0 ? html`<p class="message">${cautions.join(" ")}</p>` : nothing}
    ${known}`;
}

function estimatesChart({ evaluation, truth }: Answer, width: number): TemplateResult {
  const { behaviorValue, headline } = evaluation;
  const estimates = evaluation.estimates.filter(({ value }) => value);
  // An unsupported estimate can be off by hundreds of powers of ten, and must not squeeze the others.
  const anchors = estimates
    .filter(({ verdict }) => verdict.level !== "unsupported")
    .flatMap(({ value, interval }) => [toNumber(value), ...(interval ?? [])]);
  const [low, high] = [Math.min, Math.max].map((end) => end(toNumber(behaviorValue), ...anchors));
  const slack = anchors.length > 0 ? 2 * (high - low) : 10 * Math.abs(high) + 1;
  const bars = estimates.map((estimate): Bar => {
    const { value, interval, verdict, assumption } = estimate;
    const isOnScale = toNumber(value) >= low - slack && toNumber(value) <= high + slack;
    const isHeadline = headline && estimate === evaluation.estimates[headline.index];
    return {
      label: `${isHeadline ? "▸ " : ""}${nameOf(estimate)}${isOnScale ? "" : " (off the scale)"}`,
      value: isOnScale ? value : null,
      low: interval?.[0],
      high: interval?.[1],
      tone: verdict.level === "unsupported" ? "muted" : assumption ? "abstract" : "history",
      text: formatQuantity(value),
    };
  });
  return barChart({
    width,
    mark: "dots",
    description: "Each estimator’s estimate with its 95% interval, beside the logger’s value",
    axis: { label: "Value of the target" },
    bars,
    rules: [
      { value: behaviorValue, label: "logger", tone: "muted" },
      ...(truth ? [{ value: truth, label: "truth" }] : []),
    ],
  });
}

function reliability(estimate: Estimate): TemplateResult {
  const { value, interval, verdict, unavailable } = estimate;
  const state = unavailable
    ? "can’t run"
    : `${verdict.level}, ${interval ? range(interval) : "interval withheld"}`;
  return html`<details class="standing">
    <summary>${unavailable ? html`<span class="badge" aria-hidden="true">–</span>` : badge(verdict.level)}
      <span><strong>${nameOf(estimate)}</strong> ${value ? quantity(value) : nothing} <span class="muted">${state}</span></span></summary>
    <ul>${verdict.reasons.map((reason) => html`<li>${reason}</li>`)}</ul>
  </details>`;
}

export function estimateStep(session: LogSession, answer: Answer): TemplateResult {
  const { estimates, assumptions } = answer.evaluation;
  const chart = html`${responsive((width) => estimatesChart(answer, width))}
    <p class="small"><span class="history">Orange</span> estimators weigh whole histories. <span class="abstract">Blue</span> ones
      assume that a window or a cover is enough, and their intervals hold only if it is. Grey ones are unsupported.
      A dot with no line has had its interval withheld.</p>`;
  return html`${headlineCard(answer)}
    <h3>Every estimator</h3>
    ${estimates.some(({ value }) => value) ? chart : nothing}
    ${!answer.isQuick ? nothing : html`<p class="message">This log is large, so only the quick estimators have run. ${button("Run the others", () => session.runEveryEstimator())}</p>`}
    <h3>How far to trust each, and why</h3>
    <div class="standings">${estimates.map(reliability)}</div>
    <h3>What all of them assume</h3>
    <ul>${assumptions.map((text) => html`<li>${text}</li>`)}</ul>
    ${answerDownloads(session, "estimates", answer, () => estimatesTable(answer))}`;
}
