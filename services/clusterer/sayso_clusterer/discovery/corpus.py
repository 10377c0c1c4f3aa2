"""Two periods of a project's traffic, and what a model version makes of them.

Texts and vectors are read only for the new traffic, and for bounded samples of the earlier traffic
and of the training rows. Of the rest of the project, only ids are read.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sayso_clusterer.corpus import Corpus
from sayso_clusterer.discovery.trends import Tally, tally
from sayso_core.database import Scope, Transaction
from sayso_core.errors import ConflictError
from sayso_core.examples import Floats, Labels, Mask, Progress, Rows
from sayso_core.models import calling
from sayso_core.models.schemas import Version
from sayso_core.models.training_set import training_labels
from sayso_core.models.versions import ROW_KEYS, version_arrays
from sayso_core.neighbours import Vectors
from sayso_core.records.columns import integer_columns
from sayso_core.records.discoveries import Periods
from sayso_core.records.reductions import Families, Members, current_reduction, load_members
from sayso_core.records.utterances import texts_of

Ids = NDArray[np.int32]

MIN_EARLIER_SAMPLE = 20_000  # utterances; the sample is as large as the new traffic if that is more
MAX_LEARNED = 20_000  # families of training rows


class Answers(NamedTuple):
    """A version's answer for each of some families. Columns are its types."""

    margins: Floats  # confidence less the threshold
    best: Rows
    routed: sparse.csr_array  # bool: the types that apply, and none if it was declined

    @property
    def declined(self) -> Mask:
        declined: Mask = np.diff(self.routed.indptr) == 0
        return declined


class HeldOutAnswers(NamedTuple):
    """What a version would have answered for utterances that it knows only from their own label.

    A model routes its training rows far better than new ones, so counting its answers for them
    would make every hard type seem to fall. Leaving them out would make every much labelled type
    seem to rise. An utterance with a labelled clone is not among them: a new one would have that
    clone too.
    """

    lone: Ids  # all such utterances
    tested: Ids  # ascending: those with a held-out answer, which after an 80/20 split is a fifth
    routed: sparse.csr_array  # a row for each of `tested`


@dataclass(frozen=True)
class Traffic:
    scope: Scope
    version: Version
    new: Members
    earlier: Members  # a random sample
    earlier_utterances: int
    corpus: Corpus  # the families of both
    same_vectors: bool  # the corpus has the vectors that the version would make
    learned: Vectors
    held_out: HeldOutAnswers

    @classmethod
    def load(cls, db: Transaction, version: Version, periods: Periods) -> "Traffic":
        reduction = current_reduction(db)
        members = load_members(db, reduction)
        new, earlier = (_imported(db, members, ids) for ids in periods)
        if not len(new):
            raise ConflictError("The utterances of that traffic have all been erased.")
        sample = _sample(earlier, max(MIN_EARLIER_SAMPLE, len(new)))
        row_keys = version_arrays(db, version.version, "model", ROW_KEYS)[ROW_KEYS]
        trained_on = members.family_ids[np.isin(members.utterance_ids, row_keys)]
        learned = _sample(np.unique(trained_on), MAX_LEARNED)
        asked = np.unique(members.family_ids[np.concatenate([new, sample])])
        corpus = Corpus.load(db, reduction, np.union1d(asked, learned).tolist())
        return cls(
            db.scope,
            version,
            Members(*(column[new] for column in members)),
            Members(*(column[sample] for column in members)),
            len(earlier),
            part_of(corpus, asked),
            (reduction.rule_version, reduction.encoder) == (version.rule_version, version.encoder),
            corpus.vectors[np.searchsorted(corpus.families.ids, learned)],
            _held_out(db, version, members, row_keys),
        )

    def rows_of(self, family_ids: Ids) -> Rows:
        return np.searchsorted(self.corpus.families.ids, family_ids)

    def answers(self, progress: Progress) -> Answers:
        """For each family of the corpus, by its representative."""
        version, texts = self.version, self.corpus.families.texts
        vectors = self.corpus.vectors if self.same_vectors else None
        columns = {each.id: column for column, each in enumerate(version.types)}
        confidence, best, routed = list[float](), list[int](), list[list[int]]()
        for reply in calling.predict(  # asked for scores, a tree does not work out its reasons
            self.scope, version.version, version.settings, texts, scores=True, vectors=vectors
        ):
            for answer in reply.predictions:
                choices = [columns[each.type] for each in answer.choices]
                confidence.append(answer.confidence)
                best.append(choices[0] if choices else 0)
                routed.append([] if answer.out_of_scope else choices[: answer.applying])
            progress(len(best), len(texts))
        margins = np.array(confidence, np.float32) - np.float32(version.threshold)
        return Answers(margins, np.array(best), Labels.from_lists(len(columns), routed).yes)

    def tally(self, period: Members, answers: Answers) -> Tally:
        """A period's routed traffic, as if the version had learned none of it by heart."""
        held_out, ids = self.held_out, period.utterance_ids
        rows, weights = self.rows_of(period.family_ids), np.ones(len(ids))
        lone, tested = np.isin(ids, held_out.lone), np.isin(ids, held_out.tested)
        if tested.any():
            rows[tested] = len(answers.best) + np.searchsorted(held_out.tested, ids[tested])
            weights[lone] = tested[lone] * lone.sum() / tested.sum()
        routed = sparse.vstack([answers.routed, held_out.routed], format="csr")[rows]
        return tally(routed, weights, period.conversation_ids)


def part_of(corpus: Corpus, family_ids: Ids, sizes: NDArray[np.int64] | None = None) -> Corpus:
    """Some of the families, in order of id, perhaps with other numbers of utterances."""
    whole = corpus.families
    rows = np.searchsorted(whole.ids, family_ids)
    families = Families(
        whole.ids[rows],
        whole.sizes[rows] if sizes is None else sizes,
        whole.vector_keys[rows],
        [whole.texts[row] for row in rows],
        [whole.terms[row] for row in rows],
    )
    return replace(corpus, families=families, vectors=corpus.vectors[rows])


def wordings(db: Transaction, period: Members, family_ids: Ids) -> dict[int, tuple[str, list[int]]]:
    """Each family's commonest wording in a period, and its utterances with one of those first.

    The family's own representative may be much older, and a group's name must be made only of the
    utterances that it lists, for their erasure to reach it.
    """
    wanted = np.isin(period.family_ids, family_ids)
    ids, families = period.utterance_ids[wanted].tolist(), period.family_ids[wanted].tolist()
    texts = texts_of(db, ids)
    if len(texts) < len(ids):
        raise ConflictError("Some of the traffic was erased while it was being read. Look again.")
    members = defaultdict(list)
    for utterance, family in zip(ids, families, strict=True):
        members[family].append(utterance)
    uses = Counter(texts.values())
    for clones in members.values():
        clones.sort(key=lambda id_: (-uses[texts[id_]], len(texts[id_])))
    return {family: (texts[clones[0]], clones) for family, clones in members.items()}


def _imported(db: Transaction, members: Members, imports: Sequence[int]) -> Rows:
    [ids] = integer_columns(
        db,
        ["id"],
        "utterances WHERE project_id = %(project)s AND import_id = ANY(%(imports)s::int[])",
        imports=imports,
    )
    return np.flatnonzero(np.isin(members.utterance_ids, ids))


def _sample(values: NDArray[np.integer], size: int) -> Rows:
    return np.sort(np.random.default_rng(0).permutation(values)[:size]).astype(np.intp)


def _held_out(db: Transaction, version: Version, members: Members, row_keys: Ids) -> HeldOutAnswers:
    labelled = np.isin(members.utterance_ids, training_labels(db, version)[0])
    families = members.family_ids[labelled]
    alone = members.utterance_ids[labelled][np.bincount(families)[families] == 1]
    stored = version_arrays(db, version.version, "held_out", "rows", "confidence", "chosen")
    tested, places, _ = np.intersect1d(row_keys[stored["rows"]], alone, return_indices=True)
    sure = stored["confidence"][places] >= version.threshold
    routed = sparse.csr_array(stored["chosen"][places] & sure[:, None])
    return HeldOutAnswers(np.intersect1d(row_keys, alone), tested, routed)
