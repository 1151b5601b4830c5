// The core's advice on covariates: those that it suggests, and those that seem to follow the action.
import { html, nothing, type TemplateResult } from "lit";
import type { LogColumns, LogPreview } from "#wasm";
import { button } from "../widgets.ts";
import { roleOf, withoutConstant, withRole } from "./roles.ts";
import type { LogSession } from "./session.ts";
import { withStages } from "./stages.ts";

const NAMES_SHOWN = 8;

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
  return { columns: withStages(fuller, taken), added: [...baseline, ...later.flat()] };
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
export function afterActionWarnings(
  session: LogSession,
  { afterAction, columns }: LogPreview,
): TemplateResult[] {
  return afterAction
    .filter(({ name }) =>
      ["covariate", "categorical", "observation", "binned"].includes(roleOf(name, columns)),
    )
    .map(({ name, reason }) => {
      const drop = (): void => session.changeColumns(withRole(name, "", columns));
      return html`<p class="message caution">${reason} ${button(`Don’t use ${name}`, drop, "chip")}</p>`;
    });
}

export function covariateNotes(session: LogSession, preview: LogPreview): TemplateResult {
  const suggested = suggestedCovariates(session, preview);
  const passedOver = preview.afterAction.filter(({ name }) => !roleOf(name, preview.columns));
  return html`${suggested ? html`<p class="message suggestion">${suggested}</p>` : nothing}
    ${passedOver.slice(0, NAMES_SHOWN).map(({ reason }) => html`<p class="small">Not suggested: ${reason}</p>`)}`;
}
