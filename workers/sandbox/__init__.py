"""Contestants' programs run only here: in a long-lived subprocess that can do nothing but compute.

Fuel is the first wall, and keeps every contestant far from this one. So whatever goes wrong with the
subprocess is our failure, `SandboxError`, and never a result.
"""

from workers.sandbox.check import SandboxReport, check_sandbox
from workers.sandbox.process import Played, Sandbox, SandboxError, shared_sandbox

__all__ = ["Played", "Sandbox", "SandboxError", "SandboxReport", "check_sandbox", "shared_sandbox"]
