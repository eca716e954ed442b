const MAX_PLACES_NAMED = 3;

/** `chosen`: decided for the user. `lost`: dropped or weakened. `todo`: must be settled before a run. */
export type NoteKind = "chosen" | "lost" | "todo";

interface KnownKeys {
  handled: readonly string[];
  harmless?: RegExp;
}

const HEADINGS: Record<NoteKind, string> = { chosen: "Chosen for you", lost: "Not carried over", todo: "Still to do" };

/** What a conversion has to say. A note that holds in many places is said once, with the places. */
export class Notes {
  readonly #places: Record<NoteKind, Map<string, Set<string>>> = {
    chosen: new Map(),
    lost: new Map(),
    todo: new Map(),
  };

  add(kind: NoteKind, text: string, place?: string): void {
    const places = this.#places[kind].get(text) ?? new Set();
    if (place !== undefined) places.add(place);
    this.#places[kind].set(text, places);
  }

  /** A loss that can change what is asked or what passes. It is still to do, so the suite is not called ready. */
  addChange(loss: string, advice: string, place?: string): void {
    this.add("lost", loss, place);
    this.add("todo", advice, place);
  }

  /**
   * Lists each key of `source` that is not `handled`, as a change unless it is known to be `harmless`. Values are left
   * out: one may be a secret.
   */
  addUnhandled(source: object, { handled, harmless }: KnownKeys, owner: string, place?: string): void {
    for (const key of Object.keys(source).filter((each) => !handled.includes(each))) {
      const name = `${owner} \`${key}\``;
      if (harmless?.test(key)) this.add("lost", `${name}.`, place);
      else this.addChange(`${name}.`, `${name} can change the test. Make up for it, or do without.`, place);
    }
  }

  list(kind: NoteKind): string[] {
    return [...this.#places[kind]].map(([text, places]) => {
      const more = places.size > MAX_PLACES_NAMED ? ` and ${places.size - MAX_PLACES_NAMED} more` : "";
      return places.size ? `${text} (${[...places].slice(0, MAX_PLACES_NAMED).join(", ")}${more})` : text;
    });
  }

  /** One paragraph for each of these kinds that has a note. */
  paragraphs(...kinds: NoteKind[]): string[] {
    return kinds.flatMap((kind) => {
      const items = this.list(kind).map((text) => `  - ${text.replaceAll("\n", "\n    ")}`);
      return items.length ? [[`${HEADINGS[kind]}:`, ...items].join("\n")] : [];
    });
  }
}
