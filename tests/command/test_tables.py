"""Text as people save it: each form gives the clean file's result, or a message that names the cause."""

from pathlib import Path

import pytest
from harness import array_from, lines, refusal, written

CLEAN = "day,rain,wind speed,sky\n2020-01-01,1.5,10,sun\n2020-01-02,2.25,20,fog\n2020-01-03,4,-5,sun\n"
HEADER, BODY = CLEAN.split("\n", 1)
SUMS = ["rain,7.75", "wind speed,25"]


def each_line(change):
    return "".join(change(line) + "\n" for line in CLEAN.splitlines())


SAME_TABLE = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("2.25", '"2,25"'),
    "aligned": CLEAN.replace("wind speed", '"wind speed"').replace(",", "  \t "),
    "markdown": each_line(lambda line: f"| {line.replace(',', ' | ')} |").replace("\n", "\n|---|--:|---|---|\n", 1),
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "spaces": CLEAN.replace(",", " , "),
    "all quoted": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "empty rows": CLEAN.replace("fog\n", "fog\n\n  \n,,,\n") + ",,,\n\n",
    "trailing delimiters": each_line(lambda line: line + ","),
    "comments": '# made by "hand, in 2020\n#v2\n' + CLEAN.replace("fog\n", "fog\n# 1,2,3,4\n"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "awkward text": CLEAN.replace("fog", '"fog,\n# 5 ""thick"""').replace("sun", '5" of; sun'),
    "hash in first cell": CLEAN.replace("2020-01-02", "#2"),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_forms_of_one_table(form):
    assert lines("reduce", written(SAME_TABLE[form])) == SUMS
    assert lines("reduce", "-", "--column", "Wind_Speed", stdin=SAME_TABLE[form]) == ["25"]


@pytest.mark.parametrize("title", ["Weather\n", "Weather,,,\n,,,\n", "Year,2020\n\n", "When,Values,,\n"])
def test_titles_are_left_out_with_a_warning(title):
    assert lines("reduce", written(title + CLEAN), warning="the table starts here") == SUMS


def test_prose_above_an_underlined_heading():
    text = "Name: trial\n  3  Observations, in 1989\nMean:   2.5\n\nData: Y\n---------\n  1.5\n  2.5\n  3.5\n"
    assert lines("reduce", written(text, "in.dat"), "--op", "mean", warning="line 5") == ["2.5"]


def test_a_name_that_could_be_a_number_gets_a_warning():
    assert lines("reduce", "-", stdin="about 1.5\n2\n3\n", warning="taken as the column's name") == ["5"]


def test_a_column_of_text_with_a_few_numbers_is_left_out_with_a_warning():
    assert lines("reduce", written("n,film\n1,Up\n2,1917\n3,Jaws\n"), warning="'film' is mostly text") == ["6"]


def test_a_row_of_totals():
    assert lines("reduce", written(CLEAN + "Total,7.75,25,\n"), warning="line 5: this row holds the totals") == SUMS
    assert lines("reduce", written(CLEAN + "total,1,1,\n"), "--column", "rain", warning="read as data") == ["8.75"]


def test_no_header():
    assert lines("reduce", written(BODY)) == ["2,7.75", "3,25"]
    assert lines("reduce", "in.csv", "--column", 3, "--by", 4) == ["sun,5", "fog,20"]
    assert lines("reduce", written(",0,1\n0,1.5,2\n1,1,2\n"), "--column", "0") == ["2.5"]


@pytest.mark.parametrize(
    "text", ["1\n2\n3\n", "1 2 3", "1,2,3,\n", " 1\t2\n\n3 # last\n", "my values\n1\n2\n3", "1,5 2,5\n2\n", "% note\n6"]
)
def test_plain_numbers(text):
    assert lines("reduce", "-", stdin=text) == ["6"]


def test_a_grid_of_plain_numbers():
    written("1 2 3\n4 5 6\n")
    assert lines("reduce", "in.csv", warning="--axis 0") == ["21"]
    assert lines("reduce", "in.csv", "--axis", 0) == ["5", "7", "9"]
    assert lines("scan", "in.csv", "--axis", -1) == ["1,3,6", "4,9,15"]


def test_nothing_to_read():
    assert lines("reduce", "-", warning="no numbers") == ["0"]
    assert lines("scan", written(HEADER), "--column", "rain", warning="no numbers") == []
    assert "no numbers" in refusal("reduce", "in.csv")


@pytest.mark.parametrize("cell", ["", "NA", "n/a", "#N/A", "NULL", "None"])
def test_missing_cells_are_nan(cell):
    written(CLEAN.replace("2.25", cell))
    assert lines("reduce", "in.csv", warning="in.csv: line 3: an empty or NA cell") == ["rain,nan", "wind speed,25"]
    assert lines("reduce", "in.csv", "--op", "nansum", "--column", "rain", warning="line 3") == ["5.5"]


def test_missing_cells_in_one_column():
    assert lines("scan", "-", "--op", "nansum", stdin='v\n1\n""\n#N/A\n2\n', warning="(2 in all)") == list("1113")


@pytest.mark.parametrize(
    "text, cause",
    [
        (CLEAN.replace("1.5", "oops"), "line 2: 'oops' in column 'rain' is not a number"),
        (CLEAN.replace("-5", "(5)").replace("\n", "\r\n"), "line 4: '(5)' in column 'wind speed'"),
        (CLEAN.replace("sun", '"a\nb"').replace("2.25", "#DIV/0!"), "line 4: '#DIV/0!'"),
        ("v\nabout 1.5\n1\n2\n", "line 2: 'about 1.5'"),
        ("#DIV/0!\n2\n3\n", "line 1: '#DIV/0!'"),
        ("\uff11\n2\n3\n", "line 1: '\uff11'"),
        ("k,v\na,1,5\nb,2,5\n", "add --skip 1 if it is a title"),
        ("1O\n2\n3\n", "line 1: '1O'"),
        ("1\n2\n#DIV/0!\n", "line 3: '#DIV/0!'"),
        ("1\n2\n---\n3\n", "line 3: '---'"),
        ("1 2\n3 oops\n", "line 2: 'oops'"),
        ("a,b\n1,$5\n2,$6\n", "line 2: '$5'"),
        ("a,b\n1,5.0 kg\n2,6.5 kg\n", "line 2: '5.0 kg'"),
        ('a,b\n1,"1,23.5"\n2,"2,000.0"\n', "line 2: '1,23.5'"),
        ("id,mass\n1,5kg\n2,7kg\n", "line 2: '5kg' in column 'mass'"),
        ("a;b\n1,5;1\n2,5;2\n3.5;3\n", "line 4: '3.5' in column 'a' is not a number where the decimal mark is a comma"),
        ("a;b\n1,234;1\n", "line 2: the comma in '1,234' could mark decimals or thousands"),
        ("land,2019,2020\nx,1,2\ny,3,4\n", "--header or --no-header"),
        ("id,5\n1,2\n3,4\n", "add --header"),
        ("k x y\na 1 2\nb 3\nc 4 5\n", "line 3: the row that starts with 'b' has 2 cells, but the table has 3"),
        (CLEAN.replace("2.25", "2,25"), "line 3: the row that starts with '2020-01-02' has 5 cells"),
        (CLEAN.replace("fog", '"fog'), "line 3: a quote is not closed"),
        ('a,b\n1,x\n2,"y\n3,"z"\n', "line 3: a quote is not closed"),
        ("a,b\n1,x\n" + '2,"' + "y\n" * (3 << 20), "line 3: a cell is longer than 4 MiB"),
        ("a,b\n" + "1,\n" * 20000 + "1,2\n", "line 20002: column 'b' has its first number this late"),
        ('a,b,v\n"x,"y",1\n', "line 2: a quote is not closed"),
        ("1\t2\n3\t4\t5\n6\t7\n", "line 2: the row that starts with '3' has 3 cells"),
        ("k,v\na,629.39 kg\nb,2\nc,3\n", "line 2: '629.39 kg'"),
        ("k v\na 1\n\nNew York 2\n", "cells, but the table has"),
        ("words\nonly\n", "line 2: 'only' is not a number"),
        (CLEAN.encode("utf-16"), "UTF-16"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_doubtful_text_is_refused(text, cause):
    result = refusal("reduce", written(text))
    assert "in.csv" in result and cause in result


def test_options_settle_doubt():
    assert lines("reduce", written("value\n1,5\n2,250\n"), "--decimal", ",") == ["3.75"]
    assert lines("reduce", written("land,2019,2020\nx,1,2\n"), "--header") == ["2019,1", "2020,2"]
    assert lines("reduce", "in.csv", "--no-header") == ["2,2020", "3,2022"]
    assert lines("reduce", written("9:9\na:b\n1:2\n"), "--skip", 1, "--delimiter", ":") == ["a,1", "b,2"]


def test_choosing_columns():
    written(CLEAN)
    assert lines("reduce", "in.csv", "--column", "wind speed,2") == SUMS[::-1]
    assert lines("reduce", "in.csv", "--column", "rain", "--column", 3) == SUMS
    assert "no column 'snow'; the columns are day, rain, wind speed, sky" in refusal("reduce", "in.csv", "--by", "snow")
    assert "line 2: 'sun'" in refusal("reduce", "in.csv", "--column", "sky")
    written('a,A,"x,y",b,b\n1,2,3,4,5\n')
    assert lines("reduce", "in.csv", "--column", "A", "--column", "x,y") == ["A,2", '"x,y",3']
    assert "columns 4 and 5 are both named 'b'" in refusal("reduce", "in.csv", "--column", "b")


def test_scans_and_rows_of_a_table():
    written(CLEAN)
    assert lines("scan", "in.csv") == ["rain,wind speed", "1.5,10", "3.75,30", "7.75,25"]
    assert lines("scan", "in.csv", "--reverse", "--exclusive") == ["rain,wind speed", "6.25,15", "4,-5", "0,0"]
    assert lines("scan", "in.csv", "--reverse", "--op", "argmax", "--column", 3) == ["1", "1", "2"]
    assert lines("reduce", "in.csv", "--axis", 1) == ["11.5", "22.25", "-1"]
    assert array_from("scan", "in.csv").tolist() == [[1.5, 10], [3.75, 30], [7.75, 25]]
    assert lines("scan", "in.csv", "--op", "affine") == ["10", "42.5", "165"]
    assert "two columns" in refusal("scan", "in.csv", "--op", "affine", "--column", "rain", status=2)


def test_groups():
    written(CLEAN)
    assert lines("reduce", "in.csv", "--by", "sky", "--column", "rain") == ["sun,5.5", "fog,2.25"]
    assert lines("reduce", "in.csv", "--by", "sky") == ["sky,rain,wind speed", "sun,5.5,5", "fog,2.25,20"]
    assert lines("scan", "in.csv", "--by", "sky", "--column", "rain") == ["1.5", "2.25", "5.5"]
    assert lines("scan", "in.csv", "--by", "sky", "--column", "rain", "--reverse", "--init", 1) == ["6.5", "3.25", "5"]
    assert lines("reduce", "in.csv", "--by", "sky", "--op", "affine") == ["sun,35", "fog,20"]


def test_many_groups_keep_their_order_of_first_appearance():
    keys = [f"k{i * 7919 % 1000}" for i in range(3000)]
    written("k,v\n" + "".join(f"{key},1\n" for key in keys))
    assert lines("reduce", "in.csv", "--by", "k") == [f"{key},3" for key in keys[:1000]]


@pytest.mark.parametrize("twin", ["Caf\u00e9", "caf\u00e9.", "\uff43af\u00e9", "cafe\u0301"])
def test_keys_that_look_alike_get_a_warning(twin):
    written(f"k,v\ncaf\u00e9,1\n{twin},2\ncaf\u00e9,4\n")
    assert lines("reduce", "in.csv", "--by", "k", warning="line 3") == ["caf\u00e9,5", f"{twin},2"]


def test_keys_stay_text():
    written('k,v\n=1+1,1\n"a,""b""",2\n-5,3\n@x,4\n,5\n')
    assert lines("reduce", "in.csv", "--by", "k") == ["'=1+1,1", '"a,""b""",2', "-5,3", "'@x,4", ",5"]


def test_messages_spell_out_control_characters():
    assert "'\\x1b[2J\\xc2\\x9b\u00e9'" in refusal("reduce", "-", stdin="1\n2\n\x1b[2J\u009b\u00e9\n")


def test_sentinels_are_missing_values():
    written("k;v\na;-9999\nb;2,5\nc;-9999,0\nd;?\n")
    options = ["--missing", -9999, "--missing", "?"]
    assert lines("scan", "in.csv", *options, "--op", "nansum", warning="(3 in all)") == ["0", "2.5", "2.5", "2.5"]
    assert "integers have no NaN" in refusal("reduce", written("1\n-1\n"), "--missing", -1, "--type", "i32")


def test_the_running_rainfall_never_goes_down_and_stays_put_on_dry_days():
    sample = Path(__file__).parents[2] / "examples/data/weather.csv"
    rain = [float(line.split(",")[2]) for line in sample.read_text().splitlines()[2:]]
    for name in "f32", "f64":
        running = array_from("scan", sample, "--column", "rain_mm", "--type", name)
        assert (running[1:] >= running[:-1]).all()
        assert (running[1:] == running[:-1]).tolist() == [day == 0 for day in rain[1:]]
