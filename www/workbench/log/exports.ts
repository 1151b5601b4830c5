// A result as CSV, and as a study that repeats it.
import type { TemplateResult } from "lit";
import type { DataTable } from "../../charts/index.ts";
import type { Study } from "../../controls/study.ts";
import { csvOffer, studyOffer } from "../downloads.ts";
import type { Answer, Session } from "./session.ts";

function estimatesTable({ evaluation, truth }: Answer): DataTable {
  const { estimates, headline, behaviorValue } = evaluation;
  const columns = [
    "estimator",
    "value",
    "low",
    "high",
    "noise low",
    "noise high",
    "coverage",
    "standing",
    "headline",
    "reasons",
  ];
  const rows: DataTable["rows"] = estimates.map(({ label, value, interval, noise, details, verdict }, i) => [
    ...[label, value, interval?.[0], interval?.[1], noise?.[0], noise?.[1], details.coverage],
    ...[verdict.level, i === headline?.index, verdict.reasons.join(" ")],
  ]);
  rows.push(["Behaviour policy", behaviorValue]);
  const difference = headline?.difference;
  if (difference)
    rows.push(["Headline less behaviour policy", difference.value, ...(difference.interval ?? [])]);
  if (truth) rows.push(["True value", truth]);
  return { columns, rows };
}

/** `what` is like "window sweep". */
export function resultDownloads(
  { downloads, source, inputs }: Session,
  what: string,
  table: () => DataTable,
  call: () => Omit<Study, "log">,
): TemplateResult {
  const suffix = `-${what.replaceAll(" ", "-")}`;
  const log = source && { path: source.name, ...inputs.options };
  return downloads.row(`the ${what}`, [
    csvOffer(suffix, table),
    studyOffer(suffix, async () => ({ ...call(), log })),
  ]);
}

export const answerDownloads = (
  session: Session,
  what: string,
  answer: Answer,
  table = () => estimatesTable(answer),
): TemplateResult =>
  resultDownloads(session, what, table, () => ({
    call: "evaluate",
    model: answer.fit && JSON.parse(answer.fit.text),
    request: answer.request,
  }));
