"""Parse Markdown. Reports are rendered, and their links are checked, with this one parser."""

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block import table as gfm_table
from markdown_it.rules_block.table import escapedSplit, getLine

from scheduler.network.addresses import is_link

DEEPEST = 40


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Take each row as it was written. The stock rule drops the extra cells of a long row, and pads a short one."""
    if not gfm_table(state, start, end, silent=True):
        return False
    if silent:
        return True
    state.line = next((line for line in range(start + 2, end) if not _is_row(state, line, end)), end)
    state.push("table_open", "table", 1).map = [start, state.line]
    for line in (start, *range(start + 2, state.line)):
        state.push("tr_open", "tr", 1)
        cells = escapedSplit(getLine(state, line).strip().removeprefix("|"))
        for cell in cells if cells[-1] else cells[:-1]:
            state.push("inline", "", 0).content = cell.strip()
        state.push("tr_close", "tr", -1)
    state.push("table_close", "table", -1)
    return True


def _is_row(state: StateBlock, line: int, end: int) -> bool:
    starts_block = any(rule(state, line, end, True) for rule in state.md.block.ruler.getRules("blockquote"))
    return "|" in getLine(state, line) and state.sCount[line] >= state.blkIndent and not starts_block


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return is_link(url)


PARSER = _Parser("commonmark", {"html": False, "maxNesting": DEEPEST}).enable(["table", "strikethrough"])
PARSER.block.ruler.at("table", _table, {"alt": ["paragraph"]})
# Without the reference rule, a footnote's text is not swallowed as a link definition.
PARSER.disable("reference")
