/** A user's model, as the page holds it. Each worker reads it once, and remembers it by `id`. */
export type ModelFile = { id: string; name: string; blob: Blob };

let count = 0;

export function modelFile(content: Blob | string, name: string): ModelFile {
  return { id: `model-${count++}`, name, blob: content instanceof Blob ? content : new Blob([content]) };
}
