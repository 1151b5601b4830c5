// For a wide table: which columns hold each stage's action, covariates, probability and reward.
import { html, nothing, type TemplateResult } from "lit";
import type { LogPreview } from "#wasm";
import { button } from "../widgets.ts";
import { confirmedMenu, field, withChosen } from "./fields.ts";
import type { LogSession } from "./session.ts";
import { type Change, changeOf, type Stage, stageRoleOf, withStages } from "./stages.ts";

/** A column's key in a menu begins with this, so that no column's name can be taken for another entry. */
const COLUMN = "=";
const CHANGES: Record<Change["change"], string> = {
  rise: "the rise in a measurement",
  fall: "the fall in a measurement",
  percentRise: "its percentage rise",
  percentFall: "its percentage fall",
};
const EVEN_ODDS = [2, 3, 4].map((arms) => [String(1 / arms), `always 1/${arms}`]);

type Save = (changes: Partial<Stage>) => void;

const keyed = (names: string[]): string[][] => names.map((name) => [COLUMN + name, name]);
const keyOf = (value: unknown): string => (typeof value === "string" ? COLUMN + value : String(value ?? ""));

function rewardFields(label: string, stage: Stage, names: string[], save: Save): TemplateResult {
  const change = changeOf(stage);
  const choose = (key: string): void => {
    if (key === "" || key.startsWith(COLUMN)) save({ reward: key.slice(1) || undefined });
    else save({ reward: { from: "", to: "", ...change, change: key as Change["change"] } });
  };
  const options = [["", "none"], ...Object.entries(CHANGES), ...keyed(names)];
  const end = (key: "from" | "to", title: string): unknown =>
    change &&
    field(
      title,
      confirmedMenu(
        [["", "choose…"], ...withChosen(names, change[key])],
        change[key],
        (name) => save({ reward: { ...change, [key]: name } }),
        `${label}: reward ${key}`,
      ),
    );
  return html`${field("Reward", confirmedMenu(options, change?.change ?? keyOf(stage.reward), choose, `${label}: reward`))}
    ${end("from", "From")} ${end("to", "To")}`;
}

function probabilityField(label: string, stage: Stage, names: string[], save: Save): TemplateResult {
  const choose = (key: string): void =>
    save({
      behaviorProbability: key.startsWith(COLUMN) ? key.slice(1) : Number(key) || undefined,
      treatmentProbability: undefined,
    });
  const given = stage.behaviorProbability ?? stage.treatmentProbability;
  const title =
    stage.treatmentProbability == null ? "Probability of the action taken" : "Probability of treatment";
  const options = [["", "as for the whole log"], ...EVEN_ODDS, ...keyed(names)];
  return field(title, confirmedMenu(options, keyOf(given), choose, `${label}: probability`));
}

function covariateList(label: string, { covariates }: Stage, free: string[], save: Save): TemplateResult {
  const names = covariates ?? [];
  const chip = (name: string): TemplateResult =>
    button(
      html`<span class="unseen">Remove </span>${name} <span aria-hidden="true">✕</span>`,
      () => save({ covariates: names.filter((other) => other !== name) }),
      "chip",
    );
  const add = (name: string): void => void (name && save({ covariates: [...names, name] }));
  return html`<div class="row"><span class="control-name">First known just before this action</span>
    ${names.map(chip)} ${confirmedMenu([["", "add a column…"], ...free.map((name) => [name])], "", add, `${label}: add a covariate`)}</div>`;
}

export function stageEditor(session: LogSession, { names, columns }: LogPreview): TemplateResult {
  // The piece has a reward that is half chosen, which the core's preview is not told of.
  const stages = session.piece.options.columns?.stages ?? columns.stages ?? [];
  const free = names.filter((name) => !stageRoleOf(name, { stages }));
  const save = (changed: Stage[]): void => session.changeColumns(withStages(changed, columns));
  const remove = (index: number): void => {
    const { options } = session.piece;
    const changed = { ...options, columns: withStages(stages.toSpliced(index, 1), columns) };
    session.tab.changeWithUndo(`Removed stage ${index + 1}.`, { options: changed }, () => ({ options }));
  };

  const stageView = (stage: Stage, index: number): TemplateResult => {
    const label = `Stage ${index + 1}`;
    const change: Save = (changes) => save(stages.with(index, { ...stage, ...changes }));
    const actions = [stage.action, ...free].map((name) => [name]);
    return html`<li>
      <div class="row"><strong>${label}</strong>
        ${button(html`Remove<span class="unseen"> stage ${index + 1}</span>`, () => remove(index), "quiet")}</div>
      <div class="controls">
        ${field(
          "Action",
          confirmedMenu(actions, stage.action, (action) => change({ action }), `${label}: action`),
        )}
        ${probabilityField(label, stage, names, change)} ${rewardFields(label, stage, names, change)}
      </div>
      ${covariateList(label, stage, free, change)}
    </li>`;
  };
  const add = (action: string): void => void (action && save([...stages, { action }]));
  const adder = html`<label class="check">Add a stage whose action is
    ${confirmedMenu([["", "choose…"], ...free.map((name) => [name])], "", add)}</label>`;
  return html`<details class="stages" ?open=${stages.length > 0}>
    <summary>A wide table, with a row for each person and columns for each stage</summary>
    ${stages.length > 0 ? html`<ol>${stages.map(stageView)}</ol>` : nothing}
    <div class="row">${adder}
      <span class="small">Columns with the role “covariate” are taken as known before the first stage.</span></div>
  </details>`;
}
