// The target as rules on the log's columns, made with menus. Beside each is the number of rows that it matches.
import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import type { RuleColumn } from "#wasm";
import { count, formatNumber } from "../../charts/index.ts";
import { button, checkBox } from "../widgets.ts";
import { confirmedMenu, menu, typed, withChosen } from "./fields.ts";
import { actionsOf, type Subject } from "./requests.ts";
import { countablePolicy, FIRST_RULES, TESTS, testsFor, withColumn } from "./rules.ts";
import type { LogSession } from "./session.ts";
import type { Choice, Condition, RuleRow, Rules, Test } from "./work.ts";

/** More categories than this are of no use in a menu. */
const CATEGORIES_LISTED = 300;
/** An action's key in the menu begins with this, so that no action's name can be taken for another entry. */
const ACTION = "=";
const MIX = "mix";

type Save<T> = (changed: T, typing?: boolean) => void;

const textInput = (name: string, value: string, placeholder: string, save: Save<string>): TemplateResult =>
  html`<input type="text" autocomplete="off" aria-label=${name} placeholder=${placeholder} .value=${live(value)}
    @input=${(event: Event) => save(typed(event), true)} />`;

function operand(
  name: string,
  condition: Condition,
  column: RuleColumn | undefined,
  save: Save<Condition>,
): unknown {
  const { test, value, values } = condition;
  const change: Save<string> = (text, typing) => save({ ...condition, value: text }, typing);
  const { categories, range } = column ?? {};
  if (test === "missing") return nothing;
  if (test === "oneOf") {
    const flip = (category: string) => (isChosen: boolean) =>
      save({
        ...condition,
        values: [...values.filter((other) => other !== category), ...(isChosen ? [category] : [])],
      });
    const listed = [...new Set([...(categories ?? []).slice(0, CATEGORIES_LISTED), ...values])];
    return html`<span class="checks" role="group" aria-label=${name}>${listed.map((category) =>
      checkBox(category, values.includes(category), flip(category)),
    )}</span>`;
  }
  if (categories && categories.length <= CATEGORIES_LISTED)
    return menu([["", "choose…"], ...withChosen(categories, value)], value, change, name);
  return textInput(name, value, range?.map((end) => formatNumber(end)).join(" to ") ?? "", change);
}

function conditionView(
  name: string,
  condition: Condition,
  columns: RuleColumn[],
  save: Save<Condition>,
): TemplateResult {
  const column = columns.find((other) => other.name === condition.column);
  const names = withChosen(
    columns.map((each) => each.name),
    condition.column,
  );
  const chooseColumn = (chosen: string): void => {
    const other = columns.find((each) => each.name === chosen);
    if (other) save(withColumn(condition, other));
  };
  const tests = [...new Set([...testsFor(column), condition.test])].map((test) => [test, TESTS[test]]);
  return html`${confirmedMenu(names, condition.column, chooseColumn, `${name}: column`)}
    ${menu(tests, condition.test, (test) => save({ ...condition, test: test as Test }), `${name}: test`)}
    ${operand(`${name}: value`, condition, column, save)}`;
}

function choiceView(name: string, choice: Choice, actions: string[], save: Save<Choice>): TemplateResult {
  const { action, isMixed, cells = new Map<string, string>() } = choice;
  const options = withChosen(actions, action).map(([key, label = key]) => [ACTION + key, label]);
  const chosen = isMixed ? MIX : action === undefined ? "" : ACTION + action;
  const choose = (key: string): void =>
    save({ cells, isMixed: key === MIX, action: key.startsWith(ACTION) ? key.slice(1) : undefined });
  const cell = (each: string): TemplateResult => {
    const change: Save<string> = (text) => save({ ...choice, cells: new Map(cells).set(each, text) }, true);
    return html`<label class="check">“${each}” ${textInput(`${name}: probability of ${each}`, cells.get(each) ?? "", "0", change)}</label>`;
  };
  return html`${menu([["", "choose…"], ...options, [MIX, "an action at random…"]], chosen, choose, `${name}: action`)}
    ${isMixed ? html`<span class="mix">${[...new Set([...actions, ...cells.keys()])].map(cell)}</span>` : nothing}`;
}

const matched = (rows: number | undefined): TemplateResult =>
  html`<span class="matched ${rows === 0 ? "off" : ""}">${rows === undefined ? "" : count(rows, "row")}</span>`;

/** The counts for the rules on view. Those for an earlier version of them are never shown. */
function matchesOf(
  session: LogSession,
  subject: Subject,
  rules: Rules,
): { rows: number[]; otherwise?: number } {
  const { policy, counts } = session.matches.result ?? {};
  const now = countablePolicy(rules, subject.log.actions, subject.log.ruleColumns);
  if (!counts || JSON.stringify(policy) !== JSON.stringify(now)) return { rows: [] };
  return counts.rows.length === rules.rows.length ? counts : { rows: counts.rows };
}

export function ruleEditor(session: LogSession, subject: Subject): TemplateResult {
  const { piece, target, log } = subject;
  const { rules = FIRST_RULES } = target;
  const { rows, otherwise } = rules;
  const [actions, columns] = [actionsOf(subject), log.ruleColumns];
  const matches = matchesOf(session, subject, rules);
  const save: Save<Partial<Rules>> = (changes, typing = false) =>
    session.changeTarget({ form: "rules", rules: { ...rules, ...changes } }, { typing });
  const discard = (text: string, kept: RuleRow[]): void =>
    session.tab.changeWithUndo(text, session.withTarget({ rules: { ...rules, rows: kept } }), (now) => ({
      targets: new Map(now.targets).set(piece.target, target),
    }));
  const newCondition = (): Condition => withColumn({}, columns[0]);

  const ruleView = (row: RuleRow, index: number): TemplateResult => {
    const [name, { conditions, choice }] = [`Rule ${index + 1}`, row];
    const change: Save<Partial<RuleRow>> = (changes, typing) =>
      save({ rows: rows.with(index, { ...row, ...changes }) }, typing);
    const line = (condition: Condition, i: number): TemplateResult => {
      const label = i === 0 ? name : `${name}, condition ${i + 1}`;
      const drop = (): void =>
        discard("Removed a condition.", rows.with(index, { ...row, conditions: conditions.toSpliced(i, 1) }));
      return html`<div class="clause"><span class="keyword">${i > 0 ? "and" : index > 0 ? "Else if" : "If"}</span>
        ${conditionView(label, condition, columns, (changed, typing) => change({ conditions: conditions.with(i, changed) }, typing))}
        ${conditions.length > 1 ? button(html`<span aria-hidden="true">✕</span><span class="unseen">Remove condition ${i + 1} of rule ${index + 1}</span>`, drop, "quiet") : nothing}</div>`;
    };
    const tool = (label: string, suffix: string, act: () => void): TemplateResult =>
      button(html`${label}<span class="unseen"> ${suffix} ${index + 1}</span>`, act, "quiet");
    return html`<li>
      <div class="clauses">${conditions.map(line)}
        <div class="clause"><span class="keyword">take</span>
          ${choiceView(name, choice, actions, (changed, typing) => change({ choice: changed }, typing))}</div>
      </div>
      <div class="rule-tools">${matched(matches.rows[index])}
        <span>${tool("+ Condition", "for rule", () => change({ conditions: [...conditions, newCondition()] }))}
        ${index > 0 ? tool("Move up", "rule", () => save({ rows: rows.toSpliced(index - 1, 2, row, rows[index - 1]) })) : nothing}
        ${tool("Remove", "rule", () => discard(`Removed rule ${index + 1}.`, rows.toSpliced(index, 1)))}</span>
      </div>
    </li>`;
  };

  const add = (): void => save({ rows: [...rows, { conditions: [newCondition()], choice: {} }] });
  const last = rows.length > 0 ? "Otherwise" : "Always";
  return html`<ol class="rules">${rows.map(ruleView)}
      <li><div class="clause"><span class="keyword">${last}</span>
        ${choiceView(last, otherwise, actions, (changed, typing) => save({ otherwise: changed }, typing))}</div>
        <div class="rule-tools">${matched(matches.otherwise)}</div></li>
    </ol>
    <div class="row">${button("Add a rule", add)}
      <span class="small">A rule can test any covariate, observation or step. For another column, give it the role “covariate”.</span></div>
    ${log.roles.available ? html`<p class="small">Where “${log.roles.available}” is 0, no target treats, whatever its rules say. The counts include those rows.</p>` : nothing}`;
}
