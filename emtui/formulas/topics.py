"""A topic model's formulas. Its hidden values are the topics of single words."""

from typing import cast

import numpy as np

from emtui.core.expressions import Term
from emtui.core.views import letter
from emtui.formulas import bayes, m_step
from emtui.formulas.layout import Equation, Paragraph, Sentence
from emtui.formulas.structure import Formulas
from emtui.models.lda.documents import mean_log, minus_divergence
from emtui.models.lda.model import Topics
from emtui.pictures.memo import remembered
from emtui.pictures.scene import Scene, inferred
from emtui.pictures.words import score_text


def _start(scene: Scene, row: int) -> list[Paragraph]:
    model, topics = cast(Topics, scene.problem.model), scene.frame.params["topics"]
    cost = -remembered(model, "cost", lambda: minus_divergence(topics, model.eta).sum(), topics)
    bound = scene.frame.score
    formula = Term("Σ documents' bounds", bound + cost) - Term("topics' cost", cost)
    why = (
        "log L would sum over the topic of every word, which is out of reach, so EM climbs a "
        "bound on it. The cost grows as topics leave their prior."
    )
    return [[Equation("bound", formula, bound, write=score_text), Sentence(why, 1)]]


def _e_step(scene: Scene, row: int) -> list[Paragraph]:
    from scipy.special import digamma

    model, params = cast(Topics, scene.problem.model), scene.frame.params
    found = inferred(scene.problem, params, np.array([row])).responsibilities[0]
    topic, prior, length = int(found.argmax()), Term("prior", model.alpha), model.lengths[row]
    name, gamma = letter(topic), found * (model.k * model.alpha + length)
    own = prior + Term(f"Σ r({name})", gamma[topic] - model.alpha)
    whole = Term("k", model.k) * prior + Term("words", length)
    share = Equation(f"share({name})", own / whole, found[topic], topic, 0.6)
    if not length:
        return [[share]]
    document = model.corpus.counts[[row]]
    word, topics = document.indices[document.data.argmax()], params["topics"]
    spelt, chances = model.corpus.words[word], digamma(topics[:, word]) - digamma(topics.sum(1))
    joint = bayes.Joint({"θ{z}": mean_log(gamma), "β{z}": chances})
    rule = bayes.shares(joint, np.exp(joint.heights - np.logaddexp.reduce(joint.heights)))
    words = (
        f"r shares out the word '{spelt}'. θ is the document's use of a topic and β the topic's "
        "use of the word, each averaged in logs."
    )
    again = "The Σ is over its words. The shares and r are worked in turn until they settle."
    return [[*rule, Sentence(words, 1)], [share, Sentence(again, 2)]]


def _m_step(scene: Scene) -> list[Paragraph]:
    words = "A topic's chance of a word is its expected count there, with the prior added to each."
    return m_step.of_blocks(scene, cast(Topics, scene.problem.model).updates, words)


LDA = Formulas(_start, _e_step, _m_step, lambda scene: [])
