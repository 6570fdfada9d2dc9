"""A tournament that release 0.1 stored, in the hands of this one."""

import io
import zipfile

import pytest

from dashboard.app import create_app
from service.tournaments import bundle, hosting, storage
from service.tournaments.findings import Findings
from store.tournaments import tournaments
from tests.formats import sample
from tests.formats.test_formats import empty, restored  # noqa: F401
from tests.support.cluster import ADMIN_TOKEN
from tests.support.post import deliver
from tests.tournaments.fields import exported, finish, scores


def members(packed):
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.slow
def test_it_keeps_its_language_and_bundle_and_can_be_traced_rescored_and_deleted(empty):  # noqa: F811
    facts = restored(empty, 1)
    played, client = facts["played"], create_app(empty).test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {ADMIN_TOKEN}"
    assert members(b"".join(bundle.bundle(empty, played))) == members(
        (sample.HERE / "1/bundle.zip").read_bytes()
    )

    findings = Findings(empty, played)
    crash, mirror = (findings.locate(name) for name in ("crash", "mirror"))
    assert len(findings.rivals(findings.line(crash)).fails_against) == 5
    path = f"/tournaments/{played}/matches/{mirror}/{crash}"
    client.get(path)
    deliver(empty)
    assert "runs crash against mirror" in client.get(path).text

    hosting.close(empty, facts["contest"])
    assert tournaments.get(empty.db, facts["contest"]).rules.language == 1
    copy = finish(empty, hosting.rescore(empty, played, None, "defect")).id
    assert scores(empty, copy)["crash"] > scores(empty, played)["crash"] == 0
    matches = exported(empty, copy)
    for each in ("played", "playing", "contest"):
        storage.delete(empty, facts[each])
    assert exported(empty, copy) == matches
    storage.delete(empty, copy)
    for name in ("tournaments", "rosters", "sources", "pairings", "cached_moves", "standings", "entrants"):
        assert empty.db.mongo[name].count_documents({}) == 0, name
