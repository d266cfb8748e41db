"""Small tables that could be misread. In each, " / " is a line break."""

import pytest
from harness import lines, refusal, run


def text_of(table):
    return table.replace(" / ", "\n") + "\n"


def results(table, *options, warning=None):
    return " ".join(lines("reduce", "-", *options, stdin=text_of(table), warning=warning))


@pytest.mark.parametrize(
    "table, expected",
    [
        ("Ana;12,50 / Ben;7,25", "19.75"),
        ("Ana\t12,50 / Ben\t7,25", "19.75"),
        ("Diaz, Ana|1,5|2,5 / Wu, Li|3,5|1,25", "2,5 3,3.75"),
        ("Name;Mass, kg / Ana;72,5 / Ben;80,25", "152.75"),
        ("region,sales month,units / North,March 2025,100 / South,April 2025,250", "350"),
        ("sales month,units / March 2025,100 / April 2025,250", "350"),
        ("North,March 2025,100 / South,April 2025,250", "350"),
        ("Room 5\t12 / Room 6\t13", "25"),
        ("tags,n / a;b,5 / c;d,7", "12"),
        ("1,5 / 2 / 3,25", "6.75"),
        ("100,200,300", "600"),
        ("100 200 300", "600"),
        ("name,v / % off,5 / # of visits,10 / b,7", "22"),
        ("name\tv / % off\t5 / # of visits\t10", "15"),
        ("% off,5 / b,7 / c,1", "13"),
        ("name v / #1 5 / b 7", "12"),
        ("x,y / 1,2 / # 5,6 / 3,4", "x,4 y,6"),
        ("# x,y / 1,2 / 3,4", "1,4 2,6"),
        (",2020,2021 / a,1,2 / b,3,4", "2020,4 2021,6"),
        ("region,2020,2021,both / a,1,2,3 / b,3,4,7", "2020,4 2021,6 both,10"),
        (",0 / 0,1.5 / 1,2.5", "1,1 0,4"),
        ("a,1,2 / b,3,4", "2,4 3,6"),
        ("1,2,3 / 4,5,6", "1,5 2,7 3,9"),
        ("a,2019 / b,2020", "4039"),
        ("k,v / a,1 / b,2 / c,3", "6"),
        ("k,v / a,5 / All,3 / b,1", "9"),
        ("k,v / a,5 / All Saints,5 / b,1", "11"),
        ("k,v / a,1 / b,1 / c,2 / d,4 / e,8 / f,16", "32"),
        ('k,v / a,"1,234.50" / b,3', "1237.5"),
        ('k,v / a,"1,23,456.5" / b,"1,000"', "124456.5"),
        ("k;v / a;1.250,50 / b;1.000", "2250.5"),
        ("k;v / a;950 / b;1 234 / c;1'000 / d;2\u202f000 / e;3\u00a0000,5", "8184.5"),
        ("v / 950 / 1 234 / 800", "2984"),
        (" k | v / ---+--- /  a | 1 /  b | 2", "3"),
    ],
)
def test_one_reading_fits(table, expected):
    assert results(table) == expected


@pytest.mark.parametrize(
    "table, expected, warning",
    [
        ("a,NA / b,4", "nan", "line 1: an empty or NA cell"),
        ("a, / b,4", "nan", "line 1: an empty or NA cell"),
        ("a,missing / b,4", "4", "'missing' is taken as the column's name"),
        ("value / 1,5 / 2,5", "4", "if it is a title, add --delimiter ','"),
        ("k,v / -,kg / a,1 / b,2", "3", "line 2: the row with 'kg'"),
        ("k,v / ,- / a,1 / b,2", "3", "line 2: the row with '-'"),
        ("t,v / s,m/s / ,Avg / 1,1 / 2,2", "t,3 v,3", "line 3: the row with 'Avg'"),
        ("Sales, 2025 / k,v / a,1 / b,2", "3", "line 2: the table starts here"),
        ("Report, final / Name;Mass / Ana;12,5 / Ben;1,5", "14", "line 2: the table starts here"),
        ("k,v / a,1 / b,2 / Source: census, 2020", "3", "line 4: the table ends here"),
        ("k,v / a,1 / b,2 / Generated on 2025-01-01,", "3", "line 4: the table ends here"),
        ("k v / a 1 / b 2 /  / All figures are provisional / (2 rows)", "3", "line 5: the table ends here"),
        ("k,v / a,1 / b,2 / Exported on May 3, 2025", "3", "line 4: the table ends here"),
        ("k,x,y / a,1,2 / Rio de Janeiro,4", "x,5 y,nan", "line 3: this row has 2 of 3 cells"),
        ("k,v / a,1 / Rio de Janeiro,", "nan", "line 3: an empty or NA cell"),
        ("g,k,v / A,Total,3 / A,m,1 / A,f,2 / B,m,4", "10", "line 2: this row could hold the totals"),
        ("k,x,y / a,1 / b,2,3", "x,3 y,nan", "line 2: this row has 2 of 3 cells"),
        ("a,b / 1,2 / 3 / 4,5", "a,8 b,nan", "line 3: this row has 1 of 2 cells"),
        ("k,v,note / a,1 / b,2,late", "3", "line 2: this row has 2 of 3 cells"),
        ("day,v / 1 May,1 / # 2 May,5 / 3 May,2", "3", "line 3: left out as a comment"),
        ("id,price / 1,USD 5 / 2,USD 7", "3", "column 'price' is mostly text"),
        ("k,v / a,16 / b,8 / c,1 / Others,25", "50", "line 5: this row could hold the totals"),
    ],
)
def test_what_is_left_out_or_doubtful_gets_a_warning(table, expected, warning):
    assert results(table, warning=warning) == expected


@pytest.mark.parametrize(
    "table, answers",
    [
        ("1,5 / 2,5", {"--delimiter ,": "1,3 2,10", "--delimiter none": "4", "--decimal ,": "4"}),
        ("Room 12,5 / Room 7,25", {"--delimiter ,": "30", "--delimiter space": "19.75"}),
        ("1,a;2 / 3,b;4", {"--delimiter ,": "4", "--delimiter ;": "6"}),
        ("950 / 1 234 / 800", {"--delimiter none": "2984", "--delimiter space": "1985"}),
        ("k;v / a;1.250 / b;2.500", {"--decimal ,": "3750", "--decimal .": "3.75"}),
        ("k\tv / a\t1.250 / b\t950", {"--decimal ,": "2200", "--decimal .": "951.25"}),
        ('k,v / a,"1,250" / b,5', {"--decimal ,": "6.25", "--decimal .": "1255"}),
        ("k,v / # visits,10 / b,7", {"--comments": "7", "--no-comments": "17"}),
        ("0,1,2 / 1,2,3 / 4,5,6", {"--header": "0,5 1,7 2,9", "--no-header": "1,5 2,8 3,11"}),
        ("month,1,2,3 / a,4,5,6 / b,7,8,9", {"--header": "1,11 2,13 3,15"}),
        ("month,10,11,12,1,2 / a,4,1,6,0,2", {"--header": "10,4 11,1 12,6 1,0 2,2"}),
        ("id,412,443,490,555 / a,4,1,6,2", {"--header": "412,4 443,1 490,6 555,2"}),
        ("id,400,500 / s1,0.5,0.25 / s2,1.5,0.5", {"--header": "400,2 500,0.75"}),
        ("dose,0.1,1,10 / a,5,3,1 / b,7,4,2", {"--header": "0.1,12 1,7 10,3"}),
        (",900,74,9,-45 / a,1,6,2,5", {"--no-header": "2,901 3,80 4,11 5,-40"}),
        ("Report / Mass, kg / 8,5 / 4,5", {"--delimiter none": "13"}),
        ("k,2021,2019 / a,1,2 / b,3,4", {"--header": "2021,4 2019,6"}),
        ("Sales /  / k,2020,2021 / a,1,2 / b,3,4", {"--header": "2020,4 2021,6", "--no-header": "2,2024 3,2027"}),
        ("Sales,, / k,2020,2021 / a,1,2 / b,3,4", {"--header": "2020,4 2021,6"}),
        ("Sales by year / k 2020 2021 / a 1 2 / b 3 4", {"--skip 1 --header": "2020,4 2021,6"}),
    ],
)
def test_a_question_names_the_options_that_answer_it(table, answers):
    question = refusal("reduce", "-", stdin=text_of(table)).replace("'", "")
    for options, expected in answers.items():
        assert options in question
        assert run("reduce", "-", *options.split(), stdin=text_of(table)).stdout.decode().split() == expected.split()


@pytest.mark.parametrize("table", ["# x,y / 1,2 / 3,4", "# x y / 1 2 / 3 4", "# note / % x;y / 0;1 / 4;5"])
def test_a_header_in_a_comment(table):
    assert results(table, "--header") == "x,4 y,6"
    assert results(table, "--column", "y") == "6"


def test_header_does_not_take_a_row_of_data_below_a_comment():
    assert "this comment does not name each column" in refusal("reduce", "-", "--header", stdin="# t (s) h\n5 2\n3 4\n")
    assert results("# made today / 2020,2021 / 1,2 / 3,4", "--header") == "2020,4 2021,6"


@pytest.mark.parametrize("label", ["Sum", "All", "Grand Totals", "", "TOTAL:", "All regions", "Gesamt", "\u5408\u8ba1"])
@pytest.mark.parametrize("table", ["k,v / a,16 / b,8 / c,1 / {},25", "k,v / {},25 / a,16 / b,8 / c,1"])
def test_a_row_of_totals(table, label):
    assert results(table.format(label), warning="holds the totals") == "25"
    assert results(table.format(label), "--keep-totals") == "50"


@pytest.mark.parametrize(
    "table, options, expected",
    [
        ("k,v / a,31 / b,0 / Sum,31", "", "31"),
        ("y,v / 2020,16 / 2021,8 / Total,24", "", "y,4041 v,24"),
        ("k,v,w / a,16,1 / b,8,2 / Total,24,", "", "v,24 w,3"),
        ("k v / a 16 / b 8 / Grand Total 24", "", "24"),
        ("k,v / a,33.3 / b,33.3 / c,33.3 / Total,100", "--op max", "33.3"),
        ("k,n,rate / a,1,0.5 / b,3,1.5 / Total,4,1", "", "n,4 rate,2"),
        ("k,v / a,16 / b,8 / c,3 / Total,27 / Average,9", "", "27"),
        ("k,v / a,1612 / b,835 / c,7 / Europe,2454", "", "2454"),
        ("k,v / a,200 / b,100 / Total,300", "--type u8", "300"),
        ("r,k,v / N,a,1 / N,b,2 / N Total,,3 / S,a,5 / S Total,,5 / Grand Total,,8", "--by r", "N,3 S,5"),
        ("k,a,b,Total / x,1,2,3 / y,4,5,9", "--axis 1", "3 9"),
    ],
)
def test_other_totals(table, options, expected):
    assert results(table, *options.split(), warning="holds the totals") == expected


def test_asking_for_a_name_shows_the_header():
    table = "region,2020,2021 / a,1,2 / a,3,4"
    assert results(table, "--column", 2021) == "6"
    assert results(table, "--by", "region") == "region,2020,2021 a,4,6"


def test_a_scan_says_that_an_empty_row_has_no_result():
    assert lines("scan", "-", stdin="a,b\n1,2\n,\n3,4\n", warning="line 4: an empty row") == ["a,b", "1,2", "4,6"]
