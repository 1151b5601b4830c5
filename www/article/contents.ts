// The list of contents stays at the top of the screen, and names the section that is being read.
export {};

const list = document.querySelector(".contents details") as HTMLDetailsElement;
const links = [...list.querySelectorAll("a")];

function follow(): void {
  const begun = ({ hash }: HTMLAnchorElement): boolean =>
    (document.querySelector(hash) as Element).getBoundingClientRect().top < innerHeight / 3;
  const current = links.findLast(begun);
  for (const link of links) link.ariaCurrent = link === current ? "location" : null;
  const part = current?.closest("ol")?.previousElementSibling?.textContent;
  (list.querySelector(".here") as Element).textContent = current ? `${part} › ${current.textContent}` : "";
}

const sections = new IntersectionObserver(follow, { rootMargin: "-33% 0px -66%" });
for (const section of document.querySelectorAll("article > section")) sections.observe(section);

addEventListener("click", ({ target }) => {
  if (!list.querySelector("summary")?.contains(target as Node)) list.open = false;
});
list.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  list.open = false;
  list.querySelector("summary")?.focus();
});
