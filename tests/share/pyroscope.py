"""A stand-in for Pyroscope, with its default limits.

The rules are those of pkg/ingester/pyroscope/ingest_handler.go, api/model/labelset and
pkg/validation in its sources.
"""

import re
import time
from collections import Counter
from urllib.parse import parse_qs, urlsplit

from tests.export.test_pprof_servers import (MEMORY, MOST_BYTES, MOST_SAMPLES, TIME, WALL,
                                             Pprof, scalar)
from tests.share.common import totals

NAME = re.compile(r"[\w./-]+(\{([\w.]+=[^,}]*,?)*\})?", re.ASCII)
OLDEST, NEWEST = -3600, 600  # Seconds from now.


def why_refused(pprof):
    if len(pprof.data) > MOST_BYTES or len(pprof.samples) > MOST_SAMPLES:
        return "the profile is too large"
    if set(map(pprof.value_type, pprof.types)) not in (TIME, WALL, MEMORY):
        return "the profile is not of one kind"
    if not OLDEST < scalar(pprof.top, 9) / 1e9 - time.time() < NEWEST:
        return "the profile is outside the ingestion window"


class Pyroscope:
    def __init__(self):
        self.is_down = False
        self.names = set()
        self.profiles = []

    def __call__(self, request):
        target = urlsplit(request.target)
        query = {key: value for key, [value] in parse_qs(target.query).items()}
        if self.is_down:
            return 503, b"no ingester is ready"
        if (request.method, target.path, query.get("format")) != ("POST", "/ingest", "pprof"):
            return 404, b"page not found"
        if not NAME.fullmatch(query.get("name", "")):
            return 400, b"name: invalid application name"
        try:
            pprof = Pprof(request.body)
        except UnicodeDecodeError:
            return 400, b"invalid UTF-8"
        if reason := why_refused(pprof):
            return 400, reason.encode()
        self.names.add(query["name"])
        self.profiles.append(pprof)
        return 200, b""

    def totals(self):
        return sum((Counter(totals(pprof)) for pprof in self.profiles), Counter())
