"""Fit the claim reader's weights: `python -m tests.fitting DIALOGUES [LANGUAGE...]`.

DIALOGUES is the training split of the Schema-Guided Dialogue dataset, as `examples.from_dialogues` describes it.
It is used for English alone. The same input gives the same weights.
"""

import gzip
import json
from functools import partial
from pathlib import Path

import click
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from evaluations.language.claims import model
from evaluations.language.claims.clauses import clauses, sentences
from evaluations.language.claims.vocabulary import LANGUAGES, vocabulary_of
from tests.fitting import examples

ROUNDS = 3
STRENGTH = 4
SMALLEST_WEIGHT = 0.04


def clauses_of(text, language):
    found = sentences(text.split(), language)
    return [each for sentence in found for each in clauses(sentence.tokens, sentence.asks, vocabulary_of(language))]


class Fitting:
    """An example is labelled whole. Which clause of it earns a yes is not known, so each round takes the likeliest."""

    def __init__(self, labelled, language):
        split = [(example, found) for example in labelled if (found := clauses_of(example.text, language))]
        self.examples = [example for example, _ in split]
        self.starts = np.cumsum([0, *(len(found) for _, found in split)])
        self.words = CountVectorizer(analyzer=partial(model.features, vocabulary=vocabulary_of(language)), min_df=2)
        self.rows = self.words.fit_transform(clause for _, found in split for clause in found).astype(float)

    def weights(self, question):
        spans = [
            (example, range(self.starts[number], self.starts[number + 1]))
            for number, example in enumerate(self.examples)
            if question in example.answers
        ]
        noes = [(row, example.weight) for example, span in spans if not example.answers[question] for row in span]
        yeses = [(span, example.weight) for example, span in spans if example.answers[question]]
        chosen = [(span[0], weight) for span, weight in yeses if len(span) == 1]
        for _ in range(ROUNDS):
            rows, weights = zip(*noes, *chosen, strict=True)
            labels = [False] * len(noes) + [True] * len(chosen)
            fitted = LogisticRegression(
                C=STRENGTH, solver="liblinear", dual=True, fit_intercept=False, max_iter=300, tol=0.01, random_state=0
            )
            fitted.fit(self.rows[list(rows)], labels, sample_weight=weights)
            scores = self.rows @ fitted.coef_[0]
            chosen = [(max(span, key=scores.__getitem__), weight) for span, weight in yeses]
        named = zip(self.words.get_feature_names_out(), fitted.coef_[0], strict=True)
        return {name: round(weight, 2) for name, weight in named if abs(weight) >= SMALLEST_WEIGHT}


@click.command()
@click.argument("dialogues", type=click.Path(exists=True, path_type=Path))
@click.argument("languages", nargs=-1, type=click.Choice(LANGUAGES))
def main(dialogues, languages):
    for language in languages or LANGUAGES:
        labelled = examples.from_sentences(examples.sentences_in(language), language)
        fitting = Fitting(labelled + (examples.from_dialogues(dialogues) if language == "en" else []), language)
        for question in examples.QUESTIONS:
            weights = fitting.weights(question)
            text = json.dumps(weights, ensure_ascii=False, separators=(",", ":"))
            model.file_of(question, language).write_bytes(gzip.compress(text.encode(), mtime=0))
            click.echo(f"{language} {question}: {len(weights):,} weights")


if __name__ == "__main__":
    main()
