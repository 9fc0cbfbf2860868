"""Synthetic streams of paired labels, and the monitor written out as plainly as its definition."""

from collections import Counter


def stream(chance, labels, *stretches):
    """Stretches of (length, kappa). A pair copies one label with that chance, or else is random."""
    pairs = []
    for length, kappa in stretches:
        for _ in range(length):
            x = chance.randrange(labels)
            pairs.append((x, x if chance.random() < kappa else chance.randrange(labels)))
    return pairs


def first_alert(pairs, labels, monitor, *, ordered=True, watched=1, limit=None, topics=None):
    """The observation, onset and score of the first alert, from counts made afresh each time."""

    def w(i, j):
        return (i - j) ** 2 if ordered else int(i != j)

    def cross(some):
        a, b = Counter(x for x, _ in some), Counter(y for _, y in some)
        return sum(w(i, j) * a[i] * b[j] for i in a for j in b)

    limit = limit or (3000 if labels == 2 else 20000)
    score, onset = (1 if monitor == "drift" else limit / 50), None
    for at, pair in enumerate(pairs):
        earlier = [p for i, p in enumerate(pairs[:at]) if not topics or topics[i] == topics[at]]
        if (n := len(earlier)) < (200 if monitor == "drift" else 30) or not cross(earlier):
            continue
        s1, s2 = sum(w(*p) for p in earlier), sum(w(*p) ** 2 for p in earlier)
        e = cross(earlier[-200:]) / min(n, 200) ** 2
        q = max(n * s1 / cross(earlier), 0.05) if monitor == "drift" else 0.4
        g = 0.15 / (q * max((s2 + 1) / (s1 + 1) - q * e, 0.3 * e))
        score = max(1, score * (1 + g * (w(*pair) - q * e)))
        onset = None if score == 1 else onset or at + 1
        if score >= limit * watched:
            return at + 1, onset, score
    return None
