providers: [file://providers.json]
prompts: ["{{question}}|{{hint}}"]
tests: file://tests.csv
