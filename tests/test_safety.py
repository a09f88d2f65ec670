from moot.safety import printable, spreadsheet_cell


def test_control_codes_are_spelled_out():
    assert printable("a\x1b[0m\u202eb\r\nc\td") == "a\\x1b[0m\\u202eb\nc\td"


def test_formulas_are_defused_and_numbers_kept():
    assert [spreadsheet_cell(text) for text in ("=A1", " @x", "-2+3", "-2.5")] == ["'=A1", "' @x", "'-2+3", "-2.5"]
