"""The source page as people save it, against the page that ncu printed."""

import csv
import io

import pytest

from support import recorded
from support.cli import run


@pytest.fixture(scope="module")
def printed():
    return list(csv.reader(recorded.profile("triton.csv").read_text().splitlines()))


@pytest.fixture(scope="module")
def whole():
    return run("profile", recorded.profile("triton.csv"), "--json").json["instructions"]


def profile(tmp_path, rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    (tmp_path / "page.csv").write_text(text.getvalue(), encoding="utf-8", newline="")
    return run("profile", tmp_path / "page.csv", "--json")


def spelled(rows, spell):
    return [[spell(int(cell)) if cell.isdigit() else cell for cell in row] for row in rows]


def indian(count):
    digits = str(count)
    pairs = [digits[max(0, end - 2) : end] for end in range(len(digits) - 3, 0, -2)]
    return ",".join([*pairs[::-1], digits[-3:]])


SPELLINGS = {
    "English": lambda count: f"{count:,}",
    "German": lambda count: f"{count:,}".replace(",", "."),
    "German with decimals": lambda count: f"{count:,}".replace(",", ".") + ",00",
    "French": lambda count: f"{count:,}".replace(",", "\u202f"),
    "Swiss": lambda count: f"{count:,}".replace(",", "’"),
    "Indian": indian,
    "three decimals": lambda count: f"{count}.000",
    "three decimals after a comma": lambda count: f"{count},000",
    "exponent with all digits": lambda count: f"{count:.9E}",
    "thousands with all digits": lambda count: f"{count / 1000:.3f}K",
    "share first": lambda count: f"0.56% ({count:,})",
    "share last": lambda count: f"{count:,} (0.56%)",
    "blank for 0": lambda count: count or "",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_numbers_are_read_in_any_locale(tmp_path, printed, whole, spelling):
    ours = profile(tmp_path, spelled(printed, SPELLINGS[spelling]), ";").json["instructions"]
    assert ours == whole


@pytest.mark.parametrize(
    ("spell", "cause"),
    [
        (lambda count: f"{count / 1000:.2f}K" if count >= 1000 else count, "rounded, and abbreviated"),
        (lambda count: f"{count / 1e3:.1f} k".replace(".", ",") if count >= 1000 else count, "abbreviated"),
        (lambda count: f"{count:.2E}" if count >= 100_000 else count, "rounded, with an exponent"),
        (lambda count: f"{count / 33050:.2%}", "a percentage"),
        (lambda count: count / 8, "no whole count"),
        (lambda count: -count, "no whole count"),
    ],
)
def test_a_count_that_has_lost_digits_is_refused_with_the_cause(tmp_path, printed, spell, cause):
    refused = profile(tmp_path, spelled(printed, spell))
    assert (refused.status, refused.out) == (2, "")
    assert cause in refused.err


def test_samples_in_percent_are_taken_from_their_other_column(tmp_path, printed, whole):
    at = printed[1].index("# Samples")
    rows = [[*row[:at], f"{int(row[at]) / 33050:.2%}", *row[at + 1 :]] for row in printed[2:]]
    assert profile(tmp_path, printed[:2] + rows).json["instructions"] == whole


@pytest.mark.parametrize("change", [str.lower, str.upper, str.title, lambda title: title.replace(" ", "_")])
def test_titles_are_read_in_any_case(tmp_path, printed, whole, change):
    name, titles, *rows = printed
    found = profile(tmp_path, [[change(name[0]), name[1]], map(change, titles), *rows]).json
    assert (found["launches"][0]["name"], found["instructions"]) == ("blend", whole)


@pytest.mark.parametrize(
    "label", [("Total", ""), ("", "TOTAL"), ("", "GRAND TOTAL"), ("Summe", "296"), ("296", ""), ("", "")]
)
@pytest.mark.parametrize("place", [2, 1000])
def test_a_row_of_totals_is_left_out(tmp_path, printed, whole, label, place):
    totals = [*label, *["33050"] * (len(printed[1]) - 2)]
    assert profile(tmp_path, [*printed[:place], totals, *printed[place:]]).json["instructions"] == whole


@pytest.mark.parametrize("output", ['{"size": 4, "ok": true}', '"fast" mode', 'sizes: 3, "wide'])
def test_the_programs_own_output_before_the_page_is_left_out(tmp_path, whole, output):
    page = tmp_path / "page.csv"
    page.write_text(f"==PROF== Connected\n{output}\n{recorded.profile('triton.csv').read_text()}")
    assert run("profile", page, "--json").json["instructions"] == whole


def test_a_page_that_is_cut_anywhere_in_its_code_is_refused(tmp_path, printed):
    last = max(at for at, row in enumerate(printed) if "EXIT" in row[1])
    after_jumps = [at + 1 for at, row in enumerate(printed[:last]) if "BRA" in row[1] or "EXIT" in row[1]]
    for length in (3, 58, last, *after_jumps):
        refused = profile(tmp_path, printed[:length])
        assert (refused.status, "cut short" in refused.err) == (2, True), length


def test_a_page_that_ends_before_its_next_table_or_lacks_rows_is_refused(tmp_path, printed):
    assert "cut short" in profile(tmp_path, printed + printed[:2]).err
    assert "leaves out the instructions after line 50" in profile(tmp_path, printed[:50] + printed[60:]).err


def test_a_page_without_its_first_rows_is_refused(tmp_path, printed):
    assert "leaves out the instructions before line 3" in profile(tmp_path, printed[:2] + printed[40:]).err


def test_a_missing_count_of_samples_is_not_taken_for_0(tmp_path, printed):
    name, titles, first, *rows = printed
    refused = profile(tmp_path, [name, titles, [*first[:2], "", "", "", *first[5:]], *rows])
    assert "Line 3 has fewer samples than its stall reasons" in refused.err


def test_the_samples_have_another_title_before_2023(tmp_path, printed, whole):
    rows = [[*row[:4], *row[5:]] for row in printed]
    rows[1][2] = "Warp Stall Sampling (All Cycles)"
    assert profile(tmp_path, rows).json["instructions"] == whole


def test_beside_cuda_source_two_launches_of_a_kernel_stay_apart(tmp_path, printed):
    def launch(factor):
        rows = [["", "", *row] for row in spelled(printed[2:], lambda count: factor * count)]
        for file, part in (("a.cu", rows[:40]), ("b.cuh", rows[40:])):
            yield from (["File Path", file], ["Function Name", "blend"], ["Line No", "Source", *printed[1]])
            yield from part

    total = sum(int(row[4]) for row in printed[2:])
    launches = profile(tmp_path, [*launch(1), *launch(3)]).json["launches"]
    assert [each["samples"] for each in launches] == [total, 3 * total]
