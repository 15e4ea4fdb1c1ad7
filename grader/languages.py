"""The languages that students may write in. A language is data: an assignment can add one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: tuple[str, ...]
    run: tuple[str, ...]
    compile: tuple[str, ...] = ()


LANGUAGES: tuple[Language, ...] = (Language("python", (".py",), ("{python}", "{main}")),)
