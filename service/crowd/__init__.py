"""What a participant can do around their turns: join, practise, and finish."""
