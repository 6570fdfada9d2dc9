"""What the whole ledger is busy with, for those who run it. No query here scans a collection."""

from store.database import Database
from store.jobs import Jobs
from store.studies.tables import QUESTIONS


def busy_studies(db: Database) -> list[str]:
    """The ids of the studies that have a question running."""
    return db[QUESTIONS].distinct("study", {"status": "running"})


def running_question(db: Database, study_id: str) -> str | None:
    found = db[QUESTIONS].find_one({"status": "running", "study": study_id}, {"_id": 1})
    return found["_id"] if found else None


def count_outstanding(db: Database, jobs: Jobs) -> int:
    return db[jobs].count_documents({"job.queue": {"$gt": ""}, "job.due": {"$exists": True}})


def count_failed(db: Database, jobs: Jobs) -> int:
    return db[jobs].count_documents({"job.failure": {"$exists": True}})


def disk_free(db: Database) -> tuple[int, int]:
    """The free and the total bytes of the disk that Mongo writes to, wherever it runs."""
    stats = db.mongo.command("dbStats")
    total = int(stats.get("fsTotalSize", 0))
    return total - int(stats.get("fsUsedSize", 0)), total


def server_version(db: Database) -> str:
    return str(db.client.server_info()["version"])
