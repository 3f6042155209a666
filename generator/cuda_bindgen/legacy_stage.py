"""The stage of the legacy names' deprecation that a package is built for."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options that choose the stage."""


def choose(arguments: argparse.Namespace, major: int, minor: int) -> str:
    return "removed"


def summary(stage: str) -> str:
    return f"Legacy names: {stage}"
