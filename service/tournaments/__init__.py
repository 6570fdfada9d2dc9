"""What hosts and entrants can do. `workers.tournaments` plays and scores.

| step | modules |
|---|---|
| a host sets one up, and people enter | `hosting`, `entries`, `links`, `trials`, `limits` |
| it is read | `status`, `findings`, `tables`, `plots`, `bundle`; `moves` reads the packs of a `field` back |
| it is measured and deleted | `storage` |

An idle cluster loads neither NumPy nor matplotlib, so the modules that need them are imported only where they
are used.
"""
