providers: [file://providers.json]
prompts: file://chat.json
defaultTest:
  assert: [{ type: icontains, value: "{{input}}" }]
tests:
  - vars: { tone: terse, input: "yes" }
  - vars: { tone: "\"warm\"\nand kind", input: oslo }
