providers: [file://providers.json]
prompts: file://prompt.txt
tests: [file://tests/*.yaml, file://tests/more.jsonl]
