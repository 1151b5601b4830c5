// The figures' fonts. A font declared in a shadow root never loads, so they are added to the document.
import sansGreek from "@fontsource-variable/source-sans-3/files/source-sans-3-greek-wght-normal.woff2?url";
import sans from "@fontsource-variable/source-sans-3/files/source-sans-3-latin-wght-normal.woff2?url";
import blackboard from "katex/dist/fonts/KaTeX_AMS-Regular.woff2?url";
import script from "katex/dist/fonts/KaTeX_Caligraphic-Regular.woff2?url";
import roman from "katex/dist/fonts/KaTeX_Main-Regular.woff2?url";
import italic from "katex/dist/fonts/KaTeX_Math-Italic.woff2?url";
import size1 from "katex/dist/fonts/KaTeX_Size1-Regular.woff2?url";
import size2 from "katex/dist/fonts/KaTeX_Size2-Regular.woff2?url";
import size3 from "katex/dist/fonts/KaTeX_Size3-Regular.woff2?url";
import size4 from "katex/dist/fonts/KaTeX_Size4-Regular.woff2?url";

const face = (family: string, url: string, descriptors: FontFaceDescriptors = {}) => ({
  family,
  url,
  descriptors,
});

/** A browser fetches each only when a figure uses it. */
export const FONTS = [
  face("Beliefcover Sans", sans, { weight: "200 900" }),
  face("Beliefcover Sans", sansGreek, { weight: "200 900", unicodeRange: "U+370-3FF" }),
  face("Beliefcover Sans", roman, {
    weight: "200 900",
    unicodeRange: "U+2190-2192, U+221E, U+2248, U+2264-2265",
  }),
  face("KaTeX_Main", roman),
  face("KaTeX_Math", italic, { style: "italic" }),
  face("KaTeX_AMS", blackboard),
  face("KaTeX_Caligraphic", script),
  ...[size1, size2, size3, size4].map((url, i) => face(`KaTeX_Size${i + 1}`, url)),
];

const registered: FontFace[] = [];

/** Adds the families that the page has not declared itself. Called again, it retries any that failed to download. */
export function registerFonts(): void {
  if (registered.some(({ status }) => status === "error"))
    for (const font of registered.splice(0)) document.fonts.delete(font);
  const declared = new Set<string>();
  document.fonts.forEach(({ family }) => {
    declared.add(family.replaceAll('"', ""));
  });
  for (const { family, url, descriptors } of FONTS) {
    if (declared.has(family)) continue;
    const font = new FontFace(family, `url("${url}")`, { display: "swap", ...descriptors });
    registered.push(font);
    document.fonts.add(font);
  }
}
