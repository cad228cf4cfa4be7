"""The header of a word list: which column holds what, in English or Chinese."""

from __future__ import annotations

import re
from collections.abc import Sequence

from weaklabel.text.tables import heading_key

# The first role whose pattern fits a column's name takes it. Within a role, an earlier pattern is a better fit.
_ROLES = {
    "canonical": [
        r"canonical(name|term|form)?|(standard|preferred|accepted)name|(标准|標準|规范|規範|正式?)名[称稱]?",
    ],
    "alias": [r"alias(es)?|synonyms?|([别別俗异異]名|[别別俗简簡][称稱]|同义词|同義詞)"],
    "type": [
        r"(entity)?(type|label)s?|(实体|實體)?([类類]型|[类類][别別]|标签|標籤)",
        r"category|class|tag|kind|分[类類]|[种種][类類]",
    ],
    "keep": [r"keep\??|(是否)?保留"],
    "source": [r"sources?|[来來]源|出[处處]"],
    "count": [r"count|freq(uency)?|[词詞][频頻]|[频頻][次数數率]|次[数數]"],
    "other": [
        r"id|no\.?|[序编編][号號]|notes?|[备備][注註]|(拉丁|英文).*|[学學]名|(latin|scientific)name|[科属屬目]名称?"
    ],
    "term": [
        r"terms?|[术術][语語]|[词詞]([条條语語汇彙])?|名[称稱]|中文名[称稱]?|names?|words?",
        r"entity|entities|entityname|chinesename|commonname|[实實][体體]|名字|名[词詞]|[种種]名|中名|通用名|关键词|.{1,6}名[称稱]"
        r"|(植物|作物|树种|物种|害虫|昆虫|病害|农药|药剂|品种)(中文)?名",
    ],
}
_PATTERNS = [
    (role, rank, re.compile(pattern)) for role, patterns in _ROLES.items() for rank, pattern in enumerate(patterns)
]


def is_heading(cell: str) -> bool:
    """Tell whether a cell is a column name of a word list."""
    return _role(cell) is not None


def find_columns(header: Sequence[str]) -> dict[str, int]:
    """Map each role, such as `term` or `type`, to its column, if the header has one."""
    found = [(role, position) for position, cell in enumerate(header) if (role := _role(cell))]
    return {role: position for (role, _), position in sorted(found, reverse=True)}


def _role(cell: str) -> tuple[str, int] | None:
    # A remark in brackets, as in 类型(必填), is not part of the name.
    key = re.sub(r"\(.*\)$", "", heading_key(cell))
    return next(((role, rank) for role, rank, pattern in _PATTERNS if pattern.fullmatch(key)), None)
