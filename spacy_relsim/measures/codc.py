"""Co-occurrence double check (Chen, Lin and Wei 2006)."""

ALPHA = 0.15  # as published; not tuned


def codc(x_in_x: int, y_in_x: int, y_in_y: int, x_in_y: int) -> float:
    """(f(Y@X) / f(X) · f(X@Y) / f(Y))^α, where f(Y@X) counts Y in X's snippets, and f(X) counts X there."""
    if not (x_in_x and y_in_x and y_in_y and x_in_y):
        return 0.0
    return (y_in_x / x_in_x * x_in_y / y_in_y) ** ALPHA
