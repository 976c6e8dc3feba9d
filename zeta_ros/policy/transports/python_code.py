"""The digest of a policy's Python code, by which a session notices that it was edited."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path


def code_digest(file: Path) -> str:
    """Of the file, and of the modules in its folder that it imports, at any depth.

    They are found without running anything, so the digest does not depend on what else is loaded.
    """
    sources, waiting = dict[Path, bytes](), [file]
    while waiting:
        if (path := waiting.pop()) not in sources and path.is_file():
            sources[path] = text = path.read_bytes()
            with suppress(SyntaxError, ValueError):  # Python reports it, if it is ever imported.
                waiting += _imported(ast.parse(text), path, file.parent)
    # Line endings make no other policy.
    digests = sorted(sha256(b"\n".join(text.splitlines())).digest() for text in sources.values())
    return sha256(b"".join(digests)).hexdigest()[:12]


def _imported(tree: ast.AST, file: Path, root: Path) -> Iterator[Path]:
    """Every file that an import statement could mean."""
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        start, package = root, ""
        if isinstance(node, ast.ImportFrom):
            above = file.parents[: node.level]
            start, package = above[-1] if above else root, node.module or ""
        for alias in node.names:
            place = start
            for part in filter(None, f"{package}.{alias.name}".split(".")):
                place /= part
                yield from (place.with_suffix(".py"), place / "__init__.py")
