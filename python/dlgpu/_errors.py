"""One exception for each dlgpu_status."""


class Error(Exception):
    """Any failure. Its text is the C library's sentence, and `native` the driver's code or 0."""

    native = 0


class UnavailableError(Error):
    """There is no such device, driver, compiler or library here."""


class InvalidError(Error, ValueError):
    """The caller's mistake. Nothing was done."""


class OutOfMemoryError(Error, MemoryError):
    """Of the host or the device."""


class UnsupportedError(Error):
    """It is valid, but not on this device or back end."""


class CompileError(Error):
    """Its text holds the compiler's whole log."""


class NotFoundError(Error):
    """A kernel, a variable or a file."""


class NoSuchKernelError(NotFoundError, AttributeError):
    """For a kernel that was asked for as an attribute, so that hasattr works."""


class LimitError(Error):
    """Past a limit of the device or of dlgpu."""


class DeviceLostError(Error):
    """A kernel has faulted, and its context is of no more use."""


class ForkedError(Error):
    """A driver was started before this process was forked."""


class DriverError(Error):
    """Any other failure of a driver."""


_CLASSES = {
    "DLGPU_ERR_UNAVAILABLE": UnavailableError,
    "DLGPU_ERR_INVALID": InvalidError,
    "DLGPU_ERR_OUT_OF_MEMORY": OutOfMemoryError,
    "DLGPU_ERR_UNSUPPORTED": UnsupportedError,
    "DLGPU_ERR_COMPILE": CompileError,
    "DLGPU_ERR_NOT_FOUND": NotFoundError,
    "DLGPU_ERR_LIMIT": LimitError,
    "DLGPU_ERR_DEVICE_LOST": DeviceLostError,
    "DLGPU_ERR_FORKED": ForkedError,
    "DLGPU_ERR_DRIVER": DriverError,
}

# Tracebacks show the names that a user writes.
for _class in (Error, NoSuchKernelError, *_CLASSES.values()):
    _class.__module__ = "dlgpu"


def error_for(status: str, sentence: str, native: int) -> Error:
    """What the extension raises."""
    error = _CLASSES.get(status, Error)(sentence)
    error.native = native
    return error
