// Publishes docs/ as the site's manual/. Vite builds www/manual/index.html, and each page is a filled-in copy of that.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { Marked } from "marked";
import { gfmHeadingId } from "marked-gfm-heading-id";
import { at } from "../lib/project.mjs";
import { declarationsPage } from "./declarations.mjs";

const TEMPLATE = "manual/index.html";
const CONTENTS = "docs/index.md";
/** In a checkout a link to this file shows the package's exports. On the site it leads to their declarations. */
const EXPORTS = "js/index.ts";

/** Where in manual/ a file of the checkout goes. @param {string} path */
function published(path) {
  if (path === EXPORTS) return "typescript.html";
  const name = path.startsWith("docs/") ? path.slice("docs/".length) : posix.basename(path).toLowerCase();
  return name.replace(/\.md$/, ".html");
}

const isPage = (path) => path.endsWith(".md") || path === EXPORTS;

/** A page as HTML, with the files of the checkout that it links to. @param {string} path */
function render(path) {
  const linked = [];
  const walkTokens = (token) => {
    if (!["link", "image"].includes(token.type) || /^(\w+:|#)/.test(token.href)) return;
    const [file, anchor] = token.href.split(/(?=#)/);
    linked.push(posix.join(posix.dirname(path), file));
    token.href = published(linked.at(-1)) + (anchor ?? "");
  };
  const html = new Marked(gfmHeadingId(), { walkTokens })
    .parse(path === EXPORTS ? declarationsPage() : readFileSync(at(path), "utf8"))
    // What scrolls sideways must be within the keyboard's reach.
    .replaceAll("<table>", '<div class="scroller" tabindex="0"><table class="data">')
    .replaceAll("</table>", "</table></div>")
    .replaceAll("<pre>", '<pre tabindex="0">')
    .replace(/<a (?=href="[^":#]+(?<!\.html)")/g, "<a download ");
  return { html, linked };
}

/** The sections of the index, each with its pages. @param {string} index */
const sectionsOf = (index) =>
  index
    .split("<h2")
    .slice(1)
    .map((section) => ({
      name: section.match(/>(.*?)<\/h2>/)[1],
      pages: [...section.matchAll(/<li><a href="(.+?)">(.+?)<\/a>/g)].map(([, href, name]) => ({
        href,
        name,
      })),
    }));

/** A page's text, with the ways to the other pages. @param {string} here @param {string} text */
function withNavigation(here, text, sections) {
  const pages = sections.flatMap((section) => section.pages);
  const place = pages.findIndex(({ href }) => href === here);
  if (place < 0) return `<main>${text}</main>`;
  const item = ({ href, name }) =>
    `<li><a href="${href}"${href === here ? ' aria-current="page"' : ""}>${name}</a></li>`;
  const lists = sections.map(({ name, pages }) => `<h2>${name}</h2><ul>${pages.map(item).join("")}</ul>`);
  const turn = (page, label) =>
    `<span>${page ? `${label}: <a href="${page.href}">${page.name}</a>` : ""}</span>`;
  return `<main>${text}<nav class="turn" aria-label="Nearby pages">${turn(pages[place - 1], "Previous")}
    <a class="up" href="index.html">Contents</a>${turn(pages[place + 1], "Next")}</nav></main>
    <nav class="sidebar" aria-label="Manual">${lists.join("")}</nav>`;
}

/** Every file of the manual, by its name in manual/: the index, all that it leads to, and the example site. @param {string} template */
function manualFiles(template) {
  const sections = sectionsOf(render(CONTENTS).html);
  const paths = new Set([
    CONTENTS,
    ...readdirSync(at("docs/example-site")).map((name) => `docs/example-site/${name}`),
  ]);
  const files = new Map();
  for (const path of paths) {
    const name = published(path);
    if (isPage(path)) {
      const { html, linked } = render(path);
      for (const other of linked) paths.add(other);
      const title = html.match(/<h1.*?>(.*?)<\/h1>/)[1] + (path === CONTENTS ? "" : " · beliefcover");
      const fields = { title, page: withNavigation(name, html, sections) };
      files.set(
        name,
        template.replace(/\{(title|page)\}/g, (_, field) => fields[field]),
      );
    } else if (path.endsWith(".html")) {
      // The example site expects the figures' files in a folder beside it.
      files.set(name, readFileSync(at(path), "utf8").replaceAll('"beliefcover/', '"../../'));
    } else files.set(name, readFileSync(at(path)));
  }
  return files;
}

/** @returns {import("vite").Plugin} */
export const manual = () => ({
  name: "manual",
  transformIndexHtml: {
    order: "pre",
    // The masthead is written for pages at the top of the site.
    handler: (page, { path }) =>
      path === `/${TEMPLATE}`
        ? page.replace(/<nav[\s\S]*<\/nav>/, (masthead) =>
            masthead.replace(`href="./${TEMPLATE}"`, '$& aria-current="true"').replaceAll('="./', '="../'),
          )
        : page,
  },
  generateBundle: {
    order: "post",
    handler(_, bundle) {
      for (const [name, source] of manualFiles(String(bundle[TEMPLATE].source))) {
        const fileName = `manual/${name}`;
        if (fileName === TEMPLATE) bundle[TEMPLATE].source = source;
        else this.emitFile({ type: "asset", fileName, source });
      }
    },
  },
  configureServer(server) {
    server.middlewares.use("/manual", async (request, response, next) => {
      try {
        const template = await server.transformIndexHtml(
          `/${TEMPLATE}`,
          readFileSync(at(`www/${TEMPLATE}`), "utf8"),
        );
        const file = manualFiles(template).get(request.url.slice(1) || "index.html");
        if (file) response.end(file);
        else next();
      } catch (error) {
        next(error);
      }
    });
  },
});
