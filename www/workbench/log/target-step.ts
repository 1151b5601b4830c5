// The second step: the policy to evaluate, and the steps that its value sums.
import { html, nothing, type TemplateResult } from "lit";
import { control } from "../../controls/control.ts";
import { choice, seed } from "../../controls/settings.ts";
import { button } from "../widgets.ts";
import { field, menu, numberInput } from "./fields.ts";
import { actionsOf, columnOf, columnsOf, formOf, type Subject } from "./requests.ts";
import type { LogSession } from "./session.ts";
import { tableEditor } from "./table-editor.ts";
import type { Form } from "./work.ts";

const FORM = choice<Form>({
  label: "Give it as",
  value: "table",
  options: { table: "A table", column: "A column", columns: "Columns" },
});

const ALLOWS: Record<Form, string> = {
  table:
    "The probability of each action after each observation, or after a longer window. This allows every estimator.",
  column:
    "One column with the target’s probability of the logged action. This allows importance sampling, its windowed and marginalised forms, and FDVF, but not FQE or doubly robust.",
  columns: "One column for each action. This allows every estimator.",
};

function columnFields(session: LogSession, subject: Subject, form: Form): TemplateResult {
  const columnMenu = (blank: string, chosen: string, choose: (name: string) => void): TemplateResult => {
    const { columns } = subject.log;
    const lost = chosen && !columns.includes(chosen) ? [[chosen, `${chosen} (not usable)`]] : [];
    return menu([["", blank], ...columns.map((name) => [name]), ...lost], chosen, choose);
  };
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

function targetMenu(session: LogSession): unknown {
  const { targets, target } = session.piece;
  if (targets.size < 2) return nothing;
  const names = [...targets.keys()].sort().map((name) => [name]);
  return html`<div class="forms">${field(
    "Target to evaluate",
    menu(names, target, (chosen) => session.change({ target: chosen })),
  )}</div>`;
}

export function targetStep(session: LogSession, subject: Subject): TemplateResult {
  const [{ log, piece }, form] = [subject, formOf(subject)];
  const type = (key: "discount" | "horizon") => (text: string) =>
    session.change({ [key]: text }, { typing: true });
  const sums = html`${field(html`Discount <var>γ</var>`, numberInput(piece.discount, type("discount")), "1 counts every step alike.")}
    ${field(html`Horizon <var>H</var>`, numberInput(piece.horizon, type("horizon"), `all ${log.horizon} steps`), "The steps that count.")}`;
  const hasChoice = log.columns.length > 0 || form !== "table";
  return html`${targetMenu(session)}
    ${hasChoice ? html`<div class="forms">${control("targetForm", FORM, form, (form) => session.changeTarget({ form }))}</div>` : nothing}
    <p>${ALLOWS[form]} ${hasChoice ? "" : "A column of the target’s probabilities would serve too, if the file had one."}</p>
    ${form === "table" ? tableEditor(session, subject) : columnFields(session, subject, form)}
    ${log.horizon > 1 || piece.discount !== "1" || piece.horizon ? html`<div class="controls">${sums}</div>` : nothing}
    <details>
      <summary>More</summary>
      ${form === "column" ? nothing : moreActions(session, subject)}
      <div class="controls">${control("logSeed", seed(), piece.seed, (seed) => session.change({ seed }))}</div>
    </details>`;
}
