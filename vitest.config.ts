import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const project = (name: string, include: string[], exclude: string[] = []) => ({
  extends: true as const,
  test: { name, include, exclude },
});

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 300_000,
    // Many tests only wait, for a retry or a poll, so even two cores can keep four going.
    maxWorkers: Math.max(4, availableParallelism()),
    env: {
      AWS_EC2_METADATA_DISABLED: "true",
      CDK_DISABLE_CLI_TELEMETRY: "true",
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
    },
    projects: [
      // `npm test` needs only Node. The others need moto, Chromium, real models and the npm registry.
      project("local", ["test/**/*.test.ts"], ["test/{moto,browser,live,package}/**"]),
      {
        extends: true,
        test: { name: "moto", include: ["test/moto/**/*.test.ts"], globalSetup: "test/moto/global-setup.ts" },
      },
      project("browser", ["test/browser/**/*.test.ts"]),
      {
        extends: true,
        test: {
          name: "live",
          include: ["test/live/**/*.test.ts"],
          globalSetup: "test/live/harness/install.ts",
          testTimeout: 600_000,
        },
      },
      project("package", ["test/package/**/*.test.ts"]),
    ],
  },
});
