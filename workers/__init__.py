"""What runs in a worker: the Celery tasks, the sandbox and the reconciler.

This file imports nothing: the sandboxed evaluator lives below it and must stay small.
"""
