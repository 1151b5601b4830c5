// A piece as the database's records: one for each field, and one for each entry of a field that is a Map.
// So a keystroke doesn't store the log again, and two tabs that change different things never overwrite each other.
import { freeName } from "./names.ts";

/** The piece's id, the field and, for a Map, the entry's key. */
export type Key = [id: string, field: string, entry?: string];
/** An undefined value stands for no record. */
export type StoredRecord = { key: Key; value: unknown };
export type Fields = Record<string, unknown>;

/** The records that `changes` alters. Values are replaced and never mutated, so they are compared by identity. */
export function changedRecords(id: string, before: Fields, changes: Fields): StoredRecord[] {
  return Object.entries(changes).flatMap(([field, value]): StoredRecord[] => {
    if (value === before[field]) return [];
    if (!(value instanceof Map)) return [{ key: [id, field], value }];
    const old = (before[field] ?? new Map()) as Map<string, unknown>;
    return [...new Set([...old.keys(), ...value.keys()])]
      .filter((entry) => old.get(entry) !== value.get(entry))
      .map((entry) => ({ key: [id, field, entry], value: value.get(entry) }));
  });
}

export function withRecords(before: Fields, records: StoredRecord[]): Fields {
  const fields = { ...before };
  for (const { key, value } of records) {
    const [, field, entry] = key;
    if (entry === undefined) fields[field] = value;
    else {
      const entries = new Map(fields[field] as Map<string, unknown> | undefined);
      if (value === undefined) entries.delete(entry);
      else entries.set(entry, value);
      fields[field] = entries;
    }
  }
  return fields;
}

/** `now`, with what `changes` did to `before` undone. An entry whose name has since been used again gets another. */
export function reverted(before: Fields, changes: Fields, now: Fields): Fields {
  const earlier = Object.fromEntries(Object.keys(changes).map((field) => [field, before[field]]));
  const records = changedRecords("", changes, earlier).flatMap((record): StoredRecord[] => {
    const [id, field, entry] = record.key;
    const [left, entries] = [changes[field], now[field]] as Map<string, unknown>[];
    if (entry === undefined || entries.get(entry) === left.get(entry)) return [record];
    return record.value ? [{ key: [id, field, freeName(entry, entries.keys())], value: record.value }] : [];
  });
  return withRecords(now, records);
}
