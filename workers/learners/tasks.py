"""Joins the learners to the engine."""

from broker_config.queues import Queue
from hch.imitation.learning import Advise, Follow, Teach
from store.learners.tables import MODELS
from workers.jobs import handles
from workers.learners import agents, routed, training
from workers.studies import seam

handles(MODELS)(training.train)
seam.advises(routed.advise)
seam.on_entry(routed.hear)
seam.on_retraction(training.forget)
seam.performs(Advise, Queue.LEARNERS)(agents.advise)
seam.performs(Follow)(agents.follow)
seam.performs(Teach)(agents.teach)
