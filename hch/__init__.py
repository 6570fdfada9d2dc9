"""Agents, messages, HCH and ALBA."""
