import fc from "fast-check";
import { expect, test } from "vitest";
import { documentsIn, yamlText } from "../../src/files/yaml.ts";

test("any text that is written reads back the same, with more of the document after it", () => {
  const piece = fc.constantFrom(..."a1-#:|'\"{ \t\n\r\u00a0\u2028", "no", "007", "...", "\n\n");
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 6 }), (prompt) => {
      const [{ value }] = documentsIn("suite.yaml", `${yamlText({ prompt })}\n# Next.\nseeds: 1\n`);
      expect(value).toEqual({ prompt, seeds: 1 });
    }),
    { seed: 1, numRuns: 2000 },
  );
});
