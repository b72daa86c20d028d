"""The phrases that a Python module builds, with a numbered blank for each value.

A sentence that is put together from alternatives becomes one phrase for each way of doing so,
since another language may need its parts in another order.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from itertools import count, product

MOST_FORMS = 8
ANY, NUMBER = "\0", "\1"  # stand for the blanks until they are numbered

# Strings given to these, or under these names, are patterns, queries, commands or a log's text.
_FOR_PROGRAMS = re.compile(
    r"re2?\..*|(log|logger|logging|_log|activity\.logger|workflow\.logger)\..*|Field|Flag|TypeVar"
    r"|.*\.(starts|ends)with|.*\.(remove(pre|suf)fix|r?partition|r?split|[lr]?strip|replace)"
    r"|.*\.(execute\w*|str[fp]time|add_argument\w*|get)|add|compile_pattern|Markup"
)
_NOT_PROSE = {
    *("help", "epilog", "metavar", "origin", "command", "undo", "raw", "style"),
    *("COMMANDS", "SCOPES"),
}
_CODE = re.compile(
    r"(kubectl|helm|mc|rca|journalctl|argocd|flux|bold|dim|Bearer|Basic) |[A-Z]{4,} [A-Z(*\0a-z]"
    r"|.*(\\[sdwb]|\(\?|\[\^|%[YHF]|</|=\"|\.\*| by \(|[=<>] [?:']"
    r"|\b(SELECT|ORDER BY|NOT NULL|IN \()|^====|\n.*\n)",
    re.DOTALL,
)
_WORD = re.compile(r"(?<![^ (“])[A-Za-z]{2,}(?:'s)?(?=(\(s\))?[.,;:)”?]*(?: |$|\0))")
_LABEL = re.compile(r"[A-Z][a-z]+(-[a-z]+)?")


def phrases_in(source: str, labels: bool = False) -> Iterator[str]:
    """With `labels`, a single word with a capital counts as a phrase too."""
    for form in _Module(ast.parse(source)).forms():
        text = form.lstrip(",;:. \n").rstrip(",; \n")
        if (labels and _LABEL.fullmatch(text)) or _is_prose(text):
            yield _numbered(text)


def _is_prose(text: str) -> bool:
    return " " in text and bool(_WORD.search(text)) and not _CODE.match(text)


def _numbered(text: str) -> str:
    names = {ANY: map(str, count()), NUMBER: (f"n{n}" if n > 1 else "n" for n in count(1))}
    return re.sub(f"[{ANY}{NUMBER}]", lambda blank: f"{{{next(names[blank[0]])}}}", text)


class _Module:
    def __init__(self, tree: ast.Module) -> None:
        self._tree = tree
        self._found: list[tuple[ast.AST, list[str]]] = []
        self._inlined: set[ast.AST] = set()

    def forms(self) -> Iterator[str]:
        self._visit(self._tree, {})
        return (form for node, forms in self._found if node not in self._inlined for form in forms)

    def _visit(self, node: ast.AST, variables: dict[str, ast.expr]) -> None:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            variables = _assigned_once(node)
        children = _shown_parts(node)
        if _is_text(node):
            for inlining in (variables, {}):
                inlined, children = set[ast.AST](), []
                forms = _forms(node, inlining, inlined, children)
                if len(forms) <= MOST_FORMS:
                    break
            self._inlined |= inlined
            self._found.append((node, forms))
        for child in children:
            self._visit(child, variables)


def _shown_parts(node: ast.AST) -> list[ast.AST]:
    match node:
        case ast.Expr(value=ast.Constant()) | ast.Compare() | ast.MatchValue() | ast.Assert():
            return []
        case ast.Call(func=ast.Attribute(value=ast.Constant(), attr="split")):
            return []
        case ast.Call(func=called) if _FOR_PROGRAMS.fullmatch(ast.unparse(called)):
            return [called]
        case ast.keyword(arg=name) | ast.Assign(targets=[ast.Name(id=name)]) if name in _NOT_PROSE:
            return []
    types = (getattr(node, "annotation", None), getattr(node, "returns", None))
    return [child for child in ast.iter_child_nodes(node) if child not in types]


def _is_text(node: ast.AST) -> bool:
    match node:
        case ast.Constant(value=str()) | ast.JoinedStr():
            return True
        case ast.Call(func=ast.Name(id="counted"), args=[_, noun]):
            return _is_text(noun)
        case ast.BinOp(op=ast.Add(), left=one, right=other) | ast.IfExp(body=one, orelse=other):
            return _is_text(one) or _is_text(other)
    return False


def _forms(node, variables, inlined: set, blanks: list) -> list[str]:
    """Each text that an expression can give. It notes the variables used, and the blanks."""

    def of(part):
        return _forms(part, variables, inlined, blanks)

    def joined(parts):
        return list(dict.fromkeys(map("".join, product(*map(of, parts)))))

    match node:
        case ast.Constant(value=str(text)):
            return [re.sub("%[sd]", ANY, text)]
        case ast.JoinedStr(values=parts):
            return joined(parts)
        case ast.FormattedValue(value=value, format_spec=None, conversion=-1):
            return of(value)
        case ast.FormattedValue():
            return [ANY]
        case ast.Name(id=name) if name in variables:
            inlined.add(variables[name])
            others = {other: value for other, value in variables.items() if other != name}
            return _forms(variables[name], others, inlined, blanks)
        case ast.Call(args=[_, noun]) if _is_text(node):
            return [f"{NUMBER} {form}(s)" for form in of(noun)]
        case ast.BinOp(left=left, right=right) if _is_text(node):
            return joined((left, right))
        case ast.IfExp(body=one, orelse=other) if _is_text(node):
            return of(one) + of(other)
    blanks.append(node)
    return [ANY]


def _assigned_once(function: ast.AST) -> dict[str, ast.expr]:
    """The local variables that are given text, and never anything else."""
    nodes = list(ast.walk(function))
    stores = Counter(
        n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
    )
    return {
        node.targets[0].id: node.value
        for node in nodes
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
        if stores[node.targets[0].id] == 1 and _is_text(node.value)
    }
