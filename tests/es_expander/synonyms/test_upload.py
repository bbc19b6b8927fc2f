"""Against a stand-in that follows Elastic's specification of `/_synonyms`."""

from urllib.parse import parse_qs, urlsplit

import pytest
from stand_in import standing_in

from es_expander.backend.connecting import connect
from es_expander.synonyms.solr_rules import Rule
from es_expander.synonyms.upload import upload
from spacy_relsim import RelsimError

RULES = [Rule(f"word{number}", ("other",)) for number in range(30)]


class SynonymSets:
    def __init__(self):
        self.sets, self.capacity, self.failed_shards = {}, 10_000, 0

    def __call__(self, request):
        address = urlsplit(request.path)
        name = address.path.removeprefix("/_synonyms/")
        if request.command == "PUT":
            self.sets[name] = request.body["synonyms_set"][: self.capacity]
            return 200, {
                "result": "created",
                "reload_analyzers_details": {"_shards": {"failed": self.failed_shards}},
            }
        if name not in self.sets:
            return 200 if name.endswith("_search") else 404, {}
        size = int(parse_qs(address.query).get("size", [10])[0])
        return 200, {"count": len(self.sets[name]), "synonyms_set": self.sets[name][:size]}


@pytest.fixture
def api():
    sets = SynonymSets()
    with standing_in(sets) as sets.url:
        yield sets


def test_a_set_is_read_back_and_not_overwritten_unasked(relsim, api):
    arguments = ["synonyms", "--url", api.url, "--upload", "mine", "--limit"]
    assert "Stored 30 rules" in relsim(*arguments, 30).stdout
    assert "--overwrite" in relsim(*arguments, 20).stderr and len(api.sets["mine"]) == 30
    assert relsim(*arguments, 20, "--overwrite").exit_code == 0 and len(api.sets["mine"]) == 20


def test_too_many_rules_are_refused_before_any_is_sent(api):
    with pytest.raises(RelsimError, match="1 to 10,000"):
        upload(RULES * 334, connect(api.url), "mine", overwrite=True)
    assert not api.sets


@pytest.mark.parametrize(("fault", "message"), [("capacity", "differs from"), ("failed_shards", "to reload")])
def test_lost_rules_and_failed_reloads_are_errors(api, fault, message):
    setattr(api, fault, 1)
    with pytest.raises(RelsimError, match=message):
        upload(RULES, connect(api.url), "mine", overwrite=False)
