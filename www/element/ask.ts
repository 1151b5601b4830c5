// A question for the reader to answer before a figure shows its result.
import { html, nothing } from "lit";

/** The reader's answers to a figure's questions. */
export type Questions = {
  /** False where the result is wanted at once: after a link, in an embed with settings, and in the workbench. */
  asked: boolean;
  /** The option chosen for each question answered so far, or undefined if the reader only asked to be shown. */
  guesses: ReadonlyMap<string, string | undefined>;
  guess(question: string, option?: string): void;
};

export type Question<K extends string> = {
  /** What `view.revealed` and the player's `after` know it by. */
  id: string;
  question: unknown;
  /** The answers to choose from, as { key: label }. */
  options: Record<K, string>;
  /** The right option, if there is one. */
  answer?: NoInfer<K>;
  /** Shown once the reader has answered. */
  explanation?: unknown;
};

export function ask<K extends string>(
  { questions }: { questions: Questions },
  { id, question, options, answer, explanation }: Question<K>,
): unknown {
  if (!questions.asked) return nothing;
  const answered = questions.guesses.has(id);
  const guess = questions.guesses.get(id);
  // The right answer is worded as of now, since it may change with the settings after the reader has guessed.
  const outcome =
    answer === undefined
      ? nothing
      : html`<b>${guess === answer ? "Yes" : "Here, the answer is"}: ${options[answer]}.</b> `;
  // The buttons stay after an answer, so that the keyboard's focus isn't lost.
  return html`<div class="ask" role="group" aria-labelledby="ask-${id}">
    <span class="ask-question" id="ask-${id}">${question}</span>
    <span class="ask-options">
      ${Object.entries<string>(options).map(
        ([key, label]) => html`<button type="button" class="chip" aria-pressed=${key === guess}
          @click=${() => questions.guess(id, key)}>${label}</button>`,
      )}
      <button type="button" class="quiet" aria-disabled=${answered} @click=${() => answered || questions.guess(id)}>Just show me</button>
    </span>
    <div class="ask-outcome" role="status">${answered ? html`${outcome}${explanation}` : nothing}</div>
  </div>`;
}
