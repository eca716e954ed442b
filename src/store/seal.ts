import { hash } from "node:crypto";
import type { z } from "zod";
import { DamageError } from "../core/errors.ts";
import { isObject, tryJson } from "../core/json.ts";

/** Finds accidents, such as a bad disk or a slip in an editor. It is no signature. */
export const checksum = (text: string): string => hash("sha256", text).slice(0, 12);

const endOf = (json: string, place: string): string => `,"checksum":"${checksum(place + json)}"}`;
const END_LENGTH = endOf("", "").length;

/**
 * An object as JSON, with a last field that holds the checksum of the rest. `place` is summed too, so that a sound
 * value under another's name is found out.
 */
export function seal(value: unknown, place: string): string {
  const json = JSON.stringify(value);
  return json.startsWith('{"') ? json.slice(0, -1) + endOf(json, place) : json;
}

const UNREADABLE = Symbol("unreadable");

function contentOf(text: string, place: string): unknown {
  const json = `${text.trimEnd().slice(0, -END_LENGTH)}}`;
  if (text.trimEnd().endsWith(endOf(json, place))) return JSON.parse(json);
  // Version 0.1.0 wrote no checksums, so its values are held to their schemas alone.
  const stored = tryJson(text)?.value ?? UNREADABLE;
  return isObject(stored) && "checksum" in stored ? UNREADABLE : stored;
}

function faultIn(text: string, content: unknown): string {
  if (text.trim() === "") return "it is empty";
  if (!tryJson(text)) return "it is cut short or garbled";
  if (content === UNREADABLE) return "it has changed since it was written";
  return isObject(content) && Number(content.version) > 1
    ? "or else a later bakeoff wrote it, and you need to upgrade"
    : "it lacks a field, or has a wrong one";
}

/**
 * The value that `seal` was given. Otherwise it throws a `DamageError` that names `location`, unless the schema has
 * a `.catch`, which marks state that can be lost at no cost.
 */
export function unseal<T>(text: string, place: string, schema: z.ZodType<T>, location: string): T {
  const content = contentOf(text, place);
  try {
    return schema.parse(content);
  } catch (cause) {
    throw new DamageError(location, faultIn(text, content), { cause });
  }
}

/** Told of each damaged item that a listing passes over. */
export type OnDamage = (damage: DamageError) => void;

/** A list of the one thing that `read` gives, or of none if it is damaged. With no `onDamage`, damage is thrown. */
export function soundOnly<T>(read: () => T, onDamage: OnDamage | undefined): T[] {
  try {
    return [read()];
  } catch (error) {
    if (!onDamage || !(error instanceof DamageError)) throw error;
    onDamage(error);
    return [];
  }
}
