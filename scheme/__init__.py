"""The language that tournament programs are written in."""
