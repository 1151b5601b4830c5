// Keeps the keyboard's place when a redraw removes the control that has the focus.

/** Call it before a redraw of `root`, and call what it returns afterwards. */
export function holdFocus(root: HTMLElement): () => void {
  const focused = document.activeElement;
  if (!focused || !root.contains(focused)) return () => {};
  const label = focused.closest("section")?.ariaLabel;
  const text = focused.textContent;

  return () => {
    if (document.activeElement !== document.body || focused.isConnected) return;
    const sections = [...root.querySelectorAll("section")].filter(({ hidden }) => !hidden);
    const section = sections.find(({ ariaLabel }) => ariaLabel === label) ?? sections[0];
    const twin = text && [...section.querySelectorAll("button")].find((other) => other.textContent === text);
    (twin || section.querySelector<HTMLElement>("[tabindex='-1'], summary"))?.focus({ preventScroll: true });
  };
}
