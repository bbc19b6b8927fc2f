"""Adds top_level.txt to the wheel, since `spacy package` finds a pipe's distribution only through it."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class TopLevelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = TemporaryDirectory()
        listing = Path(self._folder.name, "top_level.txt")
        listing.write_text("".join(f"{package}\n" for package in self.build_config.packages))
        dist_info = f"{self.build_config.builder.artifact_project_id}.dist-info"
        build_data["force_include"][str(listing)] = f"{dist_info}/top_level.txt"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
