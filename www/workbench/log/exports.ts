// A result as CSV, and as a study that repeats it.
import type { TemplateResult } from "lit";
import type { Estimate } from "#wasm";
import type { DataTable } from "../../charts/index.ts";
import type { Study } from "../../controls/study.ts";
import { csvOffer, studyOffer } from "../downloads.ts";
import { optionsOf } from "./requests.ts";
import type { Answer, LogSession } from "./session.ts";

/** In the workbench, beliefs can only come from a fitted model. */
export const nameOf = ({ label, details }: Estimate): string =>
  details.epsilon == null ? label : `${label}, fitted beliefs`;

/** What the step "What is the policy worth?" shows. */
export function estimatesTable({ evaluation, truth }: Answer): DataTable {
  const { estimates, headline, behaviorValue } = evaluation;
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
  const difference = headline?.difference;
  if (difference && difference.direction !== "same")
    rows.push(["Headline less behaviour policy", difference.value, ...(difference.interval ?? [])]);
  if (truth) rows.push(["True value", truth]);
  return { columns, rows };
}

/** `what` is like "window sweep". */
export function resultDownloads(
  { downloads, piece }: LogSession,
  what: string,
  table: () => DataTable,
  call: () => Omit<Study, "log">,
  studyNotes: string[] = [],
): TemplateResult {
  const suffix = `-${what.replaceAll(" ", "-")}`;
  const log = { path: piece.source.name, ...optionsOf(piece) };
  return downloads.row(`the ${what}`, [
    csvOffer(suffix, table),
    studyOffer(suffix, async () => ({ ...call(), log }), studyNotes),
  ]);
}

export function answerDownloads(
  session: LogSession,
  what: string,
  answer: Answer,
  table: () => DataTable,
  studyNotes?: string[],
): TemplateResult {
  const call = () => ({
    call: "evaluate",
    model: answer.fit && JSON.parse(answer.fit.text),
    request: answer.request,
  });
  return resultDownloads(session, what, table, call, studyNotes);
}
