import pytest

from moot.masking import MASK, mask_secrets
from moot.safety import printable, spreadsheet_cell


@pytest.mark.parametrize(
    "template",
    [
        "sk-ant-api03-{}",
        "ghp_{}",
        "Authorization: Bearer {}",
        '"api_key": "{}"',
        "DB_PASSWORD={}",
        "https://me:{}@host/",
    ],
)
def test_secrets_are_masked(template):
    masked = mask_secrets(f"before {template.format('a1B2c3D4e5F6g7H8i9J0k1')} after")
    assert "c3D4" not in masked
    assert MASK in masked
    assert (masked[:7], masked[-6:]) == ("before ", " after")


def test_ordinary_text_is_not_masked():
    text = "The task-scheduler-configuration sets max_tokens: 10000000 and api_key_env = MY_PROVIDER_KEY."
    assert mask_secrets(text) == text


def test_control_codes_are_spelled_out():
    assert printable("a\x1b[0m\u202eb\r\nc\td") == "a\\x1b[0m\\u202eb\nc\td"


def test_formulas_are_defused_and_numbers_kept():
    assert [spreadsheet_cell(text) for text in ("=A1", " @x", "-2+3", "-2.5")] == ["'=A1", "' @x", "'-2+3", "-2.5"]
