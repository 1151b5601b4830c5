import { type AnyValues, printAll, type Table } from "../controls/settings.ts";

const escapeMarkup = (text: string): string => text.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);

type Embedding = {
  name: string;
  title: string;
  table: Table;
  values: AnyValues;
  /** The address of the author's model. */
  src?: string;
  /** The address of a file in the pinned copy of the site. */
  pinned(path: string): string;
};

/** Two lines of HTML that show a figure as it stands. Every setting is written, in case a default changes. */
export function embedCode({ name, title, table, values, src, pinned }: Embedding): string {
  const attributes = [["figure", name], ...printAll(table, values), ...(src ? [["src", src]] : [])]
    .map(([key, text]) => `${key}="${escapeMarkup(text)}"`)
    .join(" ");
  const picture = `<noscript><img src="${escapeMarkup(pinned(`pictures/${name}.png`))}" alt="${escapeMarkup(title)}" width="100%"></noscript>`;
  return `<script type="module" src="${escapeMarkup(pinned("embed.js"))}"></script>\n<belief-cover ${attributes}>${picture}</belief-cover>`;
}
