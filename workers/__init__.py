"""What can be done on a cluster, and the Celery tasks that do it.

This file imports nothing: the sandboxed evaluator lives below it and must stay small.
"""
