"""Stored arrays may come from anyone's archive, and Numba's kernels check no bounds."""

from sayso_core.errors import ConflictError


def check_fit(fits: bool) -> None:
    """Refuse a stored model or tree whose parts would lead a kernel outside its arrays."""
    if not fits:
        raise ConflictError("The stored model or tree is damaged: its parts do not fit together.")
