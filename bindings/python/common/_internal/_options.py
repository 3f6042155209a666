"""The values that the driver writes back into a list of JIT options."""

from . import once


@once
class WrittenInt(int):
    """What the library wrote. Passed as an option again, it means the value that it replaced."""

    given: object

    def __new__(cls, value: int, given: object) -> "WrittenInt":
        written = super().__new__(cls, value)
        written.given = given
        return written

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (int(self), self.given)
