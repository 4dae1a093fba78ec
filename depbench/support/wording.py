"""Names, values and counts as short text."""


def printable(text: object) -> str:
    """One line, with a space for each character that cannot be printed."""
    line = str(text)
    return line if line.isprintable() else "".join(k if k.isprintable() else " " for k in line)


def plain(text: object, most: int = 1000) -> str:
    """One printable line of at most ``most`` characters, shortened in the middle."""
    line, tail = printable(text), (most - 1) // 2
    return line if len(line) <= most else f"{line[: most - 1 - tail]}…{line[-tail:]}"


def number(value: object) -> str:
    """A grid value, as ticks and titles show it."""
    if isinstance(value, float):
        return f"{value:.10g}".replace("-", "−", value < 0)
    return plain(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
