"""What the service counts. No label comes from a request."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from ..rewriters.query import Expansion

_BUCKETS = 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5


class Metrics:
    """Of `/expand` and `/explain`, in a registry of its own."""

    def __init__(self, reloads: Callable[[], int]) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self._seconds = Histogram("relsim_expand_seconds", "Time to expand.", buckets=_BUCKETS, registry=own)
        self._expanded = Counter("relsim_queries_expanded", "Queries that got a term.", registry=own)
        self._fallbacks = Counter(
            "relsim_fallbacks", "Queries left alone as the server failed.", registry=own
        )
        self._cached = Counter("relsim_cache_hits", "Queries that needed no request.", registry=own)
        Gauge("relsim_model_reloads", "Models taken up since the start.", registry=own).set_function(reloads)

    def record(self, expansion: Expansion, seconds: float, has_asked: bool) -> None:
        """`has_asked` is whether a request went to the search server."""
        self._seconds.observe(seconds)
        if expansion.added:
            self._expanded.inc()
        if expansion.error:
            self._fallbacks.inc()
        elif not has_asked:
            self._cached.inc()
