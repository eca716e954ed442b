import { z } from "zod";

const Grading = z.looseObject({ componentResults: z.array(z.looseObject({})).nullish() }).nullish();

/** Older results files list the results in the order in which they finished. Only this says where each belongs. */
export const Table = z.object({
  head: z.object({ prompts: z.array(z.object({ display: z.string().nullish() })) }),
  body: z.array(
    z
      .object({
        vars: z.unknown().optional(),
        test: z.looseObject({}).nullish(),
        outputs: z.array(
          z
            .object({
              pass: z.boolean(),
              text: z.unknown().optional(),
              prompt: z.string().nullish(),
              provider: z.string().nullish(),
              latencyMs: z.number().nullish(),
              gradingResult: Grading,
            })
            .nullable(),
        ),
      })
      .nullable(),
  ),
});

export const Unplaced = z.looseObject({
  provider: z.looseObject({ id: z.string(), label: z.string().nullish() }).nullish(),
  prompt: z.looseObject({ raw: z.string(), display: z.string().nullish() }),
  response: z.looseObject({ output: z.unknown().optional() }).nullish(),
  success: z.boolean(),
  latencyMs: z.number().nullish(),
  gradingResult: Grading,
});
type Unplaced = z.infer<typeof Unplaced>;

/** Gives each result the test and the column of its cell, as later versions write them. Undefined if one has no cell. */
export function placed(results: Unplaced[], { head, body }: z.infer<typeof Table>): object[] | undefined {
  const waiting = new Map<string, Unplaced[]>();
  for (const result of results) {
    const key = JSON.stringify([result.success, result.latencyMs, result.gradingResult, result.prompt.raw]);
    if (!waiting.get(key)?.push(result)) waiting.set(key, [result]);
  }

  const found = body.flatMap((row, testIdx) => {
    const checked = row?.outputs.map((cell) => cell?.gradingResult?.componentResults?.map((each) => each.assertion));
    // Checks stop at the first failure, so the longest list is the nearest to the test's own.
    const [longest] = (checked ?? []).filter((list) => list !== undefined).sort((a, b) => b.length - a.length);
    const repeatGroupId = JSON.stringify([row?.vars, row?.test ?? longest]);
    return (row?.outputs ?? []).flatMap((cell, promptIdx) => {
      if (!cell) return [];
      const display = head.prompts[promptIdx]?.display;
      const inColumn = ({ provider, prompt }: Unplaced): boolean =>
        (!display || !prompt.display || display === prompt.display) &&
        (!cell.provider || !provider || [provider.id, provider.label].includes(cell.provider));
      const alike = waiting.get(JSON.stringify([cell.pass, cell.latencyMs, cell.gradingResult, cell.prompt])) ?? [];
      // Two columns can have one name. A cell's text ends with its reply, unless that was no text.
      const exact = alike.findIndex(
        (each) => inColumn(each) && String(cell.text).endsWith(String(each.response?.output)),
      );
      const at = exact < 0 ? alike.findIndex(inColumn) : exact;
      if (at < 0) return [];
      return alike
        .splice(at, 1)
        .map((result) => ({ ...result, testIdx, promptIdx, repeatGroupId, testCase: row?.test }));
    });
  });
  return found.length === results.length ? found : undefined;
}
