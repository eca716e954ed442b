import { printParseErrorCode, visit } from "jsonc-parser";
import { InputError } from "../core/errors.ts";
import { quoted } from "../text/abridge.ts";
import { FILE_LIMITS, TOO_DEEP, TOO_MANY } from "./limits.ts";
import { put } from "./written.ts";

export class JsonError extends InputError {
  constructor(
    readonly line: number,
    message: string,
  ) {
    super(message);
  }
}

/** Unlike `JSON.parse`, it keeps the spelling of numbers and refuses a repeated key. `onObject` is told their lines. */
export function parseJson(text: string, onObject?: (object: object, line: number) => void): unknown {
  const root: unknown[] = [];
  const parents: object[] = [];
  let parent: object = root;
  let key = "";
  let values = 0;
  const add = (value: unknown, line: number, spelling?: string): void => {
    if (++values > FILE_LIMITS.jsonValues) throw new JsonError(line + 1, `${TOO_MANY} Save its rows as JSONL.`);
    put(parent, Array.isArray(parent) ? parent.length : key, value, spelling);
  };
  const enter = (child: object, line: number): void => {
    if (parents.length === FILE_LIMITS.nesting) throw new JsonError(line + 1, TOO_DEEP);
    add(child, line);
    onObject?.(child, line + 1);
    parents.push(parent);
    parent = child;
  };
  const leave = (): void => {
    parent = parents.pop() ?? root;
  };

  visit(
    text,
    {
      onObjectBegin: (_offset, _length, line) => enter({}, line),
      onArrayBegin: (_offset, _length, line) => enter([], line),
      onObjectEnd: leave,
      onArrayEnd: leave,
      onObjectProperty(name, _offset, _length, line) {
        if (Object.hasOwn(parent, name))
          throw new JsonError(line + 1, `The key ${quoted(name)} is repeated. Keep one.`);
        key = name;
      },
      onLiteralValue: (value, offset, length, line) =>
        add(value, line, typeof value === "number" ? text.slice(offset, offset + length) : undefined),
      onError(code, _offset, _length, line, column) {
        const cause = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
        throw new JsonError(line + 1, `This is not valid JSON: ${cause.toLowerCase()} at column ${column + 1}.`);
      },
    },
    { allowTrailingComma: true },
  );
  return root[0];
}

/** The list or object that a text spells, if it spells one. */
export function structureIn(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}
