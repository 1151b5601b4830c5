// Compares a figure's downloaded pictures with what is on the screen.
import { execFileSync } from "node:child_process";

/** The blank border of a downloaded picture, in CSS pixels. */
const MARGIN = 16;

/** An SVG as a program other than a browser draws it. */
export const drawnByRsvg = (svg) =>
  execFileSync("rsvg-convert", ["--zoom=2"], { input: svg, maxBuffer: 2 ** 26 });

/**
 * Runs in the page. `different` is the share of the inked squares of either picture that the other shades differently.
 * `lost` lists the screen's inked pixels that have no such ink near them in the file, as those of a missing digit.
 */
async function compare([screen, file, margin, box]) {
  const [SQUARE, REACH] = [8, 1];
  const decode = (base64) =>
    createImageBitmap(new Blob([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))]));
  const [whole, saved] = await Promise.all([screen, file].map(decode));
  const crop = box ? [box.x, box.y, box.width, box.height].map(Math.round) : [];
  const shown = await createImageBitmap(whole, ...crop);
  const [columns, rows] = [shown.width, shown.height].map((length) => Math.floor(length / SQUARE));
  const [width, height] = [columns * SQUARE, rows * SQUARE];
  const darkness = (image, scale, offset) => {
    const context = new OffscreenCanvas(width * scale, height * scale).getContext("2d");
    context.drawImage(image, -offset * scale, -offset * scale);
    const { data } = context.getImageData(0, 0, width * scale, height * scale);
    return (x, y) => {
      const i = 4 * (y * width * scale + x);
      return 1 - (data[i] + data[i + 1] + data[i + 2]) / 765;
    };
  };
  const [onScreen, inFile] = [darkness(shown, 1, 0), darkness(saved, 2, margin)];
  const hasInkNear = (x, y, least) => {
    for (let down = -2 * REACH; down < 2 * REACH + 2; down++)
      for (let across = -2 * REACH; across < 2 * REACH + 2; across++)
        if (inFile(2 * x + across, 2 * y + down) >= least) return true;
    return false;
  };
  const [a, b] = [0, 1].map(() => new Float64Array(columns * rows));
  const lost = [];
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++) {
      const square = Math.floor(y / SQUARE) * columns + Math.floor(x / SQUARE);
      a[square] += onScreen(x, y) / SQUARE ** 2;
      for (let i = 0; i < 4; i++) b[square] += inFile(2 * x + (i & 1), 2 * y + (i >> 1)) / (2 * SQUARE) ** 2;
      if (onScreen(x, y) > 0.3 && !hasInkNear(x, y, onScreen(x, y) / 2)) lost.push([x, y]);
    }
  const inked = [...a.keys()].filter((i) => Math.max(a[i], b[i]) > 0.06);
  // Hinting and smoothing move a little ink between neighbouring squares.
  const differs = (i) => Math.abs(a[i] - b[i]) > 0.04 + 0.5 * Math.max(a[i], b[i]);
  // Hinting moves the odd pixel too, but never a letter's worth.
  const isInPatch = ([x, y]) => lost.filter(([u, v]) => Math.hypot(x - u, y - v) <= SQUARE).length > 3;
  return {
    inked: inked.length,
    different: inked.filter(differs).length / inked.length,
    lost: lost.slice(0, 500).filter(isInPatch),
  };
}

/** `screen` is a screenshot of a figure's picture, or holds it in `box`, and `png` a download of it at twice the size. */
export const difference = (page, screen, png, box) =>
  page.evaluate(compare, [screen.toString("base64"), png.toString("base64"), MARGIN, box]);

/** The pairs of a figure's SVG labels that are written over each other, and those that run out of the figure. */
export const misplacedLabels = (figure) =>
  figure.evaluate(({ shadowRoot }) => {
    const frame = shadowRoot.querySelector(".frame").getBoundingClientRect();
    const labels = [...shadowRoot.querySelectorAll("[data-panel] svg text")]
      .filter((text) => text.textContent.trim() && !text.closest(".readout"))
      .filter((text) => text.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
      .map((text) => {
        const { left, right, top, bottom } = text.getBoundingClientRect();
        // A line's box is taller than its letters.
        const spare = 0.25 * (bottom - top);
        return { words: text.textContent.trim(), left, right, top: top + spare, bottom: bottom - spare };
      });
    const overlap = (a, b) =>
      Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
      Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
    return labels.flatMap((a, i) => [
      ...labels.slice(0, i).flatMap((b) => (overlap(a, b) ? `“${a.words}” over “${b.words}”` : [])),
      ...(a.left < frame.left || a.right > frame.right ? [`“${a.words}” outside`] : []),
    ]);
  });
