# yaml-language-server: $schema=../../suite.schema.json
#
# A bake-off of real models, with no key and no bill: is SmolLM2's 360M model better at sums than its 135M one?
# The cases are synthetic and model-written, and their answers are computed.
#
# Serve both models with llama.cpp or Ollama, as docs/local-models.md shows, and export LOCAL_BASE_URL and LOCAL_API_KEY.
name: local-models

decision:
  statement: Serve the larger model if it is better at sums.

seeds: 1 # at temperature 0, a repeat adds next to nothing
maxOutputTokens: 32
budgetUsd: 1 # required, though nothing is spent
concurrency: 4 # a local server has few slots, and the wait for one counts as latency

prompt:
  system: Answer with one number.

cases: cases.jsonl

entries:
  - id: smol-135m
    role: incumbent
    provider: local
    model: SmolLM2-135M-Instruct
    params: { temperature: 0 }
    price: { input: 0, output: 0 }

  - id: smol-360m
    provider: local
    model: SmolLM2-360M-Instruct
    params: { temperature: 0 }
    price: { input: 0, output: 0 }

graders:
  - { type: number, errorType: wrong-sum }
