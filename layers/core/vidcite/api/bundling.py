"""Joins the web app's ES modules into one script, so that it needs no build step and loads in one request.

Each module becomes a function that runs on its first import. This is no parser: it takes the two forms that the app
uses, `import { a, b as c } from "./x.js"` and `export` before a declaration, and refuses any other.
"""

import json
import posixpath
import re
from collections.abc import Callable
from graphlib import TopologicalSorter

_IMPORT = re.compile(r'^import \{([^}]*)\} from "(\.[^"]+)";', re.MULTILINE)
_LATE_IMPORT = re.compile(r'\bimport\("(\.[^"]+\.js)"\)')
_EXPORT = re.compile(r"^export (?=(?:async )?(?:function\*?|const|class) (\w+))", re.MULTILINE)
_OTHER = re.compile(r"^(?:import|export) .*", re.MULTILINE)
_LOADER = """const $modules = {}, $loaded = {};
const $import = (name) => ($loaded[name] ??= $modules[name]());
"""


def bundle(entry: str, read: Callable[[str], str]) -> str:
    """`read` gives a module's text by its path."""
    modules: dict[str, str] = {}
    imports: dict[str, list[str]] = {}

    def add(path: str) -> None:
        def located(relative: str) -> str:
            return posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))

        text = read(path)
        imports[path] = [located(relative) for _, relative in _IMPORT.findall(text)]
        late = [located(relative) for relative in _LATE_IMPORT.findall(text)]
        body = _LATE_IMPORT.sub(lambda found: f'$import("{located(found[1])}")', _EXPORT.sub("", text))
        body = _IMPORT.sub(
            lambda found: f'const {{{found[1].replace(" as ", ": ")}}} = await $import("{located(found[2])}");', body
        )
        if other := _OTHER.search(body):
            raise ValueError(f"{path} has a form of import or export that can't be bundled: {other[0]}")
        modules[path] = (
            f'$modules["{path}"] = async () => {{\n{body}\nreturn {{ {", ".join(_EXPORT.findall(text))} }};\n}};\n'
        )
        for each in imports[path] + late:
            if each not in imports:
                add(each)

    add(entry)
    TopologicalSorter(imports).prepare()  # Raises for a cycle, in which each module would wait for the other.
    return f'{_LOADER}{"".join(modules.values())}await $import("{entry}");\n'


def plain_script(entry: str, read: Callable[[str], str], styles: str) -> str:
    """For another site's page: it needs no `type="module"` and leaves no global name.

    It calls the entry's `start` with the script's tag, which can be had only before the first `await`, and `styles`.
    """
    start = f'(await $import("{entry}")).start($tag, {json.dumps(styles)});'
    return f'(async ($tag) => {{\n"use strict";\n{bundle(entry, read)}{start}\n}})(document.currentScript);\n'
