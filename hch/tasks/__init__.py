"""Five tasks with known answers, and a scripted overseer who works them one screen at a time."""

from hch.tasks.catalogue import TASKS, Instance, instance
from hch.tasks.overseer import oversee, slip

__all__ = ["TASKS", "Instance", "instance", "oversee", "slip"]
