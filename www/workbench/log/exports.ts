// A result as CSV, and as a study that repeats it.
import { html, type TemplateResult } from "lit";
import { type DataTable, toCsv } from "../../charts/index.ts";
import { download } from "../../controls/download.ts";
import { type Study, studyFile } from "../../controls/study.ts";
import { button } from "./fields.ts";
import type { Subject } from "./inputs.ts";
import type { Answer } from "./session.ts";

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

export const studyOf = ({ request, fit }: Answer): Omit<Study, "log"> => ({
  call: "evaluate",
  model: fit && JSON.parse(fit.text),
  request,
});

/** Both are made when their button is pressed. */
export function exportButtons(
  { source, inputs }: Subject,
  what: string,
  table: () => DataTable,
  study: () => Omit<Study, "log">,
): TemplateResult {
  const stem = `${source.name.replace(/\.\w+$/, "")}-${what.replaceAll(" ", "-")}`;
  const label = (format: string): TemplateResult =>
    html`${format}<span class="unseen"> of the ${what}</span>`;
  // The mark tells a spreadsheet that the text is UTF-8.
  const csv = () => download(`${stem}.csv`, new Blob(["\uFEFF", toCsv(table())], { type: "text/csv" }));
  const json = () =>
    download(`${stem}.study.json`, studyFile({ ...study(), log: { path: source.name, ...inputs.options } }));
  return html`<div class="row exports">
    ${button(label("Download CSV"), csv, "quiet")} ${button(label("Download study"), json, "quiet")}
  </div>`;
}
