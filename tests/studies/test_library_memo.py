from contextlib import closing

from hch import HCH, Memoizer, parse_message
from store.memo import MongoMemo
from tests.hch.scripts import typing


def test_a_memo_in_mongo_outlasts_its_agent_and_is_kept_apart_by_name(context):
    def reply(name, question, *commands):
        with closing(MongoMemo(context.settings.mongo_url, name)) as memo:
            return str(HCH(Memoizer(typing(*commands)[0], memo)).act(parse_message(question))[0])

    assert reply("mine", "first of (a) (b)", "reply #0") == "a"
    assert reply("mine", "first of (c) (d)") == "c"
    assert reply("yours", "first of (c) (d)", "reply #1") == "d"


def test_the_first_action_under_a_key_stays(context):
    with closing(MongoMemo(context.settings.mongo_url)) as memo:
        assert [memo.get("k"), memo.setdefault("k", "a"), memo.setdefault("k", "b")] == [None, "a", "a"]
