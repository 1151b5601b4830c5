// Names and ids.

export const newId = (): string => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** `name`, or the first of "name (2)", "name (3)"… that is free. */
export function freeName(name: string, taken: Iterable<string>): string {
  const names = new Set(taken);
  let [free, copy] = [name, 1];
  while (names.has(free)) free = `${name} (${++copy})`;
  return free;
}

export const stemOf = (name: string): string => name.replace(/\.[^.]+$/, "");

/** A copy of a map, less one entry. */
export const without = <K, V>(map: Map<K, V>, key: K): Map<K, V> =>
  new Map([...map].filter(([other]) => other !== key));
