"""From scores to a text. Each slot's best word may make no sense beside the next, as in "Nobody one came"."""

import numpy as np
import pandas as pd

from tcrowd_desktop.domain.arrays import Floats, Ints
from tcrowd_desktop.kinds.text.network import Network

_FIRM = 0.75  # the share of answers with a word in a slot


def best_path(network: Network, score: Floats) -> Ints:
    """Each slot's best candidate. Where those would join words that no answer has side by side, it is the best text
    that does not. Scores are above 0."""
    winners, size = network.best(score), len(score)
    links = pd.unique(_links(network, network.token_candidate, network.token_answer))
    words = winners[network.word[winners] > 0]
    wanted = _links(network, words, network.candidate_task[words])
    task_of = np.append(network.candidate_task, np.arange(network.n_tasks))
    broken = np.bincount(network.candidate_task[words], minlength=network.n_tasks) == 0
    missing_links: Ints = wanted[pd.Index(links).get_indexer(wanted) < 0]
    ends = np.array(np.divmod(missing_links, len(task_of)))
    # Where nearly all answers have a word in both slots, they only heard them differently, and any pair may be right.
    filled = (np.bincount(network.token_slot) / network.size[network.slot_task])[network.slot]
    loose = np.append(filled < _FIRM, np.ones(network.n_tasks, bool))
    loose[network.token_candidate[network.length[network.token_answer] == 1]] = True  # such as a lone "?"
    broken[task_of[ends[0, loose[ends].any(axis=0)]]] = True

    # Viterbi's algorithm on those tasks. Candidates are in the order of their slots, so sorted links are in order too.
    if_empty = np.ones(network.n_slots)
    if_empty[network.slot[network.empty]] = score[network.empty]
    gain = np.append(np.log(score / if_empty[network.slot]), np.zeros(network.n_tasks))
    link_tasks: Ints = task_of[links % len(task_of)]
    broken_links: Ints = links[broken[link_tasks]]
    after, before = np.divmod(np.sort(broken_links), len(task_of))
    best: dict[int, tuple[float, int]] = {}
    for node, earlier, own in zip(after.tolist(), before.tolist(), gain[after].tolist(), strict=True):
        total = own + (best[earlier][0] if earlier < size else 0)
        if node not in best or total > best[node][0]:
            best[node] = total, earlier
    path = []
    for node in (size + np.flatnonzero(broken)).tolist():
        while (node := best[node][1]) < size:
            path.append(node)
    is_broken = broken[network.candidate_task[network.empty]]
    for chosen in (network.empty[is_broken], np.array(path, np.int64)):
        winners[network.slot[chosen]] = chosen
    return _without_repeats(network, winners, score)


def _links(network: Network, candidates: Ints, text: Ints) -> Ints:
    """One number for each pair of neighbours in these texts. After the candidates, each task has a node that stands
    for its start and its end."""
    edge, nodes = len(network.slot) + network.candidate_task[candidates], len(network.slot) + network.n_tasks
    first, last = np.diff(text, prepend=-1) != 0, np.diff(text, append=-1) != 0
    return np.append(
        candidates * nodes + np.where(first, edge, np.roll(candidates, 1)), (edge * nodes + candidates)[last]
    )


def _without_repeats(network: Network, winners: Ints, score: Floats) -> Ints:
    """Where answers put a word in different places, it can win in both. This empties its weakest slots, until the
    task has the word no more often than some answer has."""
    slots = network.slot[network.empty]
    optional = network.word[winners[slots]] > 0
    slots, empty = slots[optional], network.empty[optional]
    key = network.candidate_task * len(network.vocabulary.words) + network.word  # per candidate: its task and word
    group, keys = pd.factorize(key[winners[slots]])
    group_of = pd.Index(keys).get_indexer(key)
    tokens = np.flatnonzero(group_of[network.token_candidate] >= 0)
    in_answer = network.token_answer[tokens] * len(keys) + group_of[network.token_candidate[tokens]]
    in_answer, times = np.unique(in_answer, return_counts=True)
    most = np.zeros(len(keys), np.int64)
    np.maximum.at(most, in_answer % max(len(keys), 1), times)
    surplus = np.bincount(group_of[winners] + 1, minlength=len(keys) + 1)[1:] - most
    order = np.lexsort((score[winners[slots]] / score[empty], group))
    weakest = order[np.arange(len(order)) - np.searchsorted(group[order], group[order]) < surplus[group[order]]]
    winners = winners.copy()
    winners[slots[weakest]] = empty[weakest]
    return winners
