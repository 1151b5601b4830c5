// The core's question about a file that can be read in several ways, as a row of buttons.
import { html, nothing, type TemplateResult } from "lit";
import type { LogOptions, Question } from "#wasm";
import { isQuestion } from "../../engine/protocol.ts";
import { button } from "../widgets.ts";
import { splitText } from "./numbers.ts";
import type { LogSession } from "./session.ts";

/** The options that only an answer sets. The others are roles, which have their menus. */
const ANSWERS = [
  "missing",
  "blank",
  "outcome",
  "assigned",
  "ends",
  "duplicates",
  "chronological",
  "trustProbability",
  "ignore",
];

/** Focus alone would not scroll to the top of a tall card whose end is on screen. */
function goToQuestion({ tab }: LogSession): void {
  const question = tab.querySelector<HTMLElement>(".question");
  question?.focus({ preventScroll: true });
  question?.scrollIntoView({ behavior: "instant" });
}

/** For the fold of the columns, from which the question may be out of sight. */
export const questionPrompt = (session: LogSession): TemplateResult =>
  html`<p class="message caution prompt">The log can be read in more than one way.
    ${button("Go to the question", () => goToQuestion(session), "chip")}</p>`;

async function answer(session: LogSession, { columns: roles, ...changes }: LogOptions): Promise<void> {
  const { tab, piece } = session;
  const { behaviorProbability: split, ...others } = roles ?? {};
  const columns = roles ? { ...piece.options.columns, ...others } : piece.options.columns;
  // A probability that no column holds is stored as its text.
  const constant =
    roles?.strata || changes.chronological || split === null
      ? ""
      : typeof split === "object"
        ? splitText(split)
        : piece.constant;
  session.change({ options: { ...piece.options, ...changes, ...(columns && { columns }) }, constant });
  // The button that was pressed is gone.
  await tab.updateComplete;
  goToQuestion(session);
}

export function questionView(session: LogSession, error: Error & { question: Question }): TemplateResult {
  // The message's later lines list the choices, for a program's options.
  const [cause] = error.message.split("\n");
  const choice = ({ label, changes }: Question["choices"][number]): TemplateResult =>
    button(label, () => answer(session, changes), "chip");
  return html`<p role="status">${cause}</p>
    <div class="row" role="group" aria-label="Answers">${error.question.choices.map(choice)}</div>`;
}

export function questionCard(session: LogSession): unknown {
  const { error } = session.reading;
  if (!isQuestion(error) || session.reading.status !== "failed") return undefined;
  return html`<section class="answer-card" aria-label="A question about your log">
    <h2 tabindex="-1">A question about your log</h2>
    ${questionView(session, error)}
  </section>`;
}

/** A button that forgets the answers, if any was given. */
export function askAgainButton(session: LogSession): unknown {
  const { tab, piece } = session;
  const before = piece.options;
  const kept = Object.entries(before).filter(([name]) => !ANSWERS.includes(name));
  if (kept.length === Object.keys(before).length) return nothing;
  const forget = async (): Promise<void> => {
    tab.changeWithUndo("Your answers are forgotten.", { options: Object.fromEntries(kept) }, () => ({
      options: before,
    }));
    await tab.updateComplete;
    goToQuestion(session);
  };
  return button("Ask the questions again", forget, "quiet");
}
