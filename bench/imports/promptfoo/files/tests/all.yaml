- vars: ../data/vars.yaml
  assert: [{ type: icontains, value: "{{city}}" }]
- vars: { text: file://data/note.txt }
  assert: [{ type: contains, value: "{{text}}" }]
- vars: { text: file://data/order.json }
  assert: [{ type: equals, value: file://data/note.txt }]
- vars: { text: file://data/vars.yaml }
  assert: [{ type: javascript, value: output.includes(JSON.parse(context.vars.text).city) }]
