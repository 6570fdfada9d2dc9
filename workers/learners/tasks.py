"""Joins the learners to the engine."""

from broker_config.queues import Queue
from hch.imitation.learning import Advise, Follow, Teach
from store.learners.tables import MODELS
from workers.jobs import handles
from workers.learners import agents, routed, training
from workers.studies import hooks

handles(MODELS)(training.train)
hooks.advises(routed.advise)
hooks.on_entry(routed.hear)
hooks.on_retraction(training.forget)
hooks.performs(Advise, Queue.LEARNERS)(agents.advise)
hooks.performs(Follow)(agents.follow)
hooks.performs(Teach)(agents.teach)
