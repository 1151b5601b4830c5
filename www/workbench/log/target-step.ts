// The second step: the policy to evaluate, and what its value sums.
import { html, nothing, type TemplateResult } from "lit";
import { control } from "../../controls/control.ts";
import { choice, seed } from "../../controls/settings.ts";
import { button } from "../half.ts";
import { field, menu, numberInput } from "./fields.ts";
import { actionsOf, columnOf, columnsOf, type Form, formOf, type Subject } from "./inputs.ts";
import type { Session } from "./session.ts";
import { tableEditor } from "./table-editor.ts";

const FORM = choice<Form>({
  label: "Give it as",
  value: "table",
  options: { table: "A table", column: "A column", columns: "Columns" },
});

const ALLOWS: Record<Form, string> = {
  table:
    "The chance of each action after each observation, or after a longer window. This allows every estimator.",
  column:
    "One column with the target’s probability of the logged action. This allows importance sampling, its truncated and marginalised forms, and FDVF, but not FQE or doubly robust.",
  columns: "One column for each action. This allows every estimator.",
};

function columnFields(session: Session, subject: Subject, form: Form): TemplateResult {
  const names = subject.log.columns.map((name) => [name]);
  if (form === "column") {
    const choose = (column: string): void => session.ask({ form, column });
    return html`<div class="controls">${field("Column", menu([["", "choose…"], ...names], columnOf(subject), choose))}</div>`;
  }
  const chosen = columnsOf(subject);
  const choose = (action: string) => (name: string) =>
    session.ask({ form, columns: new Map(chosen).set(action, name) });
  return html`<div class="controls">${actionsOf(subject).map((action) =>
    field(
      `Chance of ${action}`,
      menu([["", "never taken"], ...names], chosen.get(action) ?? "", choose(action)),
    ),
  )}</div>`;
}

function moreActions(session: Session): TemplateResult {
  const { moreActions } = session.inputs;
  const add = (event: SubmitEvent): void => {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    const name = String(new FormData(form).get("action")).trim();
    form.reset();
    if (name && !moreActions.includes(name)) session.ask({ moreActions: [...moreActions, name] });
  };
  const remove = (name: string) => () =>
    session.ask({ moreActions: moreActions.filter((other) => other !== name) });
  return html`<form class="row" @submit=${add}>
    <label class="check">An action that the log lacks <input type="text" name="action" size="10" autocomplete="off" /></label>
    <button>Add</button>
    ${moreActions.map((name) => button(`Remove ${name}`, remove(name), "quiet"))}
  </form>`;
}

export function targetStep(session: Session, subject: Subject): TemplateResult {
  const [{ log, inputs }, form] = [subject, formOf(subject)];
  const type = (key: "discount" | "horizon") => (text: string) =>
    session.ask({ [key]: text }, { typing: true });
  const sums = html`${field(html`Discount <var>γ</var>`, numberInput(inputs.discount, type("discount")), "1 counts every step alike.")}
    ${field(html`Horizon <var>H</var>`, numberInput(inputs.horizon, type("horizon"), `all ${log.horizon} steps`), "The steps that count.")}`;
  return html`${log.columns.length > 0 ? html`<div class="forms">${control("targetForm", FORM, form, (form) => session.ask({ form }))}</div>` : nothing}
    <p>${ALLOWS[form]} ${log.columns.length > 0 ? "" : "A column of the target’s probabilities would serve too, if the file had one."}</p>
    ${form === "table" ? tableEditor(session, subject) : columnFields(session, subject, form)}
    ${log.horizon > 1 || inputs.discount !== "1" || inputs.horizon ? html`<div class="controls">${sums}</div>` : nothing}
    <details>
      <summary>More</summary>
      ${form === "column" ? nothing : moreActions(session)}
      <div class="controls">${control("logSeed", seed(), inputs.seed, (seed) => session.ask({ seed }))}</div>
    </details>`;
}
