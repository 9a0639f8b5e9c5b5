"""Refusals that front ends show as they are. Any other exception is a bug."""


class TCrowdError(Exception):
    """One sentence that names the cause."""


class InputError(TCrowdError, ValueError):
    """A file, value or name that cannot be used."""


class StorageError(TCrowdError):
    """A project that cannot be read or written."""


class Cancelled(TCrowdError):
    def __init__(self, message: str = "Cancelled; nothing was changed.") -> None:
        super().__init__(message)
