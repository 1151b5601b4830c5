// Typesets mathematics while building, so that no page loads KaTeX's script.
import katex from "katex";

const MACROS = { "\\history": "\\htmlClass{history}{#1}", "\\abstract": "\\htmlClass{abstract}{#1}" };

const UNBROKEN_LETTERS = 48;

/** @param {string} source @param {boolean} displayMode */
const typeset = (source, displayMode) =>
  katex.renderToString(source, {
    displayMode,
    macros: { ...MACROS },
    strict: "ignore",
    trust: ({ command }) => command === "\\htmlClass",
  });

/** A short formula is kept on one line, with the punctuation after it. @param {string} source */
const inline = (source, punctuation = "") =>
  source.length > UNBROKEN_LETTERS
    ? typeset(source, false) + punctuation
    : `<span class="formula">${typeset(source, false)}${punctuation}</span>`;

/** @param {string} text */
const unescapeHtml = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

/** Replaces \( \) and \[ \] in pages, and tex`…` in scripts. @returns {import("vite").Plugin} */
export const mathematics = () => ({
  name: "mathematics",
  enforce: "pre",
  transformIndexHtml: (page) =>
    page
      // A long equation scrolls on a phone, so the keyboard must be able to reach it.
      .replace(
        /\\\[([\s\S]+?)\\\]/g,
        (_, source) => `<span class="equation" tabindex="0">${typeset(unescapeHtml(source), true)}</span>`,
      )
      .replace(/\\\(([\s\S]+?)\\\)([,.;:)-]*)/g, (_, source, after) => inline(unescapeHtml(source), after)),
  transform(code, id) {
    if (!id.endsWith(".ts") || id.endsWith("/charts/tex.ts") || !code.includes("tex`")) return null;
    const replaced = code.replace(
      /(\$\{)?(?<![\w.`])tex`([^`]*)`(?:\}([,.;:])(?=[\s`<]))?/g,
      (whole, opening = "", source, after) => {
        if (source.includes("${"))
          this.error(`A formula is typeset while building, so it cannot hold a value: ${whole}`);
        // A strict Content Security Policy refuses style attributes; www/charts/tex.ts applies these instead.
        const markup = inline(source, opening && after).replaceAll(' style="', ' data-style="');
        const closing = after ? `}${opening ? "" : after}` : "";
        return `${opening}tex([${JSON.stringify(markup)}]${"\n".repeat(source.split("\n").length - 1)})${closing}`;
      },
    );
    return { code: replaced, map: null };
  },
});

/**
 * Drops KaTeX's older font formats, and from a shadow root's copy its font faces, which would never load there.
 * @type {import("postcss").Plugin}
 */
export const woff2Only = {
  postcssPlugin: "woff2-only",
  Once(sheet) {
    const shadow = sheet.source?.input.file?.includes("shadow.css");
    sheet.walkAtRules("font-face", (rule) => {
      if (shadow) rule.remove();
      else {
        rule.walkDecls("src", (source) => {
          source.value = source.value.split(",")[0];
        });
      }
    });
  },
};
