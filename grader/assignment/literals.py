"""Python values written as literals, which is how a function's result crosses processes."""

import ast
import math
import sys

NAMED = {"nan": math.nan, "inf": math.inf}


class _Floats(ast.NodeTransformer):
    """Admits what `repr` writes and `literal_eval` refuses."""

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(NAMED[node.id]) if node.id in NAMED else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Name) and node.func.id in ("frozenset", "set"):
            members = ast.literal_eval(self.visit(node.args[0])) if node.args else ()
            return ast.Constant(frozenset(members))  # type: ignore[arg-type]
        return node


def read_literal(text: str) -> object:
    """Raises ValueError if the text is not a literal."""
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(200_000)  # Answers such as 10000! are past Python's default.
    try:
        return ast.literal_eval(_Floats().visit(ast.parse(text.strip(), mode="eval")))
    except (SyntaxError, TypeError, RecursionError, MemoryError) as error:
        raise ValueError(text) from error
