// Every estimator on one axis, and how far to trust each.
import { html, nothing, type TemplateResult } from "lit";
import type { Estimate } from "#wasm";
import { type Bar, barChart, formatQuantity, quantity, responsive, toNumber } from "../../charts/index.ts";
import type { Answer } from "./answers.ts";
import { badge } from "./card-parts.ts";
import { nameOf } from "./exports.ts";
import { range } from "./intervals.ts";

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
    description: "Each estimator’s estimate with its 95% interval, beside the logging policy’s value",
    axis: { label: "Value of the target" },
    bars,
    rules: [
      { value: behaviorValue, label: "logging policy", tone: "muted" },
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

export function estimateStep(answer: Answer): TemplateResult {
  const { estimates } = answer.evaluation;
  const chart = html`${responsive((width) => estimatesChart(answer, width))}
    <p class="small"><span class="history">Orange</span> estimators reweight whole episodes. <span class="abstract">Blue</span> ones
      assume that part of the history, or a summary of it, is enough. Grey ones are unsupported, and have no interval.</p>`;
  return html`${estimates.some(({ value }) => value) ? chart : nothing}
    <h3>How far to trust each, and why</h3>
    <div class="standings">${estimates.map(reliability)}</div>`;
}
