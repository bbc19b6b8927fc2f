"""Two small corpora in which everyday words have one sense: a programmer's manual and a shop's catalogue."""

import random

_SLOTS = {
    "machine": "server host computer database client router network browser proxy",
    "fault": "bug error crash defect problem failure flaw vulnerability",
    "job": "thread process program task routine script application processor",
    "code": "module package library interface compiler framework component software",
    "container": "coll collection",
    "clock": "localtime gmtime",
    "data": "data request packet message file query address protocol byte password",
    "furniture": "sofa armchair recliner chair bench bed table futon ottoman dresser",
    "cover": "leather fabric velvet linen cotton upholstered wooden oak",
    "colour": "brown beige black white blue red green",
    "room": "bedroom kitchen patio office hallway apartment",
}
_MANUAL = [
    "The {machine} sends each {data} over the internet to a remote {machine}.",
    "Connect to the {machine} and download the {data} from its port.",
    "A {fault} in the {code} was fixed by a patch, and the {fault} is gone.",
    "Report any {fault} that you find when you debug the {code}.",
    "Each {job} runs in memory until the {job} is stopped by the kernel.",
    "The {job} waits while another {job} executes on the CPU.",
    "Import the {code} and install its source in a directory.",
    "A {container} maps keys to values, and lookup in the {container} is fast.",
    "Store the {data} in a {container} under its key.",
    "Call {clock} to convert seconds to a date.",
    "The result of localtime or gmtime is a {data}.",
]
_CATALOGUE = [
    "A {colour} {cover} {furniture} with cushions for the {room}.",
    "This comfortable {furniture} in {colour} {cover} suits any {room}.",
    "Sit on the {cover} {furniture} beside a matching {furniture}.",
]


def manual(sentences=4000):
    return _filled(_MANUAL, sentences)


def catalogue(sentences=2000):
    return _filled(_CATALOGUE, sentences)


def _filled(templates, sentences):
    draw = random.Random(0)

    class Slots:
        def __getitem__(self, name):
            return draw.choice(_SLOTS[name].split())

    return [draw.choice(templates).format_map(Slots()) for _ in range(sentences)]
