from graphlib import TopologicalSorter

from tests.test_layers import IMPORTS


def test_report_has_no_import_circle():
    """Imports inside functions, and those for type checking, count too."""
    files = {f"linkdb.{file.removesuffix('.py').replace('/', '.')}": file for file in IMPORTS}
    modules = {name for name in files if name.startswith("linkdb.report.")}
    graph = {
        module: modules
        & {part for name in IMPORTS[files[module]] for part in (name, name.rpartition(".")[0])}
        for module in modules
    }
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("linkdb.report.judged") < order.index("linkdb.report.results")
