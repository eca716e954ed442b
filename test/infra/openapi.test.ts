import { expect, test } from "vitest";
import { openApiDocument } from "../../src/api/openapi.ts";

test("docs/openapi.json is current (to rewrite it: npx vitest run test/infra/openapi -u)", async () => {
  await expect(`${JSON.stringify(openApiDocument(), null, 2)}\n`).toMatchFileSnapshot("../../docs/openapi.json");
});
