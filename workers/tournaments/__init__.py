"""Plays and scores tournaments.

| step | modules |
|---|---|
| it is played | `director` cuts packs by a `plan`; `playing` plays one, with the `cache` |
| it is scored | `summary` stores what follows from the moves |
| it is checked | `verification` plays a bundle again |

`tasks` names the Celery tasks. An idle cluster does not load NumPy, so the modules that need it are imported
only where they are used.
"""
