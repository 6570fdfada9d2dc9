"""The only code that speaks to Mongo."""
