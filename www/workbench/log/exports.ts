// A result as a report, as CSV, and as a study that repeats it.
import type { TemplateResult } from "lit";
import type { Difference, Estimate, SplitChoice } from "#wasm";
import type { Cell, DataTable } from "../../charts/index.ts";
import type { Study } from "../../controls/study.ts";
import { csvOffer, type Offer, studyOffer } from "../downloads.ts";
import type { Answer, ComparedAnswer } from "./answers.ts";
import { optionsOf } from "./requests.ts";
import type { LogSession } from "./session.ts";
import { type LogWork, TARGET } from "./work.ts";

/** In the workbench, beliefs can only come from a fitted model. */
export const nameOf = ({ label, details }: Estimate): string =>
  details.epsilon == null ? label : `${label}, fitted beliefs`;

/** What the card shows, and every estimator. */
function estimatesTable({ evaluation, truth }: Answer): DataTable {
  const { estimates, headline, behaviorValue, ladder, perStep, immediateEffect } = evaluation;
  const columns = [
    "estimator",
    "value",
    "low",
    "high",
    "noise low",
    "noise high",
    "coverage",
    "verdict",
    "headline",
    "reasons",
  ];
  const rows: DataTable["rows"] = estimates.map((estimate, i) => {
    const { value, interval, noise, details, verdict, unavailable } = estimate;
    return [
      ...[nameOf(estimate), value, interval?.[0], interval?.[1], noise?.[0], noise?.[1], details.coverage],
      ...[unavailable ? "can’t run" : verdict.level, i === headline?.index, verdict.reasons.join(" ")],
    ];
  });
  rows.push(["Behaviour policy", behaviorValue]);
  const add = (name: string, { value, interval }: { value: Cell; interval?: number[] | null }): void =>
    void rows.push([name, value, ...(interval ?? [])]);
  const addDifference = (name: string, difference?: Difference | null): void => {
    if (difference && difference.direction !== "same") add(name, difference);
  };
  addDifference("Headline less behaviour policy", evaluation.difference);
  for (const { name, value, interval, coverage } of ladder)
    rows.push([`Ladder, ${name}`, value, null, null, interval?.[0], interval?.[1], coverage]);
  if (perStep) {
    add("Headline, for each step", perStep);
    add("Behaviour policy, for each step", { value: perStep.behaviorValue });
    addDifference("Headline less behaviour policy, for each step", perStep.difference);
  }
  if (immediateEffect)
    add(`Immediate effect of ${immediateEffect.action} against ${immediateEffect.versus}`, immediateEffect);
  if (truth) rows.push(["True value", truth]);
  return { columns, rows };
}

function comparisonTable({ comparison, truths }: ComparedAnswer): DataTable {
  const { targets, contrasts, best, label, behaviorValue } = comparison;
  return {
    columns: ["target", "less", "value", "low", "high", "estimator", "verdict", "may be best", "true value"],
    rows: [
      ...targets.map(({ name, value, interval, verdict }) => [
        ...[name, null, value, interval?.[0], interval?.[1], label],
        ...[verdict.level, best.includes(name), truths.get(name)],
      ]),
      ...contrasts.map(({ first, second, value, interval }) => [
        first,
        second,
        value,
        interval?.[0],
        interval?.[1],
        label,
      ]),
      ["Behaviour policy", null, behaviorValue],
    ],
  };
}

type Call = Omit<Study, "log">;

const splitOf = ({ isHeldOut, split }: LogWork): SplitChoice | undefined =>
  isHeldOut ? { ...split, part: "heldOut" } : undefined;

function studyOf({ piece }: LogSession, call: Call): Study {
  const log = { path: piece.source.name, ...optionsOf(piece), split: splitOf(piece) };
  return { ...call, log };
}

const callOf = (call: string, { request, fit }: Answer | ComparedAnswer): Call => ({
  call,
  model: fit && JSON.parse(fit.text),
  request,
});

/** `what` is like "window sweep". */
function resultOffers(
  session: LogSession,
  what: string,
  table: () => DataTable,
  call: () => Call,
  studyNotes?: string[],
): Offer[] {
  const suffix = `-${what.replaceAll(" ", "-")}`;
  return [csvOffer(suffix, table), studyOffer(suffix, async () => studyOf(session, call()), studyNotes)];
}

/** The core writes up the very result that is on view. */
const reportOffer = (session: LogSession, answer: Answer | ComparedAnswer): Offer => ({
  label: "Report",
  suffix: "-report.html",
  isChief: true,
  make: (run) => {
    const { piece } = session;
    const isOne = "evaluation" in answer;
    const request = {
      request: { ...answer.request, model: answer.fit?.file },
      result: isOne ? answer.evaluation : answer.comparison,
      file: piece.source.name,
      options: optionsOf(piece),
      split: splitOf(piece),
      title: isOne && piece.target !== TARGET ? `What is “${piece.target}” worth?` : undefined,
    };
    return session.run("reportLog", request, run);
  },
});

export const answerOffers = (session: LogSession, answer: Answer): Offer[] => [
  reportOffer(session, answer),
  ...resultOffers(
    session,
    "estimates",
    () => estimatesTable(answer),
    () => callOf("evaluate", answer),
  ),
];

export const comparisonOffers = (session: LogSession, answer: ComparedAnswer): Offer[] => [
  reportOffer(session, answer),
  ...resultOffers(
    session,
    "comparison",
    () => comparisonTable(answer),
    () => callOf("compare", answer),
  ),
];

export const resultDownloads = (
  session: LogSession,
  what: string,
  table: () => DataTable,
  call: () => Call,
  studyNotes?: string[],
): TemplateResult =>
  session.downloads.row(`the ${what}`, resultOffers(session, what, table, call, studyNotes));

export const answerDownloads = (
  session: LogSession,
  what: string,
  answer: Answer,
  table: () => DataTable,
  studyNotes?: string[],
): TemplateResult => resultDownloads(session, what, table, () => callOf("evaluate", answer), studyNotes);
