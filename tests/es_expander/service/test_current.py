"""The service follows its model's folder."""

import asyncio
from functools import partial

from deciding import rules
from memory_index import MemoryIndex

from es_expander import AsyncExpander
from es_expander.service import current as module
from es_expander.service.threaded_client import ThreadedClient
from spacy_relsim import train
from spacy_relsim.decisions.changes import Change


def test_a_new_model_is_taken_up_with_the_decisions_and_a_broken_one_is_not(
    toy, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(module, "POLL_SECONDS", 0.01)
    client, other = ThreadedClient(MemoryIndex(["zabuton"])), train(["A vorp."] * 3, base=toy, workers=1)
    make = partial(AsyncExpander, client=client, index="memory", fields="title", timeout=30)
    toy.to_disk(tmp_path)

    async def until(condition):
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(0.01)

    async def run():
        current = module.Current(
            tmp_path, tmp_path / "decisions.tsv", make, lambda text: {"match": {"title": text}}
        )
        watching = asyncio.create_task(current.watch_files())
        await current.change(lambda _: Change(rules("accept mat => zabuton"), [], []))
        other.to_disk(tmp_path)
        await until(lambda: current.expander.model.id == other.id)
        (tmp_path / "model.json").write_text("{")
        await until(lambda: "model in use was kept" in caplog.text)
        watching.cancel()
        return await current.expander.explain({"match": {"title": "mat"}})

    assert [one.term for one in asyncio.run(run()).added] == ["zabuton"]
