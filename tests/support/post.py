"""A bus whose messages the test delivers itself, in this process, to the real handlers."""

from collections import Counter, deque

from broker_config.queues import Queue
from workers import jobs


class Post:
    def __init__(self):
        self.waiting = deque()  # Of (kind, queue, id).

    def send(self, kind, queue, job_id):
        self.waiting.append((kind, queue, job_id))

    def depths(self):
        counts = Counter(queue for _, queue, _ in self.waiting)
        return {queue: counts[queue] for queue in Queue}

    def close(self):
        self.waiting.clear()


def deliver(context, times=1, most=1_000_000):
    """Run what waits, and what that sends, until nothing is left or `most` have run. Returns how many."""
    delivered = 0
    while context.bus.waiting and delivered < most:
        kind, queue, job_id = context.bus.waiting.popleft()
        for _ in range(times):
            jobs.run(context, kind, job_id, [queue])
        delivered += 1
    return delivered
