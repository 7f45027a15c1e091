"""Whether a command printed what the manual shows. A line of `...` stands for lines left out."""

import re

ELISION = "..."
ADDRESS = re.compile(r"0x[0-9a-f]{8,}")
MACHINE_NAME = re.compile(r"task clock|CPU timer|\bxmm\d+|\br(?:[a-d]x|[sd]i|bp)\b")
FIGURE = re.compile(r"(?<![\w:.])[-+]?\d+(?:\.\d+)?(?![\w:])")
# Columns of figures, a comparison's marks, and offsets in machine code. Any may be blank.
COLUMNS = re.compile(r"^(?:\s*(?:[-+]?[\d.]+%?|[-*~]|[0-9A-F]{4})(?=\s))+")
TWO_PLACES = re.compile(r"(?<![\d.])\d+\.\d\d(?!\d)")
ROW = re.compile(r"\s*\d+\.\d\d%?\s")
DURATION = re.compile(r" *\d+\.\d\d (?:µs|ms|s)\b")
# Where a call's time went, which names only what happened, and may move to a line of its own.
USAGE = re.compile(r"(?<=\S)(?:  ;|:) [^;:]* in GC, .*")
# The mark of a poor fit, which a busy machine may give to any power.
FIT_MARK = re.compile(r"(?<=n\^\d\.\d)[?!]")
EXACT = ("trace: ", "$")

# Wide enough for another processor, and for a clock that gives a run some 70 samples.
SHARE_TOLERANCE = 30
MINOR_SHARE = 15
LARGE_COUNT = 1000
COUNT_FACTOR = 10
WORDS_NEAR_CUT = 3


def is_elision(line):
    return line.strip() == ELISION


def exact_faults(shown, printed):
    """The lines are the same, in order, but for addresses."""
    pattern = "".join(
        r"(?:.*\n)+" if is_elision(line) else re.escape(ADDRESS.sub("0x", line)) + "\n"
        for line in shown)
    text = "".join(ADDRESS.sub("0x", line) + "\n" for line in printed)
    return [] if re.fullmatch(pattern, text) else ["the output differs"]


def words(line):
    """What stays from run to run: the words, names and source positions."""
    return FIGURE.sub("N", MACHINE_NAME.sub("NAME", COLUMNS.sub("", line))).split()


def share(line):
    """Percentages and seconds have two decimals, and the manual's runs are short."""
    return max(map(float, TWO_PLACES.findall(line)), default=0)


def is_large_count(figure):
    return figure.isdigit() and int(figure) >= LARGE_COUNT


def is_minor(line):
    return (ROW.match(line) and share(line) < MINOR_SHARE
            and not any(map(is_large_count, FIGURE.findall(line))))


def counts_agree(shown, printed):
    pairs = zip(reversed(FIGURE.findall(shown)), reversed(FIGURE.findall(printed)))
    return all(1 / COUNT_FACTOR < float(real) / float(count) < COUNT_FACTOR
               for count, real in pairs if is_large_count(count))


def words_agree(shown, printed):
    """Where a row is cut to fit the screen depends on the widths of the other rows."""
    end = len(words(shown)) - WORDS_NEAR_CUT if shown.endswith("…") else None
    return words(shown)[:end] == words(printed)[:end]


def untimed(line):
    return DURATION.sub(" TIME", USAGE.sub("", FIT_MARK.sub("", line)))


def resembles(shown, printed):
    shown, printed = untimed(shown), untimed(printed)
    if shown.startswith(EXACT):
        return shown == printed
    return (words_agree(shown, printed) and counts_agree(shown, printed)
            and abs(share(shown) - share(printed)) <= SHARE_TOLERANCE)


def loose_faults(shown, printed):
    """Each line resembles a printed one of its own, in any order. Sampling may miss a row with a
    minor share, but not most of the rows."""
    unmatched, missing = list(printed), []
    for line in shown:
        match = next((other for other in unmatched if resembles(line, other)), None)
        if match is not None:
            unmatched.remove(match)
        elif not is_elision(line):
            missing.append(line)
    minor = list(filter(is_minor, missing))
    excused = minor if 2 * len(minor) <= sum(1 for line in shown if ROW.match(line)) else []
    return [f"no line is like: {line}" for line in missing if line not in excused]


def unweighed_faults(shown, printed):
    """The same without the columns of figures, for shares that depend on the processor."""
    return loose_faults(*([COLUMNS.sub("", line) for line in text] for text in (shown, printed)))
