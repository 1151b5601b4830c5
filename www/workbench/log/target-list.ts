// A log's named targets, and the buttons that add, copy, rename and remove them.
import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { button } from "../widgets.ts";
import { freeName, without } from "../work/names.ts";
import { fixedRegimes, isSameRegime } from "./regimes.ts";
import { formOf, isUnstated, type Subject } from "./requests.ts";
import type { LogSession } from "./session.ts";
import { FIRST_TARGET, TARGET, type Target, targetNames, targetOf } from "./work.ts";

async function setRenaming(session: LogSession, isRenaming: boolean): Promise<void> {
  const { tab } = session;
  session.isRenaming = isRenaming;
  tab.requestUpdate();
  await tab.updateComplete;
  const control = tab.querySelector<HTMLElement>(".target-tools :is(input, button)");
  control?.focus();
  if (control instanceof HTMLInputElement) control.select();
}

function add(session: LogSession, wanted: string, added: Target): void {
  const { targets } = session.piece;
  const target = freeName(wanted, targets.keys());
  session.change({ targets: new Map(targets).set(target, added), target, isComparing: true });
}

/** A button that adds the fixed regimes which are not yet among the targets, if there are any. */
export function regimesButton(
  session: LogSession,
  subject: Subject,
  style: string,
): TemplateResult | undefined {
  const { piece, log } = subject;
  const { isStaged, targets = [] } = fixedRegimes(log) ?? {};
  const present = [...piece.targets.values()];
  const added = targets
    .filter(([, regime]) => !present.some((target) => isSameRegime(target, regime)))
    .map(([name, regime]): [string, Target] => [freeName(name, piece.targets.keys()), regime]);
  if (added.length === 0) return undefined;
  const addAll = (): void => {
    const isBlank = piece.targets.size === 1 && piece.target === TARGET && isUnstated(subject);
    const kept = isBlank ? [] : piece.targets;
    session.change({ targets: new Map([...kept, ...added]), target: added[0][0], isComparing: true });
  };
  return button(isStaged ? "Compare every sequence of actions" : "Compare the actions", addAll, style);
}

function remove({ piece, tab }: LogSession): void {
  const [name, removed] = [piece.target, targetOf(piece)];
  const targets = without(piece.targets, name);
  tab.changeWithUndo(
    `Removed the target “${name}”.`,
    { targets, target: targetNames({ targets })[0] },
    (now) => {
      // The name may have been given to another target since.
      const target = freeName(name, now.targets.keys());
      return { targets: new Map(now.targets).set(target, removed), target };
    },
  );
}

function renameForm(session: LogSession): TemplateResult {
  const rename = (event: SubmitEvent): void => {
    event.preventDefault();
    const { piece } = session;
    const wanted = String(new FormData(event.target as HTMLFormElement).get("name")).trim();
    const others = without(piece.targets, piece.target);
    const target = freeName(wanted, others.keys());
    if (wanted) session.change({ targets: others.set(target, targetOf(piece)), target });
    void setRenaming(session, false);
  };
  return html`<form class="row target-tools" @submit=${rename}
    @keydown=${({ key }: KeyboardEvent) => key === "Escape" && setRenaming(session, false)}>
    <input type="text" name="name" aria-label="The target’s name" autocomplete="off" maxlength="80" .value=${session.piece.target} />
    <button>Rename<span class="unseen"> the target</span></button>
    ${button("Cancel", () => setRenaming(session, false), "quiet")}
  </form>`;
}

export function targetList(session: LogSession, subject: Subject): TemplateResult {
  const { piece, target } = subject;
  const names = targetNames(piece);
  const choose = (name: string): void => {
    session.isRenaming = false;
    session.change({ target: name });
  };
  const chip = (name: string): TemplateResult =>
    html`<button type="button" class="chip target-name" aria-current=${name === piece.target} title=${name}
      @click=${() => choose(name)}>${name}</button>`;
  const tool = (label: string, act: () => unknown): TemplateResult =>
    button(html`${label}<span class="unseen"> the target</span>`, act, "quiet");
  const blank: Target = { ...FIRST_TARGET, form: formOf(subject) };
  const tools = html`<div class="row target-tools">
    ${tool("Rename", () => setRenaming(session, true))}
    ${tool("Duplicate", () => add(session, piece.target, target))}
    ${names.length > 1 ? tool("Remove", () => remove(session)) : nothing}
  </div>`;
  return html`<div class="targets">
    <div class="row" role="group" aria-label="Targets">
      ${repeat(names, (name) => name, chip)}
      ${button("+ Another target", () => add(session, `${TARGET} ${names.length + 1}`, blank), "quiet")}
      ${regimesButton(session, subject, "quiet") ?? nothing}
    </div>
    ${session.isRenaming ? renameForm(session) : tools}
  </div>`;
}
