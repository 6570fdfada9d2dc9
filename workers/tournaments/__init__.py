"""Tournaments on the cluster.

| step | modules |
|---|---|
| a host sets one up, and people enter | `hosting`, `entries`, `trials`, `limits` |
| it is played | `director` cuts packs by a `plan`; `playing` plays one of a `field`, with the `cache` |
| it is scored | `moves` reads the packs back, and `summary` stores what follows from them |
| it is read | `status`, `findings`, `tables`, `plots` |
| it is checked | `bundle`, `verification` |

`tasks` names the Celery tasks. An idle cluster loads neither NumPy nor matplotlib, so `field`, `cache`,
`playing` and all that comes after them, but for `status`, are imported only where they are used.
"""
