"""The ledger of studies. `tables` describes what is stored; the other modules are the verbs on it."""
