"""Types' names as extra training rows, for the types that have few examples."""

import numpy as np
from scipy import sparse

from sayso_core.examples import Examples, Inputs, Labels

# Clone families of a type. On held-out parts of BANKING77 and CLINC150, names added 1.5 to 3 points
# of accuracy with 4 examples a type, half a point with 10, and nothing with 25.
FEW = 20


def with_names(examples: Examples, names: Inputs) -> Examples:
    """The examples, then the name of each type that has a few, as a member of that type alone.

    `names` has a row for every type. Each name is a family of its own.
    """
    families = examples.families_by_type()
    types = np.flatnonzero((families > 0) & (families <= FEW))
    if not len(types):
        return examples
    inputs, labels, names = examples.inputs, examples.labels, names.take(types)
    named = Labels.from_lists(labels.types, types[:, None].tolist())
    groups = np.unique_inverse(examples.groups).inverse_indices
    return Examples(
        Inputs(
            [*inputs.texts, *names.texts],
            [*inputs.tokens, *names.tokens],
            np.concatenate([inputs.vectors, names.vectors]),
        ),
        Labels(
            sparse.vstack([labels.yes, named.yes], format="csr"),
            sparse.vstack([labels.no, named.no], format="csr"),
            np.append(labels.complete, named.complete),
        ),
        np.append(groups, len(groups) + types),
        np.append(examples.counts, np.ones_like(types)),
        examples.multi_label,
    )
