"""Has Inspect write its logs into the current folder, and saves its own reading of them as scores.json."""

import json

from inspect_ai import Epochs, Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.scorer import answer, choice, exact, f1, includes, match, model_graded_qa, pattern, value_to_float
from inspect_ai.solver import generate, multiple_choice, system_message

MODELS = ["openai/sim-old", "openai/sim-next"]
CITIES = ["Oslo", "New York", "Straße", "St. Ives"]


def task(name, scorer, epochs=3, choices=False):
    samples = [
        Sample(
            id=f"set/{number}" if number % 2 else number,
            input=f"Question {number}. " + "It is a long one. " * number + f"Name <{target}>.",
            target=target,
            choices=CITIES if choices else None,
        )
        for number in range(1, 13)
        for target in ["ABCD"[number % 4] if choices else CITIES[number % 4]]
    ]
    solver = multiple_choice() if choices else [system_message("Be brief."), generate()]
    return Task(name=name, dataset=samples, solver=solver, scorer=scorer, epochs=epochs)


def tasks():
    return [
        task("includes", includes()),
        task("includes-cased", includes(ignore_case=False), epochs=1),
        task("match", match()),
        task("exact", exact()),
        task("pattern", pattern(r"ANSWER: (.+)")),
        task("answer", answer("line")),
        task("choice", choice(), choices=True),
        task("model-graded", model_graded_qa(model="openai/sim-judge")),
        task("two-scorers", [includes(), match()]),
        task("fractions", f1()),
        task("best-epoch", match(), epochs=Epochs(3, "max")),
    ]


number = value_to_float()
logs = [
    {
        "task": f"{log.eval.task}-{log_format}",
        "file": log.location,
        "model": log.eval.model.removeprefix("openai/"),
        "accuracies": [
            (score.metrics.get("accuracy") or score.metrics["mean"]).value for score in log.results.scores
        ],
        "passes": {
            f"{sample.id} {sample.epoch}": all(number(score.value) == 1 for score in sample.scores.values())
            for sample in log.samples
        },
    }
    for log_format in ["eval", "json"]
    for log in eval(tasks(), model=MODELS, log_dir="logs", log_format=log_format, display="none", max_retries=0)
]
with open("scores.json", "w") as file:
    json.dump(logs, file)
