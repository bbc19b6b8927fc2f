import pytest


@pytest.mark.parametrize("arguments", [["score"], ["score", "cheap"], ["review"], ["index", "corpus.txt"]])
def test_a_missing_argument_is_named(relsim, arguments):
    result = relsim(*arguments)
    assert result.exit_code == 2 and "Missing" in result.stderr


def test_the_bare_command_shows_help_and_no_error(relsim):
    output = relsim().output
    assert "score" in output and "Error" not in output


@pytest.mark.parametrize("command", ["score", "train", "review", "index", "synonyms", "evaluate"])
def test_a_command_has_help(relsim, command):
    result = relsim(command, "--help")
    assert result.exit_code == 0 and "Usage" in result.stdout
