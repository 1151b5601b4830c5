// Every folder here that holds a figure.ts is a figure, loaded when it is first needed.
import type { Figure } from "../element/figure.ts";

const modules = import.meta.glob<Figure>("./*/figure.ts", { import: "default" });

export const figures = new Map(Object.entries(modules).map(([path, load]) => [path.split("/")[1], load]));
