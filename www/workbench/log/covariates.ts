// The core's advice on covariates: those that it suggests, and those that seem to follow the action.
import { html, nothing, type TemplateResult } from "lit";
import type { LogColumns, LogPreview } from "#wasm";
import { button } from "../widgets.ts";
import type { Subject } from "./requests.ts";
import { roleOf, withoutConstant, withRole } from "./roles.ts";
import type { LogSession } from "./session.ts";
import { isInChange, withStages } from "./stages.ts";

const NAMES_SHOWN = 8;
const INPUT_ROLES = ["covariate", "categorical", "observation", "binned"];

/** The roles with every suggestion taken, and the columns that this adds. */
function suggestion(session: LogSession, preview: LogPreview): { columns: LogColumns; added: string[] } {
  const { columns, suggestedCovariates, suggestedStages } = preview;
  const isUnused = (name: string): boolean => !roleOf(name, columns);
  const baseline = suggestedCovariates.filter(isUnused);
  const taken = { ...withoutConstant(columns), covariates: [...(columns.covariates ?? []), ...baseline] };
  const stages = session.piece.options.columns?.stages ?? columns.stages;
  if (!stages) return { columns: taken, added: baseline };
  const later = stages.map((_, i) => suggestedStages?.[i]?.covariates?.filter(isUnused) ?? []);
  const fuller = stages.map((stage, i) => ({
    ...stage,
    covariates: [...(stage.covariates ?? []), ...later[i]],
  }));
  const placed = later.flatMap((names, i) => names.map((name) => `${name} (from stage ${i + 1})`));
  return { columns: withStages(fuller, taken), added: [...baseline, ...placed] };
}

/** A sentence and its button, unless there is nothing to suggest. */
export function suggestedCovariates(session: LogSession, preview: LogPreview): TemplateResult | undefined {
  const { columns, added } = suggestion(session, preview);
  if (added.length === 0) return undefined;
  const more = added.length > NAMES_SHOWN ? `, and ${added.length - NAMES_SHOWN} more` : "";
  return html`If they were measured before each action, these columns could be covariates:
    <strong>${added.slice(0, NAMES_SHOWN).join(", ")}</strong>${more}.
    ${button("Use them as covariates", () => session.changeColumns(columns), "chip")}`;
}

/** The columns in use that seem to have been measured after the action, each with a way to drop it. */
export function afterActionWarnings(session: LogSession, { preview, log }: Subject): TemplateResult[] {
  const { afterAction, columns } = preview;
  // The preview screens only the file's first rows. Of the whole log's warnings, only these begin with a covariate's name.
  const ofLog = log.covariates.flatMap((name) =>
    log.warnings.filter((text) => text.startsWith(`"${name}"`)).map((reason) => ({ name, reason })),
  );
  const ofPreview = afterAction.filter(
    ({ name }) => INPUT_ROLES.includes(roleOf(name, columns)) && !ofLog.some((other) => other.name === name),
  );
  return [...ofPreview, ...ofLog].slice(0, NAMES_SHOWN).map(({ name, reason }) => {
    const drop = (): void => session.changeColumns(withRole(name, "", columns));
    const canDrop = INPUT_ROLES.includes(roleOf(name, columns));
    return html`<p class="message caution">${reason} ${canDrop ? button(`Don’t use ${name}`, drop, "chip") : nothing}</p>`;
  });
}

export function covariateNotes(session: LogSession, preview: LogPreview): TemplateResult {
  const suggested = suggestedCovariates(session, preview);
  const { afterAction, columns } = preview;
  const passedOver = afterAction.filter(({ name }) => !roleOf(name, columns) && !isInChange(name, columns));
  return html`${suggested ? html`<p class="message suggestion">${suggested}</p>` : nothing}
    ${passedOver.slice(0, NAMES_SHOWN).map(({ reason }) => html`<p class="small">Not suggested: ${reason}</p>`)}`;
}
