"""The calculus: agents made of agents, with no learning in them."""
