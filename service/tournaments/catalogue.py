"""The tables and plots of a complete tournament, for those who must name them without loading NumPy."""

TABLES = {
    "matches": "Every match: both moves, scores, fuel used and errors.",
    "standings": "Every program: rank, score, cooperation, failures, fuel, spread and family.",
    "families": "Every program, under its family.",
    "scores": "The payoff matrix: each program's mean score a round against each.",
    "replicator": "Each program's share of the population through time.",
    "moran": "Each program's head count in each generation.",
}
TABLE_FORMS = {"csv": "text/csv", "json": "application/json"}

PLOTS = {
    "standings": "The total scores of the leading programs.",
    "moves": "A heat map of every program's move against every other.",
    "scores": "A heat map of every program's score against every other.",
    "families": "Each family's mean score as played, and when each family counts once.",
    "replicator": "Shares of the population through time, under replicator dynamics.",
    "moran": "Shares of the population through the generations of a Moran process.",
}
PLOT_FORMS = {"png": "image/png", "svg": "image/svg+xml"}
