import zipfile

import pytest

from service.tournaments import bundle
from store.errors import Refused
from tests.tournaments.fields import COIN, COOPERATE, DEFECT, field, picky, play
from workers.tournaments import verification


def write_bundle(context, folder, programs, **rules):
    path = folder / "bundle.zip"
    path.write_bytes(b"".join(bundle.bundle(context, play(context, programs, **rules).id)))
    return path


@pytest.fixture
def path(context, tmp_path):
    programs = field(kind=COOPERATE, mean=DEFECT, **{"=coin/..": COIN})
    return write_bundle(context, tmp_path, programs, seed=11, repetitions=8)


def tamper(path, member, old, new):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    assert old in members[member]
    members[member] = members[member].replace(old, new, 1)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)


def differences(path, sample=10**9):
    replayed = []
    with verification.opened(path) as check:
        found = list(check.differences(sample, replayed.append))
        assert sum(replayed) == min(sample, check.matches)
    return found


@pytest.mark.slow
def test_a_true_bundle_verifies_whole_and_by_sample(context, tmp_path, monkeypatch):
    path = write_bundle(context, tmp_path, picky(12), seed=4, repetitions=3)
    assert differences(path) == differences(path, sample=50) == []
    monkeypatch.setattr(verification, "MATCHES_IN_A_BATCH", 7)
    monkeypatch.setattr(verification, "BATCH_SECONDS", 0)
    assert differences(path) == []


def test_the_same_field_and_rules_give_the_same_bundle(context, tmp_path):
    first = write_bundle(context, tmp_path, picky(5)).read_bytes()
    assert write_bundle(context, tmp_path, dict(reversed(picky(5).items()))).read_bytes() == first


def test_a_changed_move_is_named(path):
    tamper(path, "matches.csv", "kind,mean,5,C,D,0,7", "kind,mean,5,D,D,0,7")
    match, *standings = differences(path)
    assert match == "kind against mean, repetition 5: move_a is D, but the replay gives C"
    assert [line.partition(":")[0] for line in standings] == ["the standing of kind", "the standing of mean"]


def test_another_version_of_an_entry_is_found_out(path):
    tamper(path, "programs/0002-kind.scm", "'C", "'D")
    assert "kind against kind, repetition 0: move_a is C, but the replay gives D" in "\n".join(
        differences(path)
    )


def test_another_seed_is_found_out_where_chance_plays(path):
    tamper(path, "tournament.json", '"seed": 11', '"seed": 12')
    found = differences(path)
    assert found and all("=coin" in line for line in found)


def test_wrong_standings_are_found_even_by_a_sample(path):
    tamper(path, "standings.csv", "1,mean", "2,mean")
    assert differences(path, sample=1) == ["the standing of mean: rank is 2, but its moves give 1"]


@pytest.mark.parametrize(
    ("member", "old", "new", "words"),
    [
        ("matches.csv", "kind,mean,5", "kind,mean,4", "lacks the match of kind against mean, repetition 5"),
        ("tournament.json", '"language": ', '"language": 9', "the release that made it"),
        ("tournament.json", '"reward": ', '"reward": 9999999', "A payoff must lie"),
        ("tournament.json", '"repetitions": 8', '"repetitions": 0', "repetitions must be from 1"),
        ("tournament.json", "0002-kind", "elsewhere", "no readable programs/elsewhere.scm"),
        ("tournament.json", "{", "", "tournament.json is not valid"),
        ("programs/0002-kind.scm", "(lambda", "((lambda", "0002-kind.scm:1:1"),
    ],
)
def test_a_damaged_bundle_is_refused_with_the_cause(path, member, old, new, words):
    tamper(path, member, old, new)
    with pytest.raises(Refused, match=words):
        differences(path)
