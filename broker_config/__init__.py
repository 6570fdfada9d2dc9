"""Settings, the Celery app, and the queues."""
