// The policies to evaluate, and the steps that its value sums.
import { html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { control } from "../../controls/control.ts";
import { seed } from "../../controls/settings.ts";
import type { Offer } from "../downloads.ts";
import { button } from "../widgets.ts";
import { field, menu, numberInput, withChosen } from "./fields.ts";
import { actionsOf, columnOf, columnsOf, ESTIMATORS, formOf, policyOf, type Subject } from "./requests.ts";
import { ruleEditor } from "./rule-editor.ts";
import type { LogSession } from "./session.ts";
import { tableEditor } from "./table-editor.ts";
import { targetList } from "./target-list.ts";
import { type Form, isCompared } from "./work.ts";

const FORMS: Record<Form, [label: string, help: string]> = {
  rules: ["Rules on columns", "In each row, the first rule that holds gives the action."],
  table: ["A table", "The probability of each action after each observation, or after a longer window."],
  tilted: [
    "The logging policy, with other odds",
    "The logging policy, with an action’s odds multiplied: 2 turns a probability of 1/2 into 2/3. It stays near the log, so it is the easiest kind to evaluate.",
  ],
  column: [
    "A column of the file",
    "One column with the target’s probability of the logged action. With more than two actions, that rules out the estimators that need every action’s probability, such as FQE.",
  ],
  columns: ["A column for each action", "Columns with the target’s probability of each action."],
};

const HIDDEN_STATES = [["", "choose for me"], ...[2, 3, 4, 5, 6, 7, 8].map((states) => [String(states)])];

function oddsFields(session: LogSession, { log, target: { odds } }: Subject): TemplateResult {
  const change = (action: string) => (text: string) =>
    session.changeTarget({ form: "tilted", odds: new Map(odds).set(action, text) }, { typing: true });
  return html`<div class="controls">${[...new Set([...log.actions, ...(odds?.keys() ?? [])])].map((action) =>
    field(`Multiply the odds of ${action} by`, numberInput(odds?.get(action) ?? "", change(action), "1")),
  )}</div>`;
}

function columnFields(session: LogSession, subject: Subject, form: Form): TemplateResult {
  const columnMenu = (blank: string, chosen: string, choose: (name: string) => void): TemplateResult =>
    menu([["", blank], ...withChosen(subject.log.columns, chosen)], chosen, choose);
  if (form === "column") {
    const choose = (column: string): void => session.changeTarget({ form, column });
    return html`<div class="controls">${field("Column", columnMenu("choose…", columnOf(subject), choose))}</div>`;
  }
  const chosen = columnsOf(subject);
  const choose = (action: string) => (name: string) => {
    // A column that is chosen again leaves any action that the log no longer has.
    const kept = [...chosen].filter(
      ([other, column]) => column !== name || actionsOf(subject).includes(other),
    );
    session.changeTarget({ form, columns: new Map(kept).set(action, name) });
  };
  return html`<div class="controls">${[...new Set([...actionsOf(subject), ...chosen.keys()])].map((action) =>
    field(`Chance of ${action}`, columnMenu("never taken", chosen.get(action) ?? "", choose(action))),
  )}</div>`;
}

function moreActions(session: LogSession, { target: { moreActions } }: Subject): TemplateResult {
  const add = (event: SubmitEvent): void => {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    const name = String(new FormData(form).get("action")).trim();
    form.reset();
    if (name && !moreActions.includes(name)) session.changeTarget({ moreActions: [...moreActions, name] });
  };
  const remove = (name: string) => () =>
    session.changeTarget({ moreActions: moreActions.filter((other) => other !== name) });
  return html`<form class="row" @submit=${add}>
    <label class="check">An action that the log lacks <input type="text" name="action" size="10" autocomplete="off" /></label>
    <button>Add</button>
    ${moreActions.map((name) => button(`Remove ${name}`, remove(name), "quiet"))}
  </form>`;
}

function editor(session: LogSession, subject: Subject, form: Form): TemplateResult {
  if (form === "rules") return ruleEditor(session, subject);
  if (form === "table") return tableEditor(session, subject);
  return form === "tilted" ? oddsFields(session, subject) : columnFields(session, subject, form);
}

/** The target on view, as the command's `--target` takes it. */
const targetOffer = (subject: Subject): Offer => ({
  label: "JSON",
  isInput: true,
  suffix: `-${subject.piece.target}.json`,
  make: async () => ({ blob: new Blob([JSON.stringify(policyOf(subject), null, 2), "\n"]), warnings: [] }),
});

export function targetStep(session: LogSession, subject: Subject): TemplateResult {
  const [{ log, piece }, form] = [subject, formOf(subject)];
  const type = (key: "discount" | "horizon") => (text: string) =>
    session.change({ [key]: text }, { typing: true });
  const sums = html`${field(html`Discount <var>γ</var>`, numberInput(piece.discount, type("discount")), "1 counts every step alike.")}
    ${field(html`Horizon <var>H</var>`, numberInput(piece.horizon, type("horizon"), `all ${log.horizon} steps`), "The steps that count.")}`;
  const forms = Object.entries(FORMS)
    .filter(([key]) => key === form || log.columns.length > 0 || !key.startsWith("column"))
    .map(([key, [label]]) => [key, label]);
  const states = menu(HIDDEN_STATES, piece.hiddenStates, (hiddenStates) => session.change({ hiddenStates }));
  const estimator = menu(
    [["", "choose for me"], ...[...ESTIMATORS].map(([key, [label]]) => [key, label])],
    piece.estimator,
    (estimator) => session.change({ estimator }),
  );
  return html`${targetList(session, subject)}
    <div class="row forms">
      <label class="check">Give it as ${menu(forms, form, (chosen) => session.changeTarget({ form: chosen as Form }))}</label>
      <span class="small">${FORMS[form][1]}</span>
    </div>
    ${keyed(piece.target, editor(session, subject, form))}
    ${log.horizon > 1 || piece.discount !== "1" || piece.horizon ? html`<div class="controls">${sums}</div>` : nothing}
    <details>
      <summary>More</summary>
      ${form === "column" || form === "tilted" ? nothing : moreActions(session, subject)}
      <div class="controls">
        ${control("logSeed", seed(), piece.seed, (seed) => session.change({ seed }))}
        ${log.horizon > 1 || piece.hiddenStates ? field("Hidden states behind the beliefs", states) : nothing}
        ${isCompared(piece) ? field("Estimator of the comparison", estimator, "Trying several until one gives a winner spoils the intervals.") : nothing}
      </div>
      ${session.downloads.row("the target", [targetOffer(subject)])}
    </details>`;
}
