"""From the winning words back to a text with capitals, punctuation and spaces."""

import unicodedata
from itertools import pairwise

import numpy as np

from tcrowd_desktop.domain.arrays import Floats, Ints, Objects, sum_by
from tcrowd_desktop.kinds.text.constants import CONSTANTS as C
from tcrowd_desktop.kinds.text.network import Network, first_best
from tcrowd_desktop.kinds.text.vocabulary import Vocabulary


def spell(network: Network, texts: Objects, winners: Ints, vote: Floats) -> Objects:
    """Each task's text. `winners` are the candidates of its words, in order, and `vote` is each answer's weight.
    Where an answer has just these words, the result is an answer as it was typed."""
    place = np.full(len(network.slot), -1)
    place[winners] = np.arange(len(winners))
    token_place = place[network.token_candidate]
    tokens = np.flatnonzero(token_place >= 0)
    answer, at = network.token_answer[tokens], token_place[tokens]
    task = network.slot_task[network.slot[winners]]
    ends = np.searchsorted(task, np.arange(network.n_tasks + 1))

    # A form is voted on by the answers that have the winning neighbours too, because a full stop or a capital at the
    # edge of a shortened answer does not belong inside the whole one.
    last = np.diff(network.token_answer, append=-1)[tokens] != 0
    first = np.diff(network.token_answer, prepend=-1)[tokens] != 0
    next_fits = np.where(last, at + 1 == ends[task[at] + 1], np.roll(token_place, -1)[tokens] == at + 1)
    previous_fits = np.where(first, at == ends[task[at]], np.roll(token_place, 1)[tokens] == at - 1)
    weight = np.log1p(vote)[answer] * np.where(next_fits, 1, 1e-4) * np.where(previous_fits, 1, 1e-2)
    n_forms = len(network.vocabulary.forms)
    keys, inverse = np.unique(at * n_forms + network.token_form[tokens], return_inverse=True)
    capitalised = np.array([form[1:].islower() and not form.islower() for form in network.vocabulary.forms])
    support = sum_by(inverse, weight, len(keys)) * np.where(capitalised[keys % n_forms], C.capital, 1)
    forms = [network.vocabulary.forms[k] for k in (keys[first_best(support, keys // n_forms)] % n_forms).tolist()]

    n_winning = np.bincount(answer, minlength=len(texts))
    whole = (n_winning == network.length) & (n_winning == np.diff(ends)[network.task])
    typed = first_best(np.where(whole, sum_by(answer, support[inverse], len(texts)), -1), network.task)
    merged = texts[typed]
    for k, (start, end) in enumerate(pairwise(ends.tolist())):
        if not whole[typed[k]]:
            merged[k] = _joined(forms[start:end], network.vocabulary)
    return merged


def _joined(forms: list[str], vocabulary: Vocabulary) -> str:
    """Forms from different answers get a space between them where they would run into one word."""
    spaced = [
        form if form[-1].isspace() or len(vocabulary.encode_forms(form + after)) == 2 else f"{form} "
        for form, after in pairwise(forms)
    ]
    return unicodedata.normalize("NFC", "".join([*spaced, forms[-1]]).strip())
