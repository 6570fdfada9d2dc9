"""The engine that runs any composition of agents on the cluster. docs/ledger.md is its map."""
