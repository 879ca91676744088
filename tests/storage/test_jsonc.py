import json
import random
import re

import pytest

from sassview.storage import jsonc


def test_a_new_entry_follows_the_style_and_leaves_a_comment_by_its_own():
    text = '\ufeff{\r\n\t"a": "//" // about a\r\n}'
    assert (
        jsonc.put(text, ["b"], [1]) == '\ufeff{\r\n\t"a": "//", // about a\r\n\t"b": [\r\n\t\t1\r\n\t]\r\n}'
    )


@pytest.mark.parametrize("bad", ["{1: 2}", "[1 2]", "[,]", '"open', "/* open", "{} {}", "01", "[" * 9999])
def test_an_error_has_its_line(bad):
    with pytest.raises(json.JSONDecodeError) as caught:
        jsonc.loads("// fine\n" + bad)
    assert caught.value.lineno == 2


def test_random_edits_set_one_value_and_keep_every_comment():
    rng = random.Random(1)

    def gap():
        mark = f"#{rng.random()}#"
        return rng.choice(["", "", " ", "\r\n\t", f'/* {mark} "]\n*/', f"// {mark} }},\n"])

    def make(depth):
        if not depth:
            value = rng.choice([1.5, None, True, '"/*', "向量 //"])
            return value, json.dumps(value)
        parts = {f"k{i}": make(rng.randrange(depth)) for i in range(rng.randrange(4))}
        keyed = rng.random() < 0.5
        body = ",".join(gap() + f'"{k}"{gap()}:{gap()}' * keyed + t + gap() for k, (_, t) in parts.items())
        body += rng.choice(["", ","]) * bool(parts) + gap()
        values = {key: value for key, (value, _) in parts.items()}
        return (values, f"{{{body}}}") if keyed else (list(values.values()), f"[{body}]")

    for _ in range(500):
        value, text = make(3)
        assert jsonc.loads(text) == value
        index, new = rng.randint(0, len(value)), make(2)[0]
        key, added = f"k{index}" if isinstance(value, dict) else index, index == len(value)
        edited = jsonc.put(text, [key], new)
        expected = value | {key: new} if key != index else [*value[:index], new, *value[index + 1 :]]
        assert jsonc.loads(edited) == expected
        assert re.findall("#.*?#", edited) == re.findall("#.*?#", text)
        assert jsonc.put(edited, [key], new) == edited
        rest = iter(edited)
        assert not added or all(character in rest for character in text)
